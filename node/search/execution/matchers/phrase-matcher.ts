import { WINDOW_SHIFT, type TermEntry } from "../../../engine/segment/segment.js";
import type { Address } from "../../../kernels/heap.js";
import { Phrase } from "../../../kernels/phrases.js";
import type { PhrasePlan } from "../../plan.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { allOf, someOf } from "./boolean-matchers.js";
import { Effort, Matcher } from "./matcher.js";
import { TermMatcher } from "./term-matcher.js";

interface Slot {
  readonly position: number;
  readonly terms: readonly TermMatcher[];
  /** For any of its terms. */
  readonly matcher: Matcher;
}

/** Finds the documents that have a term of every slot, its `candidates`, and reads positions only in those. */
export class PhraseMatcher extends Matcher {
  #phrase: Phrase | undefined;

  constructor(
    /** Rarest first. */
    readonly slots: readonly Slot[],
    readonly slop: number,
    readonly candidates: Matcher,
  ) {
    super(candidates.cost, Effort.POSITIONS);
  }

  get phrase(): Phrase {
    if (this.#phrase) return this.#phrase;
    const slots = this.slots.map(({ position, terms }) => ({ position, walkers: terms.map((term) => term.walker) }));
    if (this.slop > 0) slots.sort((a, b) => a.position - b.position);
    return (this.#phrase = new Phrase(slots, this.slop));
  }

  protected findWindow(from: number): number {
    return this.candidates.nextWindow(from);
  }

  match(window: number, mask: Address, work: Workspace): number {
    return this.candidates.match(window, mask, work) && this.verify(window, mask, work.offsets);
  }

  /** Narrows a mask of candidates to the matches, and writes how often each has the phrase, as an f32. */
  verify(window: number, mask: Address, frequencies: Address): number {
    return this.phrase.match(window << WINDOW_SHIFT, mask, frequencies);
  }
}

/** `findTerm` takes the index of a slot, and of a term in it. */
export function phraseMatcher(
  scope: SegmentScope,
  plan: PhrasePlan,
  findTerm = (slot: number, term: number): TermEntry | undefined =>
    scope.findTerm(plan.field, plan.slots[slot].terms[term]),
): PhraseMatcher | undefined {
  const byOrdinal = new Map<number, TermMatcher>();
  const slots: Slot[] = [];
  for (const { position, terms: wanted } of plan.slots) {
    const terms: TermMatcher[] = [];
    for (let i = 0; i < wanted.length; i++) {
      const entry = findTerm(slots.length, i);
      if (!entry) continue;
      if (!byOrdinal.has(entry.ordinal)) byOrdinal.set(entry.ordinal, new TermMatcher(scope, plan.field, entry));
      terms.push(byOrdinal.get(entry.ordinal)!);
    }
    const matcher = terms.length > 1 ? someOf(terms) : terms.at(0);
    if (!matcher) return undefined;
    slots.push({ position, terms, matcher });
  }
  slots.sort((a, b) => a.matcher.cost - b.matcher.cost);
  return new PhraseMatcher(slots, plan.slop, allOf(slots.map(({ matcher }) => matcher)));
}
