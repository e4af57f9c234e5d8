import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { nextSetBit } from "../../../kernels/bitsets.js";
import { f32, f64, i32, type Address } from "../../../kernels/heap.js";
import { kthRank } from "../../../kernels/scoring.js";
import type { HitList } from "../top-hits.js";
import { Workspace, WORKSPACE } from "../workspace.js";
import type { HitOrder, SegmentKeys } from "./hit-order.js";
import type { WindowRanker } from "./ranking.js";

/** Not the shared one: while the candidates are read from here, a later key may run the filter of a nested sort. */
const CANDIDATES = new Workspace();

const FLOAT = new Float32Array(1);
const FLOAT_BITS = new Int32Array(FLOAT.buffer);

function nextFloat(score: number): number {
  FLOAT[0] = score;
  if (score < Infinity) FLOAT_BITS[0]++;
  return FLOAT[0];
}

/** Feeds one segment's windows to a list of hits in some order. */
export class SegmentRanker implements WindowRanker {
  readonly #segment: SegmentKeys;

  /** `plainScore` is every hit's score where none are worked out. */
  constructor(
    private readonly top: HitList,
    private readonly order: HitOrder,
    segment: number,
    private readonly plainScore: number,
  ) {
    top.enter((this.#segment = order.forSegment(segment)));
  }

  wants(window: number): boolean {
    return !this.#isPastBottom(window, 0) && !this.#isBeforeStart(window);
  }

  promise(window: number): number {
    return Number(this.#segment.keys[0].best(window));
  }

  isHopeless(promise: number): boolean {
    const { bottom } = this.top;
    return bottom !== undefined && promise > Number(bottom[0]);
  }

  floor(window: number): number {
    const { bottom } = this.top;
    if (!bottom || this.order.lead !== "score") return 0;
    const score = Math.abs(bottom[0] as number);
    return this.#isPastBottom(window, 1) ? nextFloat(score) : score;
  }

  collect(window: number, mask: Address, scores: Address): void {
    const { top } = this;
    const { gather } = this.#segment.keys[0];
    if (!gather) return this.#collectEach(window, mask, scores);
    const low = top.start ? Number(top.start[0]) : -Infinity;
    let high = top.bottom ? Number(top.bottom[0]) : Infinity;
    if (this.order.lead === "score") high = -this.floor(window);
    const count = gather(window, mask, scores, low, high, CANDIDATES);
    const { offsets, sums: ranks } = CANDIDATES;
    if (count > top.size && top.takesAnyFirst) high = kthRank(ranks, count, top.size, low, WORKSPACE.sums);
    for (let i = 0; i < count; i++) {
      if (f64[(ranks >> 3) + i] <= high) this.#add(window, i32[(offsets >> 2) + i], scores);
    }
  }

  #collectEach(window: number, mask: Address, scores: Address): void {
    const inOrder = this.order.lead === "doc";
    const { start } = this.top;
    const passed = inOrder && start ? Number(start[0]) - this.promise(window) : 0;
    let offset = Math.min(Math.max(0, Math.floor(passed)), WINDOW_DOCS);
    for (; (offset = nextSetBit(mask, offset, WINDOW_DOCS)) < WINDOW_DOCS; offset++) {
      if (this.#add(window, offset, scores) && inOrder) return;
    }
  }

  #add(window: number, offset: number, scores: Address): boolean {
    const score = scores ? f32[(scores >> 2) + offset] : this.plainScore;
    return this.top.add(this.#segment, (window << WINDOW_SHIFT) + offset, score);
  }

  /** Whether the window's best ranks, from one key on, come no earlier than the last hit's. */
  #isPastBottom(window: number, firstKey: number): boolean {
    const { bottom } = this.top;
    if (!bottom) return false;
    for (let i = firstKey; i < bottom.length; i++) {
      const best = this.#segment.keys[i].best(window);
      if (best < bottom[i]) return false;
      if (best > bottom[i]) return true;
    }
    return true;
  }

  #isBeforeStart(window: number): boolean {
    const { start } = this.top;
    if (!start) return false;
    for (let i = 0; i < start.length; i++) {
      const worst = this.#segment.keys[i].worst(window);
      if (worst > start[i]) return false;
      if (worst < start[i]) return true;
    }
    return true;
  }
}
