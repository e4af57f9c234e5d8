import type { IndexAnalysis } from "../../analysis/analyzer.js";
import { stringifyJson, type Json, type JsonObject } from "../../base/json.js";
import type { CommonFieldType, FieldType } from "../field-type.js";
import { mapperError } from "../mapping-errors.js";
import type { MappingSettings } from "../mapping-settings.js";
import type { ParsedDocument } from "../parsed-document.js";
import type { PlainRules } from "../plain-document.js";
import type { Parameters } from "./parameters.js";

/** A value of a document other than null. */
export interface SourceValue {
  /** A number may be rounded here; `text` has all its digits. */
  readonly json: Json;
  /** A string's contents, or anything else as it was spelled: `1.50` is not `1.5` to a keyword. */
  readonly text: string;
}

export function sourceValue(json: Json): SourceValue {
  return { json, text: typeof json === "string" ? json : stringifyJson(json) };
}

/** Indexes the values of one field. The shortcuts spare the common values from becoming objects and strings. */
export interface FieldMapper {
  readonly type: FieldType;
  /** Further fields that get the same values, as multi-fields do. */
  readonly companions?: readonly FieldMapper[];
  /** What multi-fields that take no objects get in place of one. */
  readonly plainValues?: (value: SourceValue) => SourceValue[];
  /** Returns false for a value that belongs in `_ignored`, and throws for a malformed one. */
  readonly index: (value: SourceValue, into: ParsedDocument) => boolean;
  /** A shortcut for a string that stands in the source as plain ASCII. Returns false to leave it to `index`. */
  readonly indexAscii?: (start: number, end: number, into: ParsedDocument) => boolean;
  /** A shortcut for a number of at most 15 digits. Returns false to leave it to `index`. */
  readonly indexNumber?: (value: number, into: ParsedDocument) => boolean;
  readonly plain?: PlainRules;
}

export interface FieldContext {
  readonly common: Omit<CommonFieldType, "storage">;
  /** Normalized, so each parameter has the type that its reader gives. */
  readonly definition: JsonObject;
  readonly analysis: IndexAnalysis;
  readonly settings: MappingSettings;
}

/** A `type` of the mapping. */
export interface FieldKind {
  readonly parameters: Parameters;
  /** Whether one value may be an object, or also an array of numbers. With `keys`, `"field.key": 1` is such an object. */
  readonly takes?: "objects" | "coordinates" | "keys";
  build(context: FieldContext): FieldMapper;
}

export function similarityName({ common, definition, settings }: FieldContext): string | undefined {
  const name = definition.similarity as string | undefined;
  if (name === undefined || settings.similarities.includes(name)) return name;
  throw mapperError(`Unknown Similarity type [${name}] for field [${common.path}]`);
}
