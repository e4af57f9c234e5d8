import type { Address } from "../../../kernels/heap.js";
import { fillScores } from "../../../kernels/scoring.js";
import type { Matcher } from "../matchers/matcher.js";
import type { SegmentScope } from "../segment-scope.js";
import type { TextQuery } from "../text/text-query.js";
import type { Workspace } from "../workspace.js";

/** A plan tied to the statistics of one search, so that every segment scores alike. */
export interface Weight {
  /** The score of every match, if they all have the same. */
  readonly constant?: number;
  /** Present if the plan is simple enough for `rankText`. */
  readonly text?: TextQuery;
  /** Nothing means that no document of the segment matches. */
  scorer(scope: SegmentScope): Scorer | undefined;
}

/** Scores a plan's documents in one segment. Scores are float32 and never negative. */
export interface Scorer {
  readonly matcher: Matcher;
  /** No score in the segment is higher. */
  readonly ceiling: number;
  /** No score in the window is higher. It reads no postings. */
  maxScore(window: number): number;
  /**
   * Like the matcher's `match`, and writes the matches' scores. Those that score less than `floor` cannot compete, so
   * they may be left out or given less than their score.
   */
  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number;
}

/** The least exact sum that may still round to a score of `floor`, with room to spare. */
export function beforeRounding(floor: number): number {
  return floor * (1 - 2 ** -22);
}

export class ConstantScorer implements Scorer {
  constructor(
    readonly matcher: Matcher,
    readonly ceiling: number,
  ) {}

  maxScore(): number {
    return this.ceiling;
  }

  score(window: number, mask: Address, scores: Address, floor: number, work: Workspace): number {
    const count = this.ceiling < floor ? 0 : this.matcher.match(window, mask, work);
    if (count > 0) fillScores(mask, scores, this.ceiling);
    return count;
  }
}

/** What each of some clauses can add to a score in one window. */
export class ClauseBounds {
  /** By clause: its highest score, or -1 if it has no match. */
  readonly own: number[];
  /** By clause: the sum of the highest scores of those after it. */
  readonly rest: number[];

  constructor(private readonly clauses: readonly Scorer[]) {
    this.own = clauses.map((clause) => clause.ceiling);
    this.rest = this.own.slice();
  }

  /** Moves to a window, and returns the highest sum there. */
  enter(window: number): number {
    const { clauses, own, rest } = this;
    let sum = 0;
    for (let i = clauses.length - 1; i >= 0; i--) {
      rest[i] = sum;
      if (clauses[i].matcher.nextWindow(window) === window) sum += own[i] = clauses[i].maxScore(window);
      else own[i] = -1;
    }
    return Math.fround(sum);
  }
}

export function sumOfCeilings(clauses: readonly Scorer[]): number {
  return Math.fround(clauses.reduce((sum, clause) => sum + clause.ceiling, 0));
}
