/** The rules of an `intervals` query and the clauses of a span query, as plain data. */
import type { RegexpOperator } from "../../analysis/automata/parse-regexp.js";
import type { Script } from "../../script/script.js";
import type { Fuzziness } from "../query/fuzziness.js";
import type { Relation } from "./source.js";

export type IntervalFilter = { readonly relation: Relation; readonly rule: IntervalRule } | { readonly script: Script };

export interface Arrangement {
  readonly ordered: boolean;
  /** -1 for any number. */
  readonly maxGaps: number;
  readonly overlaps: boolean;
}

export type TermRule = { readonly analyzer: string | undefined; readonly useField: string | undefined } & (
  | ({ readonly rule: "match"; readonly text: string } & Arrangement)
  | { readonly rule: "prefix"; readonly text: string }
  | { readonly rule: "wildcard"; readonly text: string; readonly maxExpansions: number }
  | {
      readonly rule: "regexp";
      readonly text: string;
      readonly maxExpansions: number;
      readonly caseInsensitive: boolean;
      readonly operators: readonly RegexpOperator[];
    }
  | {
      readonly rule: "fuzzy";
      readonly text: string;
      readonly fuzziness: Fuzziness;
      readonly prefixLength: number;
      readonly transpositions: boolean;
    }
  | {
      readonly rule: "range";
      readonly from: string;
      readonly to: string;
      readonly includeFrom: boolean;
      readonly includeTo: boolean;
    }
);

export type IntervalRule = { readonly filter?: IntervalFilter } & (
  | TermRule
  | ({ readonly rule: "all_of"; readonly rules: readonly IntervalRule[] } & Arrangement)
  | { readonly rule: "any_of"; readonly rules: readonly IntervalRule[] }
);

/** `Pattern` is the query inside a `span_multi`. */
export type Span<Pattern> =
  | { readonly span: "term"; readonly field: string; readonly value: string }
  | { readonly span: "multi"; readonly field: string; readonly query: Pattern }
  | { readonly span: "gap"; readonly field: string; readonly width: number }
  | { readonly span: "masking"; readonly field: string; readonly inner: Span<Pattern> }
  | { readonly span: "or"; readonly clauses: readonly Span<Pattern>[] }
  | {
      readonly span: "near";
      readonly clauses: readonly Span<Pattern>[];
      readonly slop: number;
      readonly ordered: boolean;
    }
  | { readonly span: "first"; readonly inner: Span<Pattern>; readonly end: number }
  | {
      readonly span: "not";
      readonly inner: Span<Pattern>;
      readonly exclude: Span<Pattern>;
      readonly pre: number;
      readonly post: number;
    }
  | { readonly span: "containing" | "within"; readonly big: Span<Pattern>; readonly little: Span<Pattern> };
