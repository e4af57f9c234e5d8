import { JsonFields } from "../../base/json-fields.js";
import type { Json, JsonObject } from "../../base/json.js";
import { dateFormat } from "../dates/date-format.js";
import { mapperError } from "../mapping-errors.js";
import { withoutAbsent } from "./definitions.js";

const TYPES = ["boolean", "date", "double", "geo_point", "ip", "keyword", "long"];
const MAX_FIELDS = 1000;

/** A field whose values a search computes. Without a script they are read from the source. */
export interface RuntimeDefinition extends JsonObject {
  readonly type: string;
  readonly script?: JsonObject;
  readonly format?: string;
  readonly on_script_error?: "fail" | "continue";
}

export type RuntimeDefinitions = Readonly<Record<string, RuntimeDefinition>>;

/** An addition replaces the field of its name, and null removes it. Nothing if no field is left. */
export function mergeRuntimeFields(
  current: Json | undefined,
  addition: JsonObject | undefined,
): RuntimeDefinitions | undefined {
  const merged = new Map(Object.entries((current ?? {}) as RuntimeDefinitions));
  for (const [name, json] of Object.entries(addition ?? {})) {
    if (json === null) merged.delete(name);
    else merged.set(name, readDefinition(name, json));
  }
  if (merged.size > MAX_FIELDS) throw mapperError(`Limit of [${MAX_FIELDS}] runtime fields has been exceeded`);
  return merged.size > 0 ? Object.fromEntries(merged) : undefined;
}

function readDefinition(name: string, json: Json | undefined): RuntimeDefinition {
  const fields = new JsonFields(json, name, mapperError);
  const type = fields.string("type");
  if (type === undefined) throw mapperError(`No type specified for runtime field [${name}]`);
  if (!TYPES.includes(type)) throw mapperError(`No handler for type [${type}] declared on runtime field [${name}]`);
  if (/^(_|\.|\s*$)|\.(\.|$)/.test(name)) throw mapperError(`[${name}] is not a valid name for a runtime field`);
  const format = type === "date" ? fields.string("format") : undefined;
  if (format !== undefined) dateFormat(format);
  const script = fields.any("script");
  const definition = withoutAbsent({
    type,
    script:
      script === undefined ? undefined : readScript(name, typeof script === "string" ? { source: script } : script),
    format,
    on_script_error: fields.choice("on_script_error", ["fail", "continue"]),
    meta: fields.object("meta"),
  });
  fields.finish();
  return definition as RuntimeDefinition;
}

function readScript(name: string, json: Json): JsonObject {
  const fields = new JsonFields(json, "script", mapperError);
  if (fields.any("id") !== undefined) throw mapperError(`stored scripts are not supported for runtime field [${name}]`);
  const source = fields.string("source") ?? fields.missing("source");
  const script = withoutAbsent({
    source,
    lang: fields.choice("lang", ["painless"]) ?? "painless",
    params: fields.object("params"),
  });
  fields.finish();
  return script;
}
