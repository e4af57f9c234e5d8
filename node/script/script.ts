import { contentError, illegalArgument, resourceNotFound } from "../base/errors.js";
import { JsonFields } from "../base/json-fields.js";
import { stringifyKeepingReals, type Json, type JsonObject } from "../base/json.js";

/** A script as a request gives it. Plain data. */
export interface Script {
  readonly lang: string;
  readonly source: string;
  /** If it is a stored one. */
  readonly id?: string;
  /** A JSON object as text, which can tell 1.0 from 1. */
  readonly params: string;
}

export interface StoredScript {
  readonly lang: string;
  readonly source: string;
  readonly options?: JsonObject;
}

export type StoredScripts = ReadonlyMap<string, StoredScript>;

const MAX_SOURCE_BYTES = 65_535;

let known: StoredScripts | undefined;

/** Runs a synchronous parser, within which `parseScript` finds these by their ids. */
export function withStoredScripts<Result>(stored: StoredScripts | undefined, parse: () => Result): Result {
  const outer = known;
  known = stored;
  try {
    return parse();
  } finally {
    known = outer;
  }
}

export function parseScript(json: Json | undefined, stored = known): Script {
  if (typeof json === "string") return { lang: "painless", source: json, params: "{}" };
  const fields = new JsonFields(json, "script", contentError);
  const given = fields.any("source") ?? fields.any("inline");
  const id = fields.string("id");
  const lang = fields.string("lang");
  const params = stringifyKeepingReals(fields.object("params") ?? {});
  fields.object("options");
  fields.finish();
  if (id === undefined) {
    if (given === undefined) {
      throw illegalArgument("must specify either [source] for an inline script or [id] for a stored script");
    }
    return { lang: lang ?? "painless", source: sourceText(given), params };
  }
  if (given !== undefined) throw illegalArgument("must only use one of [source, id] when specifying a script");
  if (lang !== undefined) throw illegalArgument("lang cannot be specified for stored scripts");
  const script = findStoredScript(stored, id);
  return { lang: script.lang, source: script.source, id, params };
}

export function checkScriptSize(source: string): void {
  const bytes = Buffer.byteLength(source);
  if (bytes <= MAX_SOURCE_BYTES) return;
  throw illegalArgument(`exceeded max allowed inline script size in bytes [${MAX_SOURCE_BYTES}] with size [${bytes}]`);
}

/** All that `library/` has for reading the clock or drawing lots. */
const CHANGING = /\b(?:currentTimeMillis|nanoTime|now|Date|random|randomUUID|Random)\b/;

/** Whether a script is sure to give the same result each time. It goes by names, and so may say no in vain. */
export function isRepeatable(source: string): boolean {
  return !CHANGING.test(source);
}

/** A template may be given as the object that it renders. */
export function sourceText(source: Json): string {
  return typeof source === "string" ? source : stringifyKeepingReals(source);
}

export function findStoredScript(stored: StoredScripts | undefined, id: string): StoredScript {
  const script = stored?.get(id);
  if (script) return script;
  throw resourceNotFound(`unable to find script [${id}] in cluster state`);
}
