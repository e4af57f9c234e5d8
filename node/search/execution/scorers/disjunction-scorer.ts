import { clearWindow, copyWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import { addScores, keepSums, roundSums } from "../../../kernels/scoring.js";
import { someOf } from "../matchers/boolean-matchers.js";
import type { Matcher } from "../matchers/matcher.js";
import type { Workspace } from "../workspace.js";
import { beforeRounding, ClauseBounds, sumOfCeilings, type Scorer } from "./scorer.js";

/** The sum of the clauses that match, where at least `least` do. An absent clause matches nothing. */
export function sumOfSome(clauses: readonly (Scorer | undefined)[], least: number): Scorer | undefined {
  const present = clauses.filter((clause) => clause !== undefined).sort((a, b) => b.ceiling - a.ceiling);
  const matcher = someOf(
    present.map((clause) => clause.matcher),
    least,
  );
  if (!matcher) return undefined;
  return present.length === 1 ? present[0] : new DisjunctionScorer(matcher, present, least);
}

/**
 * MaxScore, a window at a time. Clauses run from the highest scoring down. Once those that remain cannot lift a new
 * document to the floor, they are only asked about the documents already seen, and of those only the ones that still
 * can reach it.
 */
class DisjunctionScorer implements Scorer {
  readonly ceiling: number;
  readonly #bounds: ClauseBounds;

  constructor(
    readonly matcher: Matcher,
    private readonly clauses: readonly Scorer[],
    private readonly least: number,
  ) {
    this.ceiling = sumOfCeilings(clauses);
    this.#bounds = new ClauseBounds(clauses);
  }

  maxScore(window: number): number {
    return this.#bounds.enter(window);
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const { clauses } = this;
    const bounds = this.#bounds;
    if (bounds.enter(window) < floor) return 0;
    if (this.least > 1 && this.matcher.match(window, mask, work) === 0) return 0;

    const { bits, seen, sums, inner } = work;
    const needed = beforeRounding(floor);
    let best = 0;
    let admitsNew = true;
    clearWindow(seen);
    for (let i = 0; i < clauses.length; i++) {
      if (bounds.own[i] < 0) continue;
      const remaining = bounds.rest[i];
      copyWindow(bits, admitsNew ? mask : seen);
      if (clauses[i].score(window, bits, scores, needed - remaining - best, inner) > 0) {
        best = Math.max(best, addScores(bits, scores, seen, sums));
      }
      if (floor > 0 && remaining < needed) {
        admitsNew = false;
        if (keepSums(seen, sums, needed - remaining) === 0) return 0;
      }
    }
    copyWindow(mask, seen);
    return roundSums(mask, sums, scores);
  }
}
