import type { PhraseSlot } from "./phrase-slot.js";

/** How often a phrase occurs in a document that has a term of every slot. With `any`, it may stop at the first time. */
export type PhraseFrequency = (doc: number, any: boolean) => number;

/** Keeps the first slot's positions that each further slot bears out, so the rarest slots should come first. */
export function exactFrequency(slots: readonly PhraseSlot[]): PhraseFrequency {
  const lead = slots[0];
  return (doc) => {
    lead.read(doc);
    lead.keep();
    const candidates = lead.positions;
    let count = lead.end;
    for (let s = 1; s < slots.length && count > 0; s++) {
      const slot = slots[s];
      slot.read(doc);
      const { positions, end } = slot;
      const distance = slot.offset - lead.offset;
      let kept = 0;
      for (let i = 0, at = slot.at; i < count && at < end;) {
        const gap = positions[at] - candidates[i] - distance;
        if (gap === 0) candidates[kept++] = candidates[i];
        if (gap >= 0) i++;
        else at++;
      }
      count = kept;
    }
    return count;
  };
}

/**
 * A phrase with slop, counted as Elasticsearch counts it. Each slot stands on one of its positions, which implies a
 * start for the phrase. The slot with the earliest start moves on until it has passed the next one; the tightest spread
 * of starts on the way is one occurrence if it is within the slop, and adds `1 / (1 + spread)`. Two slots that share
 * a term may not stand on the same position.
 */
export class SloppyPhrase {
  /** By slot: the others that share a term with it. */
  readonly #rivals: readonly (readonly PhraseSlot[])[];
  #latestStart = 0;

  /** `slots` are in the phrase's order. */
  constructor(
    private readonly slots: readonly PhraseSlot[],
    private readonly slop: number,
  ) {
    this.#rivals = slots.map((slot) =>
      slots.filter((other) => other !== slot && other.terms.some((term) => slot.terms.includes(term))),
    );
  }

  readonly frequency: PhraseFrequency = (doc, any) => {
    if (!this.#place(doc)) return 0;
    let frequency = 0;
    for (let more = true; more && !(any && frequency > 0);) {
      const slot = this.#earliest(undefined);
      const nextStart = startOf(this.#earliest(slot));
      let spread = this.#latestStart - startOf(slot);
      while ((more = this.#advance(slot) && this.#separate(slot)) && startOf(slot) <= nextStart) {
        spread = Math.min(spread, this.#latestStart - startOf(slot));
      }
      if (spread <= this.slop) frequency = Math.fround(frequency + Math.fround(1 / (1 + spread)));
    }
    return frequency;
  };

  #place(doc: number): boolean {
    this.#latestStart = -Infinity;
    for (const slot of this.slots) {
      slot.read(doc);
      slot.keep();
      this.#latestStart = Math.max(this.#latestStart, startOf(slot));
    }
    for (const slot of this.slots) {
      while (this.#collision(slot)) if (!this.#separate(slot)) return false;
    }
    return true;
  }

  #earliest(except: PhraseSlot | undefined): PhraseSlot {
    let earliest: PhraseSlot | undefined;
    for (const slot of this.slots) {
      if (slot !== except && (!earliest || startOf(slot) < startOf(earliest))) earliest = slot;
    }
    return earliest!;
  }

  #advance(slot: PhraseSlot): boolean {
    if (++slot.at === slot.end) return false;
    this.#latestStart = Math.max(this.#latestStart, startOf(slot));
    return true;
  }

  /** Of two slots on one position, the later in the phrase moves on. Tells whether positions remained. */
  #separate(moved: PhraseSlot): boolean {
    for (let rival; (rival = this.#collision(moved));) {
      if (rival.offset >= moved.offset) moved = rival;
      if (!this.#advance(moved)) return false;
    }
    return true;
  }

  #collision(slot: PhraseSlot): PhraseSlot | undefined {
    for (const rival of this.#rivals[this.slots.indexOf(slot)]) {
      if (rival.positions[rival.at] === slot.positions[slot.at]) return rival;
    }
    return undefined;
  }
}

function startOf(slot: PhraseSlot): number {
  return slot.positions[slot.at] - slot.offset;
}
