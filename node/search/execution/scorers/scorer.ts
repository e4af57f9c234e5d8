import type { Address } from "../../../kernels/heap.js";
import { fillScores } from "../../../kernels/scoring.js";
import type { Matcher } from "../matchers/matcher.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";

/** A plan tied to the statistics of one search, so that every segment scores alike. */
export interface Weight {
  /** The score of every match, if they all have the same. */
  readonly constant?: number;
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

/** Writes each clause's bound in a window into `bounds`, or -1 if it has no match there, and returns their sum. */
export function boundClauses(clauses: readonly Scorer[], window: number, bounds: number[]): number {
  let sum = 0;
  for (let i = 0; i < clauses.length; i++) {
    const clause = clauses[i];
    if (clause.matcher.nextWindow(window) === window) sum += bounds[i] = clause.maxScore(window);
    else bounds[i] = -1;
  }
  return sum;
}

export function sumOfCeilings(clauses: readonly Scorer[]): number {
  return clauses.reduce((sum, clause) => sum + clause.ceiling, 0);
}
