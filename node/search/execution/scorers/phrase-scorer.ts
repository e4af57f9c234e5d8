import { WINDOW_SHIFT, type Segment } from "../../../engine/segment/segment.js";
import { windowOffsets } from "../../../kernels/bitsets.js";
import { f32, i32, u8, type Address } from "../../../kernels/heap.js";
import type { PhraseMatcher } from "../matchers/phrase-matcher.js";
import type { Workspace } from "../workspace.js";
import type { Scorer } from "./scorer.js";
import { TermScorer, type ScoredField } from "./term-scorer.js";

/** BM25 of a phrase's frequency. Positions are read only where the terms' frequencies leave a document a chance. */
export class PhraseScorer implements Scorer {
  /** An exact phrase occurs no more often than any of its terms, so their scores at its weight bound its own. */
  readonly #limits: readonly TermScorer[];
  #norms: Address = 0;

  constructor(
    readonly matcher: PhraseMatcher,
    readonly ceiling: number,
    private readonly field: ScoredField,
    private readonly segment: Segment,
  ) {
    const plain = matcher.slop === 0 ? matcher.slots.filter((slot) => slot.terms.length === 1) : [];
    this.#limits = plain.map((slot) => new TermScorer(slot.terms[0], ceiling, field, segment));
  }

  maxScore(window: number): number {
    let bound = this.ceiling;
    for (const limit of this.#limits) bound = Math.min(bound, limit.maxScore(window));
    return bound;
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { matcher, ceiling: weight } = this;
    if (weight < floor || matcher.candidates.match(window, mask, work) === 0) return 0;
    if (floor > 0) {
      for (const limit of this.#limits) if (limit.score(window, mask, scores, floor, work) === 0) return 0;
    }
    const { bm25, name } = this.field;
    const norms = (this.#norms ||= this.segment.norms(name));
    const unbounded = floor > 0 && this.#limits.length === 0;
    const start = window << WINDOW_SHIFT;
    const first = work.offsets >> 2;
    let count = windowOffsets(mask, work.offsets);
    for (let i = first, end = first + count; i < end; i++) {
      const offset = i32[i];
      const doc = start + offset;
      const length = u8[norms + doc];
      const hopeless = unbounded && bm25.score(weight, this.#mostOccurrences(doc), length) < floor;
      const frequency = hopeless ? 0 : matcher.frequency(doc, false);
      if (frequency > 0) {
        f32[(scores >> 2) + offset] = bm25.score(weight, frequency, length);
      } else {
        u8[mask + (offset >> 3)] &= ~(1 << (offset & 7));
        count--;
      }
    }
    return count;
  }

  /** Between two occurrences, some slot moves on to another position. */
  #mostOccurrences(doc: number): number {
    let most = 1;
    for (const slot of this.matcher.slots) most += slot.frequency(doc) - 1;
    return most;
  }
}
