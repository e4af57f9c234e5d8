import { WINDOW_BYTES, WINDOW_DOCS, type Segment } from "../../../engine/segment/segment.js";
import { andNotWindow, andWindows, clearWindow, copyWindow, countWindow } from "../../../kernels/bitsets.js";
import { countWindows, keepTallied, orWindow, tallyWindow } from "../../../kernels/bitsets.js";
import { scratch, u8, type Address } from "../../../kernels/heap.js";
import type { Workspace } from "../workspace.js";
import { emptyBitset } from "./bitset-matcher.js";
import { AllMatcher, cheapestFirst, Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";
import { TermMatcher } from "./term-matcher.js";

/** Counting by whole bitsets cannot be stopped halfway. */
const MOST_COUNTED_CLAUSES = 64;

/** `clauses` is not empty. */
export function allOf(clauses: readonly Matcher[]): Matcher {
  const needed = clauses.filter((clause) => !(clause instanceof AllMatcher));
  return needed.length > 1 ? new Conjunction(needed.sort(cheapestFirst)) : (needed[0] ?? clauses[0]);
}

/** Documents that match at least `least` of the clauses; an absent clause matches nothing. */
export function someOf(clauses: readonly (Matcher | undefined)[], least = 1): Matcher | undefined {
  const present = clauses.filter((clause) => clause !== undefined).sort(cheapestFirst);
  if (present.length < least) return undefined;
  if (present.length === least) return allOf(present);
  if (least > 1) return new Quorum(present, least);
  return present[0] instanceof AllMatcher ? present[0] : new Disjunction(present);
}

export function noneOf(segment: Segment, clauses: readonly (Matcher | undefined)[]): Matcher | undefined {
  const excluded = someOf(clauses);
  if (!excluded) return new AllMatcher(segment);
  return excluded instanceof AllMatcher ? undefined : new Complement(segment, excluded);
}

function greatestEffort(clauses: readonly Matcher[]): number {
  return clauses.reduce<number>((effort, clause) => Math.max(effort, clause.effort), Effort.BITSET);
}

class Conjunction extends Matcher {
  readonly #rarestFirst: readonly Matcher[];

  constructor(private readonly clauses: readonly Matcher[]) {
    const rarestFirst = clauses.toSorted((a, b) => a.cost - b.cost);
    super(rarestFirst[0].cost, greatestEffort(clauses));
    this.#rarestFirst = rarestFirst;
  }

  protected findWindow(from: number): number {
    const clauses = this.#rarestFirst;
    let window = clauses[0].nextWindow(from);
    for (let i = 1; i < clauses.length && window !== NO_MORE_WINDOWS; i++) {
      const next = clauses[i].nextWindow(window);
      if (next === window) continue;
      window = clauses[0].nextWindow(next);
      i = 0;
    }
    return window;
  }

  match(window: number, mask: Address, work: Workspace): number {
    let count = 0;
    for (const clause of this.clauses) {
      count = clause.match(window, mask, work);
      if (count === 0) break;
    }
    return count;
  }

  override countAll(segment: Segment): number | undefined {
    const { clauses } = this;
    if (clauses.length > MOST_COUNTED_CLAUSES || !clauses.every((clause) => clause.markIn !== undefined))
      return undefined;
    const { windowCount } = segment;
    const common = emptyBitset(segment);
    let spare = 0;
    clauses[0].markIn!(common);
    for (let i = 1; i < clauses.length; i++) {
      const clause = clauses[i];
      if (clause instanceof TermMatcher && clause.dense) {
        andWindows(common, clause.bitset(0, windowCount), windowCount);
        continue;
      }
      spare ||= scratch(windowCount * WINDOW_BYTES);
      u8.fill(0, spare, spare + windowCount * WINDOW_BYTES);
      clause.markIn!(spare);
      andWindows(common, spare, windowCount);
    }
    return countWindows(common, windowCount);
  }
}

class Disjunction extends Matcher {
  constructor(protected readonly clauses: readonly Matcher[]) {
    const cost = clauses.reduce((sum, clause) => sum + clause.cost, 0);
    super(cost, greatestEffort(clauses));
  }

  protected findWindow(from: number): number {
    let first = NO_MORE_WINDOWS;
    for (const clause of this.clauses) {
      first = Math.min(first, clause.nextWindow(from));
      if (first === from) break;
    }
    return first;
  }

  /** Each clause is asked only about the documents that cheaper ones have not matched. */
  match(window: number, mask: Address, work: Workspace): number {
    const { bits, seen, inner } = work;
    let count = 0;
    clearWindow(seen);
    for (const clause of this.clauses) {
      if (clause.nextWindow(window) !== window) continue;
      copyWindow(bits, mask);
      const found = clause.match(window, bits, inner);
      if (found === 0) continue;
      count += found;
      orWindow(seen, bits);
      if (andNotWindow(mask, bits) === 0) break;
    }
    copyWindow(mask, seen);
    return count;
  }

  override countAll(segment: Segment): number | undefined {
    if (this.clauses.length > MOST_COUNTED_CLAUSES || !this.clauses.every((clause) => clause.markIn !== undefined))
      return undefined;
    const bitset = emptyBitset(segment);
    for (const clause of this.clauses) clause.markIn!(bitset);
    return countWindows(bitset, segment.windowCount);
  }
}

class Quorum extends Disjunction {
  constructor(
    clauses: readonly Matcher[],
    private readonly least: number,
  ) {
    super(clauses);
  }

  override match(window: number, mask: Address, work: Workspace): number {
    const present = this.clauses.filter((clause) => clause.nextWindow(window) === window);
    if (present.length < this.least) return 0;
    const { bits, offsets: tallies, inner } = work;
    u8.fill(0, tallies, tallies + 2 * WINDOW_DOCS);
    for (const clause of present) {
      copyWindow(bits, mask);
      if (clause.match(window, bits, inner) > 0) tallyWindow(bits, tallies);
    }
    return keepTallied(mask, tallies, this.least);
  }

  override countAll(): undefined {
    return undefined;
  }
}

class Complement extends Matcher {
  constructor(
    private readonly segment: Segment,
    private readonly excluded: Matcher,
  ) {
    const { counted, cost, effort } = excluded;
    super(counted ? segment.docCount - cost : segment.docCount, effort, counted);
  }

  protected findWindow(from: number): number {
    return from < this.segment.windowCount ? from : NO_MORE_WINDOWS;
  }

  match(window: number, mask: Address, work: Workspace): number {
    if (this.excluded.nextWindow(window) !== window) return countWindow(mask);
    copyWindow(work.bits, mask);
    return this.excluded.match(window, work.bits, work.inner) > 0 ? andNotWindow(mask, work.bits) : countWindow(mask);
  }
}
