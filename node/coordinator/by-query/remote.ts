/** Another cluster to reindex from. No error here quotes what may be a secret. */
import { validateHeaderName, validateHeaderValue } from "node:http";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, type Json } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import { parseDuration } from "../../base/units.js";
import { matchesWildcard } from "../../base/wildcard.js";

export interface Remote {
  /** With its path prefix, and no slash at the end. */
  readonly url: string;
  /** As `host:port`. */
  readonly address: string;
  /** With the credentials. */
  readonly headers: Readonly<Record<string, string>>;
  readonly connectMillis: number;
  readonly silenceMillis: number;
}

const WHITELIST = "reindex.remote.whitelist";
const KEYS = ["host", "username", "password", "api_key", "headers", "socket_timeout", "connect_timeout"];
const HOST = /^https?:\/\/[^/?#@\\\s]+:(\d+)(\/[^?#]*)?$/;
/** With these, a request could pass for another, or reach another server behind the same address. */
const RESERVED_HEADERS = ["host", "content-length", "transfer-encoding", "connection", "upgrade", "expect"];

function secret(value: Json | undefined, name: string): string | undefined {
  if (value === undefined || typeof value === "string") return value;
  throw illegalArgument(`Expected [${name}] to be a string`);
}

function timeout(fields: JsonFields, key: string): number {
  const text = fields.string(key) ?? "30s";
  if (/^\d/.test(text)) return parseDuration(text, key);
  const cause = new TrawlError(400, "number_format_exception", `For input string: "${text}"`);
  throw illegalArgument(`failed to parse [${key}] with value [${text}] as a time value`, cause);
}

function headersOf(fields: JsonFields): Record<string, string> {
  const given = fields.any("headers") ?? {};
  if (!isObject(given)) throw illegalArgument("Expected [headers] to be an object containing strings");
  const headers = new Map(Object.entries(given).map(([name, value]) => [name.toLowerCase(), secret(value, name)!]));
  const [username, password, key] = ["username", "password", "api_key"].map((name) => secret(fields.any(name), name));
  if (username !== undefined) {
    headers.set("authorization", `Basic ${Buffer.from(`${username}:${password ?? ""}`).toString("base64")}`);
  } else if (key !== undefined) headers.set("authorization", `ApiKey ${key}`);
  for (const [name, value] of headers) {
    if (RESERVED_HEADERS.includes(name)) throw illegalArgument(`the header [${name}] cannot be set for [remote]`);
    try {
      validateHeaderName(name);
      validateHeaderValue(name, value);
    } catch {
      throw illegalArgument("[remote] has a header with a character that HTTP does not allow");
    }
  }
  return Object.fromEntries(headers);
}

export function parseRemote(json: Json): Remote {
  if (!isObject(json)) throw illegalArgument("[remote] must be an object");
  const fields = new JsonFields(json, "remote");
  const host = secret(fields.any("host"), "host");
  if (host === undefined) throw illegalArgument("[host] must be specified to reindex from a remote cluster");
  const port = HOST.exec(host)?.[1];
  if (port === undefined || !URL.canParse(host)) {
    const form = "[scheme]://[host]:[port](/[pathPrefix])?";
    throw illegalArgument(`[host] must be of the form ${form} but was [${host.replace(/^.*@/s, "...@")}]`);
  }
  const unknown = Object.keys(json).filter((key) => !KEYS.includes(key));
  if (unknown.length > 0) throw illegalArgument(`Unsupported fields in [remote]: [${unknown.join(",")}]`);
  const { origin, hostname, pathname } = new URL(host);
  return {
    url: origin + pathname.replace(/\/$/, ""),
    address: `${hostname}:${Number(port)}`,
    headers: headersOf(fields),
    connectMillis: timeout(fields, "connect_timeout"),
    silenceMillis: timeout(fields, "socket_timeout"),
  };
}

export function checkWhitelisted({ address }: Remote, settings: Settings): void {
  const patterns = String(settings[WHITELIST] ?? "").split(",");
  if (patterns.some((pattern) => matchesWildcard(pattern.trim().toLowerCase(), address))) return;
  throw illegalArgument(`[${address}] not whitelisted in ${WHITELIST}`);
}
