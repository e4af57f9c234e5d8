import type { TermEntry } from "../../../engine/segment/segment.js";
import { clearWindow } from "../../../kernels/bitsets.js";
import type { Address } from "../../../kernels/heap.js";
import { intersectStarts, tallyStarts } from "../../../kernels/phrases.js";
import type { PhrasePlan } from "../../plan.js";
import type { SegmentScope } from "../segment-scope.js";
import type { Workspace } from "../workspace.js";
import { allOf, someOf } from "./boolean-matchers.js";
import { Effort, Matcher } from "./matcher.js";
import { PhraseSlot } from "./phrase-slot.js";
import { SloppyPhrase } from "./sloppy-phrase.js";
import { TermMatcher } from "./term-matcher.js";

/** Finds the documents that have a term of every slot, its `candidates`, and reads positions only in those. */
export class PhraseMatcher extends Matcher {
  readonly #sloppy: SloppyPhrase | undefined;

  constructor(
    /** Rarest first. */
    readonly slots: readonly PhraseSlot[],
    readonly slop: number,
    readonly candidates: Matcher,
  ) {
    super(candidates.cost, Effort.POSITIONS);
    this.#sloppy = slop > 0 ? new SloppyPhrase(slots, slop) : undefined;
  }

  protected findWindow(from: number): number {
    return this.candidates.nextWindow(from);
  }

  match(window: number, mask: Address, work: Workspace): number {
    return this.candidates.match(window, mask, work) && this.verify(window, mask, work.offsets);
  }

  /** Narrows a mask of candidates to the matches, and writes how often each has the phrase, as an f32. */
  verify(window: number, mask: Address, frequencies: Address): number {
    if (this.#sloppy) return this.#sloppy.verify(window, mask, frequencies);
    const { slots } = this;
    const [lead] = slots;
    lead.read(window, mask);
    let docs = 0;
    for (let i = 1, starts = lead.count; i < slots.length && starts > 0; i++) {
      const slot = slots[i];
      slot.read(window, mask);
      starts = intersectStarts(lead.starts, starts, slot.starts, slot.count);
      clearWindow(mask);
      docs = tallyStarts(lead.starts, starts, mask, frequencies);
    }
    return docs;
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
