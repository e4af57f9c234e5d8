import { illegalArgument, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { NO_SOURCE, parseSourceFilter, WHOLE_SOURCE, type SourceFilter } from "../../mapping/source/source-filter.js";
import { parseHighlight, type HighlightOptions } from "../highlight/highlight-options.js";
import { parseScriptFields, type ScriptField } from "./script-fields.js";

export interface FieldRequest {
  /** A name or a wildcard pattern. */
  readonly field: string;
  readonly format?: string;
  readonly includeUnmapped?: boolean;
}

/** What to show of each hit, in a search or in a `top_hits` aggregation. */
export interface FetchOptions {
  /** False for `"stored_fields": "_none_"`, which leaves out even the id. */
  readonly metadata: boolean;
  readonly source: SourceFilter;
  readonly storedFields: readonly string[];
  readonly docValueFields: readonly FieldRequest[];
  readonly fields: readonly FieldRequest[];
  readonly scriptFields: readonly ScriptField[];
  readonly explain: boolean;
  readonly version: boolean;
  readonly sequenceNumber: boolean;
  readonly highlight: readonly HighlightOptions[];
}

/** Reads the keys that concern fetching, and leaves the others to the caller. */
export function parseFetchOptions(body: JsonFields): FetchOptions {
  const stored = body.strings("stored_fields");
  const source = body.any("_source");
  const highlight = body.any("highlight");
  const scriptFields = parseScriptFields(body);
  const implied = (stored?.includes("_source") ?? scriptFields.length === 0) ? WHOLE_SOURCE : NO_SOURCE;
  const options: FetchOptions = {
    metadata: !stored?.includes("_none_"),
    source: source === undefined ? implied : parseSourceFilter(source),
    storedFields: stored ?? [],
    docValueFields: body.list("docvalue_fields")?.map((item) => parseFieldRequest(item, "docvalue_fields")) ?? [],
    fields: body.list("fields")?.map((item) => parseFieldRequest(item, "fields")) ?? [],
    scriptFields,
    explain: body.boolean("explain") ?? false,
    version: body.boolean("version") ?? false,
    sequenceNumber: body.boolean("seq_no_primary_term") ?? false,
    highlight: highlight === undefined ? [] : parseHighlight(highlight),
  };
  if (!options.metadata) checkWithoutStoredFields(options);
  return options;
}

function parseFieldRequest(json: Json, owner: "fields" | "docvalue_fields"): FieldRequest {
  if (typeof json === "string") return { field: json };
  const request = new JsonFields(json, owner);
  const field = request.string("field") ?? request.missing("field");
  const format = request.string("format");
  const includeUnmapped = owner === "fields" ? request.boolean("include_unmapped") : undefined;
  request.finish();
  return { field, format: format === "use_field_mapping" ? undefined : format, includeUnmapped };
}

function checkWithoutStoredFields({ storedFields, source, fields }: FetchOptions): void {
  if (storedFields.length > 1) throw illegalArgument("cannot combine _none_ with other fields");
  if (source.enabled) throw validationError("[stored_fields] cannot be disabled if [_source] is requested");
  if (fields.length > 0) throw validationError("[stored_fields] cannot be disabled when using the [fields] option");
}
