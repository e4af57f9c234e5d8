import { didYouMean } from "../../base/did-you-mean.js";
import { contentError, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { parseJson, type Json } from "../../base/json.js";
import { checkJson } from "./check-json.js";
import {
  asBuffer,
  CLOSE_BRACE,
  hasBytes,
  OPEN_BRACE,
  QUOTE,
  skipSeparator,
  skipSpace,
  skipString,
  skipValue,
  stringAt,
} from "./json-bytes.js";
import { parseSourceFilter, type SourceFilter } from "./source-filter.js";

/** The body of an update request. Its documents stay where they are, as positions of their opening braces. */
export interface UpdateBody {
  /** It has either this or a `script`. */
  readonly docAt: number | undefined;
  readonly script?: Json;
  /** Whether the script also runs on the `upsert` document. */
  readonly scriptedUpsert?: boolean;
  /** What to store if there is no document yet: `upsert`, or `doc` under `doc_as_upsert`. */
  readonly upsertAt: number | undefined;
  readonly detectNoop: boolean;
  readonly source?: SourceFilter;
  readonly ifSeqNo?: number;
  readonly ifPrimaryTerm?: number;
}

const DOC_KEY = Buffer.from('"doc"');
const KEYS = [
  "doc",
  "script",
  "upsert",
  "doc_as_upsert",
  "scripted_upsert",
  "detect_noop",
  "_source",
  "if_seq_no",
  "if_primary_term",
];

function withOptions(docAt: number | undefined, upsertAt: number | undefined, options: [string, Json][]): UpdateBody {
  const fields = new JsonFields(Object.fromEntries(options), "UpdateRequest", contentError);
  const unknown = options.find(([key]) => !KEYS.includes(key))?.[0];
  if (unknown !== undefined)
    throw contentError(`[UpdateRequest] unknown field [${unknown}]${didYouMean(unknown, KEYS)}`);
  const docAsUpsert = fields.boolean("doc_as_upsert");
  const source = fields.any("_source");
  const rest = {
    script: fields.any("script"),
    scriptedUpsert: fields.boolean("scripted_upsert"),
    detectNoop: fields.boolean("detect_noop") ?? true,
    source: source === undefined ? undefined : parseSourceFilter(source),
    ifSeqNo: fields.integer("if_seq_no"),
    ifPrimaryTerm: fields.integer("if_primary_term"),
  };
  if (docAt === undefined && rest.script === undefined) throw validationError("script or doc is missing");
  if (docAt !== undefined && rest.script !== undefined) throw validationError("can't provide both script and doc");
  if (docAt === undefined && docAsUpsert) throw validationError("doc must be specified if doc_as_upsert is enabled");
  return { docAt, upsertAt: docAsUpsert ? docAt : upsertAt, ...rest };
}

/** Checks the whole body, and throws a 400 that names what is wrong with it. */
export function parseUpdateBody(body: Uint8Array): UpdateBody {
  checkJson(body);
  let at = skipSpace(body, 0);
  if (body[at] !== OPEN_BRACE) throw contentError("[UpdateRequest] must be an object");
  let docAt: number | undefined;
  let upsertAt: number | undefined;
  const options: [string, Json][] = [];
  for (at = skipSpace(body, at + 1); body[at] === QUOTE;) {
    const keyEnd = skipString(body, at);
    const key = hasBytes(body, at, DOC_KEY) ? "doc" : stringAt(asBuffer(body), at, keyEnd);
    const valueAt = skipSeparator(body, keyEnd);
    const end = skipValue(body, valueAt);
    if (key !== "doc" && key !== "upsert") options.push([key, parseJson(body.subarray(valueAt, end))]);
    else if (body[valueAt] !== OPEN_BRACE) throw contentError(`[UpdateRequest] field [${key}] must be an object`);
    else if (key === "doc") docAt = valueAt;
    else upsertAt = valueAt;
    at = skipSeparator(body, end);
  }
  if (docAt !== undefined && options.length === 0) return { docAt, upsertAt, detectNoop: true };
  return withOptions(docAt, upsertAt, options);
}

/** The same body with another script. Of a repeated key the last counts. */
export function withScript(body: Uint8Array, scriptJson: string): Uint8Array {
  return Buffer.concat([body.subarray(0, body.lastIndexOf(CLOSE_BRACE)), Buffer.from(`,"script":${scriptJson}}`)]);
}
