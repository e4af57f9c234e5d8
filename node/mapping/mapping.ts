import type { IndexAnalysis } from "../analysis/analyzer.js";
import type { JsonObject } from "../base/json.js";
import type { RuntimeDefinitions } from "./definition/runtime-fields.js";
import type { FieldType } from "./field-type.js";
import type { ParsedDocument } from "./parsed-document.js";
import type { PlainRoot } from "./plain-document.js";

export interface ObjectType {
  readonly path: string;
  readonly nested: boolean;
  /** The innermost `nested` object that holds this one. */
  readonly nestedPath: string | undefined;
}

export interface SourceDocument {
  readonly id: string;
  readonly routing: string | undefined;
  /** One JSON object, in UTF-8. */
  readonly source: Uint8Array;
  /** For unmapped fields, by their paths: the names of the dynamic templates to use, whatever those match. */
  readonly dynamicTemplates?: ReadonlyMap<string, string>;
}

/** One version of an index's mapping, ready for use on one thread. Between threads it travels as its JSON. */
export interface Mapping {
  readonly analysis: IndexAnalysis;
  /** `field` does not know these. A search adds them. */
  readonly runtime?: RuntimeDefinitions;
  /** What `_source` in the mapping says. The engine always keeps the whole source; this limits what is shown. */
  readonly source: {
    readonly enabled: boolean;
    readonly includes: readonly string[];
    readonly excludes: readonly string[];
  };
  /** A field, multi-field, alias, or key of a `flattened` field, by its full path. `_routing`, `_ignored` and `_seq_no` are fields too. */
  field(path: string): FieldType | undefined;
  /** Every name that `field` knows, except for keys. */
  fieldNames(): readonly string[];
  object(path: string): ObjectType | undefined;
  objects(): readonly ObjectType[];
  /** For documents without a routing. Nothing if every document needs `parseDocument`. */
  readonly plain?: PlainRoot;
  /**
   * Fills `into` with the document's values, or throws a 400. If the document has fields that this mapping lacks,
   * `into` is not usable and the result is the addition to merge into the mapping before trying again.
   */
  parseDocument(document: SourceDocument, into: ParsedDocument): JsonObject | undefined;
}
