import type { Numeric } from "../../mapping/field-type.js";
import { FoundHit, type ShardHit, type SortValue } from "../sort.js";
import { heapify, replaceTop } from "./ranking/heap.js";
import type { HitOrder, SegmentKeys } from "./ranking/hit-order.js";

interface Candidate {
  readonly doc: number;
  readonly score: number;
  readonly ranks: readonly Numeric[];
}

function compareRanks(a: readonly Numeric[], b: readonly Numeric[]): number {
  for (let i = 0; i < a.length; i++) {
    if (a[i] < b[i]) return -1;
    if (a[i] > b[i]) return 1;
  }
  return 0;
}

const compareCandidates = (a: Candidate, b: Candidate): number => compareRanks(a.ranks, b.ranks);

/** What keeps the hits of a search. */
export interface HitList {
  readonly size: number;
  /** Whether, of any documents, none but the first `size` can become hits. */
  readonly takesAnyFirst: boolean;
  /** In the current segment's ranks: a document must come before `bottom`, and after `start`, to be a hit. */
  readonly bottom: readonly Numeric[] | undefined;
  readonly start: readonly Numeric[] | undefined;
  enter(segment: SegmentKeys): void;
  add(segment: SegmentKeys, doc: number, score: number): boolean;
  leave(): void;
  hits(): ShardHit[];
}

/**
 * The first `size` documents in some order. Within a segment it compares ranks, which are plain numbers; only the
 * candidates that a segment ends with are turned into values and merged with the hits so far.
 */
export class TopHits implements HitList {
  readonly takesAnyFirst = true;
  bottom: readonly Numeric[] | undefined;
  start: readonly Numeric[] | undefined;
  /** Their sort values are those of all the order's keys. */
  #hits: ShardHit[] = [];
  /** A heap with the worst on top, once there are `size` of them. */
  #candidates: Candidate[] = [];
  #current: SegmentKeys | undefined;

  /** `after` holds values for some of the order's first keys; documents up to and including them are passed over. */
  constructor(
    private readonly order: HitOrder,
    readonly size: number,
    private readonly after?: readonly SortValue[],
  ) {}

  enter(segment: SegmentKeys): void {
    this.leave();
    const toRanks = (values: readonly SortValue[]): Numeric[] =>
      values.map((value, i) => segment.keys[i].toRank(value));
    const last = this.#hits.length === this.size ? this.#hits.at(-1) : undefined;
    this.#current = segment;
    this.bottom = last && toRanks(last.sortValues);
    this.start = this.after && toRanks(this.after);
  }

  /** Tells whether the document was too far down the order. Documents of one segment should come together. */
  add(segment: SegmentKeys, doc: number, score: number): boolean {
    if (segment !== this.#current) this.enter(segment);
    const { bottom, start, size } = this;
    if (size === 0 || (bottom && compareDoc(segment, doc, score, bottom) >= 0)) return true;
    if (start && compareDoc(segment, doc, score, start) <= 0) return false;
    const candidates = this.#candidates;
    const candidate = { doc, score, ranks: segment.keys.map((key) => key.rank(doc, score)) };
    if (candidates.length === size) replaceTop(candidates, candidate, compareCandidates);
    else if (candidates.push(candidate) === size) heapify(candidates, compareCandidates);
    if (candidates.length === size) this.bottom = candidates[0].ranks;
    return false;
  }

  /** Lets go of the current segment's keys, and so of their scratch memory. */
  leave(): void {
    const current = this.#current;
    this.#current = undefined;
    if (!current || this.#candidates.length === 0) return;
    const { segment, keys } = current;
    const { compare } = this.order;
    const earlier = this.#hits;
    const merged: ShardHit[] = [];
    let next = 0;
    for (const { doc, score, ranks } of this.#candidates.sort(compareCandidates)) {
      const sortValues = ranks.map((rank, i) => keys[i].toValue(rank));
      while (next < earlier.length && compare(earlier[next].sortValues, sortValues) < 0) merged.push(earlier[next++]);
      if (merged.push(new FoundHit(segment, doc, score, sortValues)) >= this.size) break;
    }
    while (next < earlier.length && merged.length < this.size) merged.push(earlier[next++]);
    if (merged.length > this.size) merged.length = this.size;
    this.#hits = merged;
    this.#candidates = [];
  }

  hits(): ShardHit[] {
    this.leave();
    const { length } = this.order.sort;
    return this.#hits.map(
      ({ segment, doc, score, sortValues }) => new FoundHit(segment, doc, score, sortValues.slice(0, length)),
    );
  }
}

/** Reads a document's keys only as far as they tie with `ranks`. */
export function compareDoc({ keys }: SegmentKeys, doc: number, score: number, ranks: readonly Numeric[]): number {
  for (let i = 0; i < ranks.length; i++) {
    const rank = keys[i].rank(doc, score);
    if (rank < ranks[i]) return -1;
    if (rank > ranks[i]) return 1;
  }
  return 0;
}
