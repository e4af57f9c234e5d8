import { WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import type { Address } from "../../../kernels/heap.js";
import { walkerBound, walkerScore } from "../../../kernels/walker.js";
import type { TermMatcher } from "../matchers/term-matcher.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import type { ScoredField } from "./bm25.js";
import type { Scorer } from "./scorer.js";

/** BM25 of one term of a text field. It decodes only blocks that hold a candidate and whose impacts reach the floor. */
export class TermScorer implements Scorer {
  #norms: Address = 0;

  /** `ceiling` is the term's BM25 weight. */
  constructor(
    readonly matcher: TermMatcher,
    readonly ceiling: number,
    private readonly field: ScoredField,
    private readonly scope: SegmentScope,
  ) {}

  maxScore(window: number): number {
    return walkerBound(this.matcher.walker, window << WINDOW_SHIFT, this.field.bm25.inverseNorms, this.ceiling);
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { matcher: term, ceiling: weight, field } = this;
    if (weight < floor || (term.dense && term.match(window, mask, work) === 0)) return 0;
    const { hasFrequencies, bm25 } = field;
    const norms = (this.#norms ||= this.scope.norms(field.name));
    const start = window << WINDOW_SHIFT;
    return walkerScore(
      term.walker,
      start,
      mask,
      hasFrequencies,
      norms,
      bm25.inverseNorms,
      weight,
      floor,
      work.bits,
      scores,
    );
  }
}
