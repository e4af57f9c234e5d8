/** The rule of a data stream's indices: each document has exactly one `@timestamp`. */
import { illegalArgument, TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { Mapping } from "./mapping.js";

export const TIMESTAMP_FIELD = "@timestamp";
export const TIMESTAMP_REQUIRED = { _data_stream_timestamp: { enabled: true } };

type Parse = Mapping["parseDocument"];

function checkField({ properties }: JsonObject): void {
  const field = (properties as Record<string, JsonObject | undefined> | undefined)?.[TIMESTAMP_FIELD];
  const refusal = (problem: string): TrawlError =>
    illegalArgument(`data stream timestamp field [${TIMESTAMP_FIELD}] ${problem}`);
  if (!field) throw refusal("does not exist");
  const type = (field.type as string | undefined) ?? "object";
  if (type !== "date" && type !== "date_nanos")
    throw refusal(`is of type [${type}], but [date,date_nanos] is expected`);
  if (field.doc_values === false) throw refusal("doesn't have doc values");
  if (field.null_value !== undefined) throw refusal("has disallowed [null_value] attribute specified");
}

export function requiredField(definition: JsonObject): string | undefined {
  return definition._data_stream_timestamp === undefined ? undefined : TIMESTAMP_FIELD;
}

/** `parse` itself, unless the mapping asks for the rule. */
export function withTimestampRule(definition: JsonObject, parse: Parse): Parse {
  if (!requiredField(definition)) return parse;
  checkField(definition);
  return (document, into) => {
    const addition = parse(document, into);
    if (addition) return addition;
    let count = 0;
    for (let i = 0; i < into.length; i++) if (into.fields[i].path === TIMESTAMP_FIELD) count++;
    if (count === 1) return undefined;
    const problem = count === 0 ? "is missing" : "encountered multiple values";
    const cause = illegalArgument(`data stream timestamp field [${TIMESTAMP_FIELD}] ${problem}`);
    throw new TrawlError(400, "document_parsing_exception", `failed to parse: ${cause.message}`, {}, cause);
  };
}
