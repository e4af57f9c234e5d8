import { unescape } from "node:querystring";
import { illegalArgument, quoted } from "../../base/errors.js";
import { made } from "../../script/meter.js";
import { JavaMap, type Value } from "../../script/values.js";
import { withText } from "../fields.js";
import type { Options, Processor } from "../options.js";

// `URL` would not do: it refuses a path alone, and rewrites what it takes.
const URI = /^(?:([a-z][a-z\d+.-]*):)?(?:\/\/([^/?#]*))?([^?#]*)(?:\?([^#]*))?(?:#(.*))?$/is;
const HOST = /^(\[[^\]]*\]|[^:]*)(?::(\d{0,9}))?$/;

export function uriParts(uri: string): JavaMap {
  const [, scheme, authority, rawPath, query, fragment] = URI.exec(made(uri))!;
  const at = authority?.lastIndexOf("@") ?? -1;
  const host = authority === undefined ? [] : HOST.exec(authority.slice(at + 1));
  if (!host || (scheme === undefined && /[\s<>"]/.test(uri)))
    throw illegalArgument(`unable to parse URI [${quoted(uri)}]`);
  const [, domain, port] = host as (string | undefined)[];
  const userInfo = at < 0 ? undefined : unescape(authority.slice(0, at));
  const colon = userInfo?.indexOf(":") ?? -1;
  const path = unescape(rawPath);
  const dot = path.lastIndexOf(".");
  const parts: Record<string, Value | undefined> = {
    scheme: scheme ?? null,
    domain: domain || null,
    port: port ? Number(port) : undefined,
    path,
    extension: dot > path.lastIndexOf("/") ? path.slice(dot + 1) : undefined,
    query: query && unescape(query),
    fragment: fragment && unescape(fragment),
    user_info: userInfo,
    username: colon < 0 ? undefined : userInfo?.slice(0, colon),
    password: colon < 0 ? undefined : userInfo?.slice(colon + 1),
  };
  return new JavaMap(Object.entries(parts).filter((entry): entry is [string, Value] => entry[1] !== undefined));
}

export function uriPartsProcessor(options: Options): Processor {
  const target = options.string("target_field") ?? "url";
  const keepsOriginal = options.boolean("keep_original", true);
  const removes = options.boolean("remove_if_successful");
  return withText(options, "cannot parse it.", (uri, document, field) => {
    const parts = uriParts(uri);
    if (keepsOriginal) parts.set("original", uri);
    if (removes && field !== target) document.remove(field);
    document.set(target, parts);
  });
}
