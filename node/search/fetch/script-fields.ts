import { illegalArgument, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, type Json } from "../../base/json.js";
import { toJson } from "../../script/json-values.js";
import { parseScript, type Script } from "../../script/script.js";
import { DocumentScript } from "../scripts/document-script.js";
import { ScriptDocument } from "../scripts/script-document.js";
import { FIELD_CONTEXT } from "../scripts/search-contexts.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";

export interface ScriptField {
  readonly name: string;
  readonly script: Script;
  readonly ignoreFailure: boolean;
}

export function parseScriptFields(body: JsonFields): ScriptField[] {
  return Object.entries(body.object("script_fields") ?? {}).map(([name, json]) => {
    const fields = new JsonFields(json, "script_fields");
    const script = parseScript(fields.any("script") ?? fields.missing("script"));
    const ignoreFailure = fields.boolean("ignore_failure") ?? false;
    fields.finish();
    return { name, script, ignoreFailure };
  });
}

export function scriptFields(
  { reader }: ShardContext,
  requests: readonly ScriptField[],
): (hit: { address: DocAddress }) => [string, Json[]][] {
  const setting = "index.max_script_fields";
  const limit = Number(reader.settings[setting] ?? 32);
  if (requests.length > limit) {
    throw illegalArgument(
      `Trying to retrieve too many script_fields. Must be less than or equal to: [${limit}] but was [${requests.length}]. ` +
        `This limit can be set by changing the [${setting}] index level setting.`,
    );
  }
  const scripts = requests.map(({ script }) => new DocumentScript(script, FIELD_CONTEXT));
  const doc = new ScriptDocument(reader);
  const valuesOf = (index: number): Json[] => {
    try {
      const json = toJson(scripts[index].run(doc));
      return isArray(json) ? [...json] : [json];
    } catch (error) {
      if (requests[index].ignoreFailure && error instanceof TrawlError && error.type === "script_exception") return [];
      throw error;
    }
  };
  return ({ address }) => {
    doc.moveTo(address.segment, address.doc);
    return requests.map(({ name }, index) => [name, valuesOf(index)]);
  };
}
