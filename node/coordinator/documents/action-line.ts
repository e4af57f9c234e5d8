import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, parseJson, type Json, type JsonObject } from "../../base/json.js";
import { parseSourceFilter } from "../../mapping/source/source-filter.js";
import { WRITE_KINDS, type WriteAction } from "./write-action.js";

/** What the URL of a bulk says for the lines that do not say it themselves. */
export type BulkDefaults = Pick<WriteAction, "index" | "routing" | "modifiers">;

const PARAMETERS = new Set([
  ...["_index", "_type", "_id", "routing", "op_type", "version", "version_type", "if_seq_no", "if_primary_term"],
  ...["retry_on_conflict", "require_alias", "require_data_stream", "pipeline", "dynamic_templates", "_source"],
]);

function malformed(line: number, problem: string): TrawlError {
  return illegalArgument(`Malformed action/metadata line [${line}], ${problem}`);
}

function parseObject(text: Uint8Array, line: number): JsonObject {
  let json: Json;
  try {
    json = parseJson(text);
  } catch (thrown) {
    const { status, type, message } = TrawlError.from(thrown);
    throw new TrawlError(status, type, `Malformed action/metadata line [${line}], ${message}`);
  }
  if (!isObject(json)) throw malformed(line, "expected START_OBJECT but found another kind of value");
  return json;
}

/** Reads any action line. A fault here fails the whole bulk, since the lines after it may be out of step. */
export function parseActionLine(text: Uint8Array, line: number, defaults: BulkDefaults): WriteAction {
  const entries = Object.entries(parseObject(text, line));
  if (entries.length === 0) throw malformed(line, "expected FIELD_NAME but found [END_OBJECT]");
  const [name, parameters] = entries[0];
  const kind = WRITE_KINDS.find((candidate) => candidate === name);
  if (!kind) throw malformed(line, `expected field [create], [delete], [index] or [update] but found [${name}]`);
  if (entries.length > 1) throw malformed(line, `expected END_OBJECT but found [${entries[1][0]}]`);

  const fields = new JsonFields(parameters, kind, (reason) => malformed(line, reason));
  const unknown = Object.keys(fields.source).find((key) => !PARAMETERS.has(key));
  if (unknown !== undefined) {
    throw illegalArgument(`Action/metadata line [${line}] contains an unknown parameter [${unknown}]`);
  }
  const source = fields.any("_source");
  const inherited = defaults.modifiers;
  return {
    kind: fields.choice("op_type", ["index", "create"]) === "create" && kind === "index" ? "create" : kind,
    index: fields.string("_index") ?? defaults.index,
    id: fields.string("_id"),
    routing: fields.string("routing") ?? defaults.routing,
    modifiers: {
      ifSeqNo: fields.integer("if_seq_no"),
      ifPrimaryTerm: fields.integer("if_primary_term"),
      version: fields.integer("version"),
      versionType: fields.string("version_type"),
      retryOnConflict: fields.integer("retry_on_conflict"),
      requireAlias: fields.boolean("require_alias") ?? inherited.requireAlias,
      requireDataStream: fields.boolean("require_data_stream") ?? inherited.requireDataStream,
      pipeline: fields.string("pipeline") ?? inherited.pipeline,
      dynamicTemplates: parseDynamicTemplates(fields, kind),
      source: source === undefined ? inherited.source : parseSourceFilter(source),
    },
  };
}

function parseDynamicTemplates(fields: JsonFields, kind: WriteAction["kind"]): Map<string, string> | undefined {
  const paths = Object.keys(fields.object("dynamic_templates") ?? {});
  if (paths.length === 0) return undefined;
  if (kind === "update" || kind === "delete") throw fields.fail(`[dynamic_templates] is not supported by [${kind}]`);
  const names = new JsonFields(fields.object("dynamic_templates"), "dynamic_templates", fields.fail);
  return new Map(paths.map((path) => [path, names.string(path) ?? names.missing(path)]));
}
