import { WINDOW_SHIFT, type TermEntry } from "../../../engine/segment/segment.js";
import { windowOffsets } from "../../../kernels/bitsets.js";
import { i32, u8, type Address } from "../../../kernels/heap.js";
import type { PhrasePlan } from "../../plan.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { allOf, someOf } from "./boolean-matchers.js";
import { Effort, Matcher } from "./matcher.js";
import { exactFrequency, SloppyPhrase, type PhraseFrequency } from "./phrase-frequency.js";
import { PhraseSlot } from "./phrase-slot.js";
import { TermMatcher } from "./term-matcher.js";

/** Finds the documents that have a term of every slot, and reads positions only in those. */
export class PhraseMatcher extends Matcher {
  readonly frequency: PhraseFrequency;

  constructor(
    /** Rarest first. */
    readonly slots: readonly PhraseSlot[],
    readonly slop: number,
    readonly candidates: Matcher,
  ) {
    super(candidates.cost, Effort.POSITIONS);
    const inOrder = slots.toSorted((a, b) => a.offset - b.offset);
    this.frequency = slop === 0 ? exactFrequency(slots) : new SloppyPhrase(inOrder, slop).frequency;
  }

  protected findWindow(from: number): number {
    return this.candidates.nextWindow(from);
  }

  match(window: number, mask: Address, work: Workspace): number {
    if (this.candidates.match(window, mask, work) === 0) return 0;
    const start = window << WINDOW_SHIFT;
    const first = work.offsets >> 2;
    let count = windowOffsets(mask, work.offsets);
    for (let i = first, end = first + count; i < end; i++) {
      const offset = i32[i];
      if (this.frequency(start + offset, true) > 0) continue;
      u8[mask + (offset >> 3)] &= ~(1 << (offset & 7));
      count--;
    }
    return count;
  }
}

export function phraseMatcher(
  scope: SegmentScope,
  plan: PhrasePlan,
  findTerm: (term: Uint8Array) => TermEntry | undefined = (term) => scope.findTerm(plan.field, term),
): PhraseMatcher | undefined {
  const byOrdinal = new Map<number, TermMatcher>();
  const matcherOf = (entry: TermEntry): TermMatcher => {
    if (!byOrdinal.has(entry.ordinal)) byOrdinal.set(entry.ordinal, new TermMatcher(scope, plan.field, entry));
    return byOrdinal.get(entry.ordinal)!;
  };
  const slots: { slot: PhraseSlot; matcher: Matcher }[] = [];
  for (const { position, terms } of plan.slots) {
    const present = terms.flatMap((term) => findTerm(term) ?? []).map(matcherOf);
    const matcher = someOf(present);
    if (!matcher) return undefined;
    slots.push({ slot: new PhraseSlot(position, present), matcher });
  }
  slots.sort((a, b) => a.matcher.cost - b.matcher.cost);
  const candidates = allOf(slots.map(({ matcher }) => matcher));
  return new PhraseMatcher(
    slots.map(({ slot }) => slot),
    plan.slop,
    candidates,
  );
}
