import { clearWindow, copyWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import { addScores, keepSums, roundSums } from "../../../kernels/scoring.js";
import { allOf } from "../matchers/boolean-matchers.js";
import { cheapestFirst, Effort, type Matcher } from "../matchers/matcher.js";
import type { Workspace } from "../workspace.js";
import { beforeRounding, ClauseBounds, ConstantScorer, sumOfCeilings, type Scorer } from "./scorer.js";

/** The sum of `required`, and of `optional` where it matches, for the documents that also pass `filters`. */
export function sumOfAll(required: readonly Scorer[], filters: readonly Matcher[], optional?: Scorer): Scorer {
  const matcher = allOf([...required.map((clause) => clause.matcher), ...filters]);
  if (!optional && required.length === 1 && required[0].matcher === matcher) return required[0];
  const clauses = required.length > 0 ? required : [new ConstantScorer(matcher, 0)];
  return new ConjunctionScorer(matcher, clauses, required.length > 0 ? filters : [], optional);
}

/** The rarest clause leads. After each clause, documents that the rest cannot lift to the floor are dropped. */
class ConjunctionScorer implements Scorer {
  readonly ceiling: number;
  /** The required clauses in the order they run, then the optional one. */
  readonly #clauses: readonly Scorer[];
  readonly #requiredCount: number;
  readonly #before: readonly Matcher[];
  readonly #after: readonly Matcher[];
  readonly #bounds: ClauseBounds;

  constructor(
    readonly matcher: Matcher,
    required: readonly Scorer[],
    filters: readonly Matcher[],
    optional: Scorer | undefined,
  ) {
    const readsPositions = ({ effort }: Matcher): number => Number(effort === Effort.POSITIONS);
    const ordered = required.toSorted(
      ({ matcher: a }, { matcher: b }) => readsPositions(a) - readsPositions(b) || a.cost - b.cost,
    );
    this.#clauses = optional ? [...ordered, optional] : ordered;
    this.#requiredCount = ordered.length;
    this.ceiling = sumOfCeilings(this.#clauses);
    this.#bounds = new ClauseBounds(this.#clauses);
    // A bitset narrows the lead's work for next to nothing.
    const bitsets = ordered
      .map((clause) => clause.matcher)
      .filter(({ effort }, i) => i > 0 && effort === Effort.BITSET);
    const cheap = filters.filter(({ effort }) => effort > Effort.NONE && effort < Effort.POSITIONS);
    this.#before = [...bitsets, ...cheap].sort(cheapestFirst);
    this.#after = filters.filter(readsPositions);
  }

  maxScore(window: number): number {
    return this.#bounds.enter(window);
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    if (this.#bounds.enter(window) < floor) return 0;
    for (const filter of this.#before) if (filter.match(window, mask, work) === 0) return 0;
    let count =
      this.#clauses.length === 1
        ? this.#clauses[0].score(window, mask, scores, floor, work)
        : this.#sum(window, mask, scores, beforeRounding(floor), work);
    for (const filter of this.#after) if (count > 0) count = filter.match(window, mask, work);
    return count;
  }

  #sum(window: number, mask: Address, scores: Address, needed: number, work: Workspace): number {
    const { bits, seen, sums, inner } = work;
    let best = 0;
    clearWindow(seen);
    for (let i = 0; i < this.#clauses.length; i++) {
      const required = i < this.#requiredCount;
      const bound = this.#bounds.own[i];
      if (bound < 0 && required) return 0;
      if (bound < 0) continue;
      const remaining = this.#bounds.rest[i];
      if (!required) copyWindow(bits, mask);
      const matched = required ? mask : bits;
      const count = this.#clauses[i].score(window, matched, scores, needed - remaining - best, inner);
      if (count > 0) best = addScores(matched, scores, seen, sums);
      else if (required) return 0;
      if (remaining < needed && keepSums(mask, sums, needed - remaining) === 0) return 0;
    }
    return roundSums(mask, sums, scores);
  }
}
