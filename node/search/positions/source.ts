/** What `intervals` and the span queries come down to: a tree that finds stretches of positions in one document. */
import { sum } from "../../base/sum.js";

/** Both ends are included. */
export interface Interval {
  readonly start: number;
  readonly end: number;
  /** The positions within it that its parts do not cover. It is negative where they overlap. */
  readonly gaps: number;
  /** What a span query counts against it when it scores. */
  readonly slack: number;
  /** What it is made of: other intervals, or one of a leaf's terms. */
  readonly parts: readonly Interval[] | Terms;
}

/** Any one of some terms. */
export interface Terms {
  readonly kind: "terms";
  readonly field: string;
  readonly terms: readonly Uint8Array[];
}

export const RELATIONS = [
  "containing",
  "not_containing",
  "contained_by",
  "not_contained_by",
  "overlapping",
  "not_overlapping",
  "before",
  "after",
] as const;
export type Relation = (typeof RELATIONS)[number];

/**
 * `any`, `ordered` and `unordered` give only minimal intervals, which contain no other of theirs. Their counterparts
 * for spans, `merged`, `near_ordered` and `near_unordered`, keep the rest too.
 */
export interface Combination {
  readonly kind: "any" | "adjacent" | "ordered" | "unordered" | "merged" | "near_ordered" | "near_unordered";
  readonly sources: readonly Source[];
}

export type Source =
  | Terms
  | Combination
  | { readonly kind: "widened"; readonly source: Source; readonly before: number; readonly after: number }
  | { readonly kind: "tested"; readonly source: Source; readonly name: string; test(interval: Interval): boolean }
  | { readonly kind: "related"; readonly source: Source; readonly relation: Relation; readonly reference: Source };

export function withMaxGaps(source: Source, most: number): Source {
  return { kind: "tested", source, name: `max_gaps/${most}`, test: ({ gaps }) => gaps <= most };
}

/** With `matching`, only those that can be part of a match. */
export function leavesOf(source: Source, matching = false): Terms[] {
  if (source.kind === "terms") return [source];
  if ("sources" in source) return source.sources.flatMap((inner) => leavesOf(inner, matching));
  const own = leavesOf(source.source, matching);
  if (source.kind !== "related" || (matching && source.relation.startsWith("not_"))) return own;
  return [...own, ...leavesOf(source.reference, matching)];
}

/** No interval of the source is shorter. */
export function leastWidth(source: Source): number {
  if (source.kind === "terms") return 1;
  if (source.kind === "widened") return leastWidth(source.source) + source.before + source.after;
  if (!("sources" in source)) return leastWidth(source.source);
  const widths = source.sources.map(leastWidth);
  if (source.kind === "any" || source.kind === "merged") return widths.reduce((a, b) => Math.min(a, b), Infinity);
  return widths.reduce((a, b) => a + b, 0);
}

/** The width beyond which an interval scores less. As in Lucene, a repeated part counts once unless it is in a phrase. */
export function freeWidth(source: Source): number {
  if (source.kind === "terms") return 1;
  if (source.kind === "widened") return freeWidth(source.source) + source.before + source.after;
  if (!("sources" in source)) return freeWidth(source.source);
  const widths = source.sources.map(freeWidth);
  if (source.kind === "any") return widths.reduce((a, b) => Math.min(a, b), Infinity);
  const names = source.sources.map(describeSource);
  if (source.kind === "unordered") return sum([...new Map(names.map((name, i) => [name, widths[i]])).values()]);
  return sum(source.kind === "ordered" ? widths.filter((_, i) => names[i] !== names[i - 1]) : widths);
}

/** Equal sources have equal descriptions. */
export function describeSource(source: Source): string {
  switch (source.kind) {
    case "terms":
      return `${source.field}:${source.terms.map((term) => JSON.stringify(Buffer.from(term).toString())).join("|")}`;
    case "widened":
      return `widened(${describeSource(source.source)}, ${source.before}, ${source.after})`;
    case "tested":
      return `${source.name}(${describeSource(source.source)})`;
    case "related":
      return `${source.relation}(${describeSource(source.source)}, ${describeSource(source.reference)})`;
    default:
      return `${source.kind}(${source.sources.map(describeSource).join(", ")})`;
  }
}
