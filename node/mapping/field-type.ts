import type { Analyzer } from "../analysis/analyzer.js";
import type { Json, JsonObject } from "../base/json.js";
import type { IndexedField } from "./parsed-document.js";
import type { CompletionOptions } from "./types/completion-entry.js";

/** A value as a user writes it in a query. */
export type Scalar = string | number | bigint | boolean;

/** A value as a column holds it. It is a bigint only for a whole number past 2^53. */
export type Numeric = number | bigint;

export interface RangeBounds {
  readonly from?: Scalar;
  readonly to?: Scalar;
  readonly includeFrom: boolean;
  readonly includeTo: boolean;
}

export interface FormatOptions {
  readonly format?: string;
  readonly timeZone?: string;
  /** What `now` means in date math, fixed once per request. */
  readonly now: number;
}

/** Turns stored values into text and back, for sort values, bucket keys, `missing`, `after` and `docvalue_fields`. */
export interface ValueFormat<Stored> {
  /** `roundUp` fills in what a date leaves out with its latest value. */
  parse(value: Scalar, roundUp?: boolean): Stored;
  /** The plain value (a number for a number), or its text where the type or the options call for one. */
  format(stored: Stored): Json;
}

export const SUMMARY_METRICS = ["min", "max", "sum", "value_count"] as const;

export type SummaryMetric = (typeof SUMMARY_METRICS)[number];

export interface CommonFieldType extends IndexedField {
  /** The name in the mapping: `keyword`, `long`, `date`... */
  readonly type: string;
  /** The innermost `nested` object that holds the field. */
  readonly nestedPath: string | undefined;
  readonly searchable: boolean;
  readonly aggregatable: boolean;
  /** `store: true`. Such values are read from the source. */
  readonly stored: boolean;
  /** The paths in the source that feed this field: its own or its parent's, and those that `copy_to` it. */
  readonly sourcePaths: readonly string[];
  readonly meta: JsonObject | undefined;
  /** The name of its similarity, if not `default`. */
  readonly similarity?: string;
  /** How `fields` shows a value of the source, where that cannot be made from what is stored. Nothing leaves it out. */
  readonly presenter?: (format: string | undefined) => (value: Json) => Json | undefined;
  /** For a field that holds any number of keys: the field that `path.key` stands for. */
  readonly keyed?: (key: string) => FieldType;
}

/**
 * Numbers, dates (milliseconds, or nanoseconds for `date_nanos`) and booleans (0 and 1). An `opaque` number encodes
 * something else, such as a `geo_point`, and means nothing to code that does not know the type.
 */
export interface NumberFieldType extends CommonFieldType {
  readonly storage: "number";
  readonly family: "integer" | "float" | "date" | "boolean" | "opaque";
  /** A date field's `format`. */
  readonly datePattern?: string;
  /** For an `aggregate_metric_double`: the columns of its metrics. */
  readonly parts?: Readonly<Partial<Record<SummaryMetric, NumberFieldType>>>;
  /** The least and greatest stored value that match, both included, or nothing if none can. Open ends are infinite. */
  range(bounds: RangeBounds, options: FormatOptions): readonly [Numeric, Numeric] | undefined;
  valueFormat(options: FormatOptions): ValueFormat<Numeric>;
  /** What indexing stores for one value of the source, or nothing if it ignores the value. */
  fromSource(value: Json): Numeric | undefined;
}

/** Keywords (UTF-8), IP addresses (16 bytes), versions, and `opaque` encodings such as those of ranges. Terms order by their bytes. */
export interface KeywordFieldType extends CommonFieldType {
  readonly storage: "keyword";
  readonly family: "string" | "ip" | "version" | "opaque";
  /** A `constant_keyword`'s value, once it has one. */
  readonly constant?: string;
  /** `split_queries_on_whitespace` */
  readonly splitsQueries?: boolean;
  /** For a `join` field: the parent type of each child type. */
  readonly parentOf?: ReadonlyMap<string, string>;
  /** Set for a `completion` field. */
  readonly completion?: CompletionOptions;
  /** Set for a rank feature. */
  readonly feature?: { readonly isInverted: boolean };
  /** A date range's `format`. */
  readonly datePattern?: string;
  /** For a range of numbers or dates: the least and the greatest value of a term. Open ends are infinite. */
  readonly ends?: (term: Uint8Array) => readonly [number, number];
  /** For a range field: the ends of a query's range, both included, in the form of a term's two halves. */
  readonly interval?: (bounds: RangeBounds, options: FormatOptions) => readonly [Uint8Array, Uint8Array] | undefined;
  /** `use_similarity`: whether a term scores by BM25, rather than 1. */
  readonly scoresTerms: boolean;
  /** The term that a query for `value` looks up, after the normalizer. */
  term(value: Scalar): Uint8Array;
  /** The first and last term of a value that stands for many, such as `10.0.0.0/8`. */
  termRange(value: Scalar): readonly [Uint8Array, Uint8Array] | undefined;
  valueFormat(options: FormatOptions): ValueFormat<Uint8Array>;
  /** What indexing stores for one value of the source, or nothing if it ignores the value. */
  fromSource(value: Json): Uint8Array | undefined;
}

export interface TextFieldType extends CommonFieldType {
  readonly storage: "text";
  readonly indexAnalyzer: Analyzer;
  readonly searchAnalyzer: Analyzer;
  readonly searchQuoteAnalyzer: Analyzer;
  readonly positionIncrementGap: number;
  /** The field whose terms are this one's prefixes, of up to `longest` characters. */
  readonly prefixes?: { readonly path: string; readonly longest: number };
  /** `term_vector`, and whether that or `index_options` asks for offsets. Both are made from the source when needed. */
  readonly termVector?: string;
  readonly hasOffsets?: boolean;
  /** Whether aggregations may read its terms. */
  readonly fielddata?: boolean;
  /** Whether scores take length and frequency into account, and whether phrases may be asked for. */
  readonly hasNorms: boolean;
  readonly hasFrequencies: boolean;
  readonly hasPositions: boolean;
}

export type FieldType = NumberFieldType | KeywordFieldType | TextFieldType;
