import { andNotWindow, clearWindow, copyWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import { addScores, blendScores, raiseScores } from "../../../kernels/scoring.js";
import { someOf } from "../matchers/boolean-matchers.js";
import type { Matcher } from "../matchers/matcher.js";
import type { Workspace } from "../workspace.js";
import { beforeRounding, ClauseBounds, type Scorer } from "./scorer.js";

/** The best clause's score, plus `tieBreaker` times the others'. An absent clause matches nothing. */
export function bestOf(clauses: readonly (Scorer | undefined)[], tieBreaker: number): Scorer | undefined {
  const present = clauses.filter((clause) => clause !== undefined).sort((a, b) => a.matcher.cost - b.matcher.cost);
  if (present.length <= 1) return present[0];
  return new DisMaxScorer(someOf(present.map((clause) => clause.matcher))!, present, Math.fround(tieBreaker));
}

/** Clauses run rarest first, so that the commonest one knows nearly all of its documents to stand on it alone. */
class DisMaxScorer implements Scorer {
  readonly ceiling: number;
  readonly #bounds: ClauseBounds;

  constructor(
    readonly matcher: Matcher,
    private readonly clauses: readonly Scorer[],
    private readonly tieBreaker: number,
  ) {
    this.#bounds = new ClauseBounds(clauses);
    this.ceiling = Math.fround(this.#blendBounds(0));
  }

  maxScore(window: number): number {
    this.#bounds.enter(window);
    return Math.fround(this.#blendBounds(0));
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { clauses, tieBreaker } = this;
    if (this.maxScore(window) < floor) return 0;
    const needed = beforeRounding(floor);
    const { bits, seen } = work;
    let anySeen = false;
    clearWindow(seen);
    for (let i = 0; i < clauses.length; i++) {
      if (this.#bounds.own[i] < 0) continue;
      // What a document that no earlier clause matched needs here: as its best clause, or to help a later one.
      const asBest = needed - tieBreaker * this.#bounds.rest[i];
      const asHelper = tieBreaker === 0 ? Infinity : (needed - this.#blendBounds(i + 1)) / tieBreaker;
      const clauseFloor = Math.min(asBest, asHelper);
      copyWindow(bits, mask);
      if (anySeen && tieBreaker > 0 && clauseFloor > 0) {
        copyWindow(bits, seen);
        this.#add(clauses[i], window, scores, 0, work);
        copyWindow(bits, mask);
        andNotWindow(bits, seen);
      }
      anySeen = this.#add(clauses[i], window, scores, clauseFloor, work) || anySeen;
    }
    copyWindow(mask, seen);
    return blendScores(mask, work.sums, tieBreaker, scores);
  }

  /** Scores the documents of `work.bits` by one clause, and tells whether any matched. */
  #add(clause: Scorer, window: number, maxes: Address, floor: number, work: Workspace): boolean {
    const { bits, seen, scores, sums, inner } = work;
    if (clause.score(window, bits, scores, floor, inner) === 0) return false;
    raiseScores(bits, scores, seen, maxes);
    addScores(bits, scores, seen, sums);
    return true;
  }

  #blendBounds(from: number): number {
    let best = 0;
    let sum = 0;
    for (let i = from; i < this.clauses.length; i++) {
      best = Math.max(best, this.#bounds.own[i]);
      sum += Math.max(0, this.#bounds.own[i]);
    }
    return best + (sum - best) * this.tieBreaker;
  }
}
