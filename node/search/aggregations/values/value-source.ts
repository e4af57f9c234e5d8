import type { KeywordFieldType, NumberFieldType } from "../../../mapping/field-type.js";
import type { DocAddress } from "../../shard-reader.js";
import type { BucketKey, KeyFormat } from "./key-format.js";

/** One document's values, ascending. */
export type DocumentValues = (address: DocAddress, score: number) => readonly BucketKey[];

/** Where an aggregation's values come from on one shard. */
export interface FieldValues {
  /** Nothing if the field is not mapped, or the values are computed. */
  readonly type: NumberFieldType | KeywordFieldType | undefined;
  readonly compute?: DocumentValues;
  readonly format: KeyFormat;
  /** The value of a document that has none. */
  readonly missing: BucketKey | undefined;
}

export function computedValues(family: KeyFormat["family"], compute: DocumentValues): FieldValues {
  const format = { family, unmapped: false, pattern: undefined, timeZone: undefined };
  return { type: undefined, compute, format, missing: undefined };
}
