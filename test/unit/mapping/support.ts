import { TrawlError } from "../../../node/base/errors.js";
import { stringifyJson, type Json, type JsonObject } from "../../../node/base/json.js";
import type { Settings } from "../../../node/base/settings.js";
import { compileMapping } from "../../../node/mapping/compile-mapping.js";
import type { Mapping } from "../../../node/mapping/mapping.js";
import { mergeMapping } from "../../../node/mapping/merge-mapping.js";
import { Entry, ParsedDocument } from "../../../node/mapping/parsed-document.js";

/** A document's values by field. Keywords of `ip` fields are in hex, and tokens are `term@position`. */
export type Values = Record<string, (string | number | bigint)[]>;

/** The nested documents on a tape, then the root. */
export function readTape(tape: ParsedDocument): Values[] {
  const bytes = Buffer.concat([tape.source, tape.extra.subarray(0, tape.extraLength)]);
  const documents = [new Map<string, Values[string]>()];
  for (let i = 0; i < tape.length; i++) {
    const [kind, field, start, end, number] = [
      tape.kinds[i],
      tape.fields[i],
      tape.starts[i],
      tape.ends[i],
      tape.numbers[i],
    ];
    if (kind === Entry.END_NESTED) {
      documents.push(new Map());
      continue;
    }
    const document = documents[documents.length - 1];
    const values = document.get(field.path) ?? [];
    document.set(field.path, values);
    if (kind === Entry.NUMBER) values.push(end === 1 ? BigInt(number) + BigInt(start) : number);
    else if (kind === Entry.TOKEN) values.push(`${bytes.toString("utf8", start, end)}@${number}`);
    else if (kind !== Entry.END_TOKENS)
      values.push(bytes.toString("type" in field && field.type === "ip" ? "hex" : "utf8", start, end));
  }
  return documents.map((document) => Object.fromEntries(document));
}

function bytesOf(source: Json | Uint8Array): Uint8Array {
  if (ArrayBuffer.isView(source)) return source;
  return Buffer.from(typeof source === "string" ? source : stringifyJson(source));
}

/** A string stands for JSON text. The mapping must know all its fields. */
export function parse(mapping: Mapping, source: Json | Uint8Array, routing?: string): Values[] {
  const tape = new ParsedDocument();
  expect(mapping.parseDocument({ id: "1", routing, source: bytesOf(source) }, tape)).toBeUndefined();
  return readTape(tape);
}

/** Indexes a document as a shard does: first its new fields, then its values. */
export function index(
  json: JsonObject,
  source: Json,
  settings: Settings = {},
): { mapping: JsonObject; documents: Values[] } {
  let mapping = mergeMapping({}, json, settings);
  const document = { id: "1", routing: undefined, source: bytesOf(source) };
  const addition = compileMapping(mapping, settings).parseDocument(document, new ParsedDocument());
  if (addition) mapping = mergeMapping(mapping, addition, settings);
  return { mapping, documents: parse(compileMapping(mapping, settings), source) };
}

/** The types and reasons of the 400 that `attempt` throws and of its causes, or "accepted". */
export function refusal(attempt: () => unknown): string {
  try {
    attempt();
    return "accepted";
  } catch (error) {
    if (!(error instanceof TrawlError) || error.status !== 400) throw error;
    const describe = ({ type, message, cause }: TrawlError): string =>
      `${type}: ${message}${cause ? ` < ${describe(cause)}` : ""}`;
    return describe(error);
  }
}
