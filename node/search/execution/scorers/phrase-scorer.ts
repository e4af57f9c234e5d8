import { WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import type { Address } from "../../../kernels/heap.js";
import { keepScores, scoreFrequencies } from "../../../kernels/scoring.js";
import type { PhraseMatcher } from "../matchers/phrase-matcher.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import type { ScoredField } from "./bm25.js";
import type { Scorer } from "./scorer.js";
import { TermScorer } from "./term-scorer.js";

/** BM25 of a phrase's frequency. Positions are read only where the terms' frequencies leave a document a chance. */
export class PhraseScorer implements Scorer {
  /** An exact phrase occurs no more often than any of its terms, so their scores at its weight bound its own. */
  readonly #limits: readonly TermScorer[];

  constructor(
    readonly matcher: PhraseMatcher,
    readonly ceiling: number,
    private readonly field: ScoredField,
    private readonly scope: SegmentScope,
  ) {
    const plain = matcher.slop === 0 ? matcher.slots.filter((slot) => slot.terms.length === 1) : [];
    this.#limits = plain.map((slot) => new TermScorer(slot.terms[0], ceiling, field, scope));
  }

  maxScore(window: number): number {
    let bound = this.ceiling;
    for (const limit of this.#limits) bound = Math.min(bound, limit.maxScore(window));
    return bound;
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { matcher } = this;
    if (this.ceiling < floor || matcher.candidates.match(window, mask, work) === 0) return 0;
    if (floor > 0 && !this.#dropHopeless(window, mask, scores, floor, work)) return 0;
    const count = matcher.verify(window, mask, scores);
    if (count > 0) this.#scoreFrequencies(window, mask, scores);
    return count;
  }

  /** Tells whether any document is left. */
  #dropHopeless(window: number, mask: Address, scores: Address, floor: number, work: Workspace): boolean {
    const { phrase, slop } = this.matcher;
    if (slop === 0) return this.#limits.every((limit) => limit.score(window, mask, scores, floor, work) > 0);
    phrase.matchRoughly(window << WINDOW_SHIFT, mask, scores);
    this.#scoreFrequencies(window, mask, scores);
    return keepScores(mask, scores, floor) > 0;
  }

  #scoreFrequencies(window: number, mask: Address, scores: Address): void {
    const { name, bm25 } = this.field;
    scoreFrequencies(mask, scores, this.scope.norms(name) + (window << WINDOW_SHIFT), bm25.inverseNorms, this.ceiling);
  }
}
