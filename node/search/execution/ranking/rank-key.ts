import { illegalArgument } from "../../../base/errors.js";
import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import type { Address } from "../../../kernels/heap.js";
import { gatherScoreRanks } from "../../../kernels/scoring.js";
import type { Numeric, Scalar } from "../../../mapping/field-type.js";
import type { ShardReader } from "../../shard-reader.js";
import type { SortValue } from "../../sort.js";
import type { Workspace } from "../workspace.js";

/** Stands for a window where bounds are asked of a segment as a whole. */
export const WHOLE_SEGMENT = -1;

/** One key of the order of hits, on one shard. */
export interface RankKey {
  /** Reads a value of `search_after`. */
  parse(value: Scalar | null): SortValue;
  /** Segments with a lower number are searched first. */
  priority(segment: number): number;
  forSegment(segment: number): SegmentKey;
}

/** A key within one segment, where each value is a number, its rank. Lower ranks come first, whatever the direction. */
export interface SegmentKey {
  rank(doc: number, score: number): Numeric;
  /** No document of the window has a lower rank, or a higher one. Neither reads more than headers. */
  best(window: number): Numeric;
  worst(window: number): Numeric;
  toValue(rank: Numeric): SortValue;
  /** The value may come from another segment, and then may fall between ranks. */
  toRank(value: SortValue): Numeric;
  /**
   * Lists the documents of `mask` whose rank, rounded to a double, is in `low..high`: offsets in `work.offsets`, ranks
   * in `work.sums`. Returns their number.
   */
  readonly gather?: (
    window: number,
    mask: Address,
    scores: Address,
    low: number,
    high: number,
    work: Workspace,
  ) => number;
}

export function signed(value: Numeric, descending: boolean): Numeric {
  return descending && value !== 0 ? -value : value;
}

export function parseNumber(field: string, value: Scalar | null): number {
  const number = value === null || value === "" ? NaN : Number(value);
  if (Number.isNaN(number)) throw illegalArgument(`Failed to parse search_after value for field [${field}].`);
  return number;
}

export function scoreKey(descending: boolean): RankKey {
  const sign = descending ? -1 : 1;
  const key: SegmentKey = {
    rank: (_, score) => sign * score,
    best: () => -Infinity,
    worst: () => Infinity,
    toValue: (rank) => Math.abs(rank as number),
    toRank: (score) => sign * (score as number),
    gather: (_, mask, scores, low, high, work) =>
      gatherScoreRanks(mask, scores, sign, low, high, work.offsets, work.sums),
  };
  return { parse: (value) => Math.fround(parseNumber("_score", value)), priority: () => 0, forSegment: () => key };
}

/** A document's number, counted through the shard's segments. */
export function docKey({ segments }: ShardReader, descending: boolean): RankKey {
  const sign = descending ? -1 : 1;
  const bases = [0];
  for (const { segment } of segments) bases.push(bases.at(-1)! + segment.docCount);
  return {
    parse: (value) => parseNumber("_doc", value),
    priority: (segment) => sign * segment,
    forSegment(segment) {
      const base = bases[segment];
      const first = (window: number): number => sign * (base + (Math.max(window, 0) << WINDOW_SHIFT));
      const last = (window: number): number =>
        sign * (window === WHOLE_SEGMENT ? bases[segment + 1] - 1 : base + (window + 1) * WINDOW_DOCS - 1);
      return {
        rank: (doc) => sign * (base + doc),
        best: descending ? last : first,
        worst: descending ? first : last,
        toValue: (rank) => Math.abs(rank as number),
        toRank: (doc) => sign * (doc as number),
      };
    },
  };
}
