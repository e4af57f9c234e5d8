import { clearWindow } from "../../../kernels/bitsets.js";
import { f32, f64, u8, type Address } from "../../../kernels/heap.js";
import { STARTS_PER_DOC } from "../../../kernels/phrases.js";
import type { PhraseSlot } from "./phrase-slot.js";

/** Walks one slot's starts. `at` and `end` index the heap's f64s, and span one document. */
interface Walker {
  readonly slot: PhraseSlot;
  /** The others that share a term with it. */
  rivals: readonly Walker[];
  at: number;
  end: number;
}

/**
 * A phrase with slop, counted as Elasticsearch counts it. Each slot stands on one of its positions, which implies a
 * start for the phrase. The slot with the earliest start moves on until it has passed the next one; the tightest spread
 * of starts on the way is one occurrence if it is within the slop, and adds `1 / (1 + spread)`. Two slots that share
 * a term may not stand on the same position.
 */
export class SloppyPhrase {
  /** In the phrase's order. */
  readonly #walkers: readonly Walker[];
  #latestStart = 0;

  constructor(
    slots: readonly PhraseSlot[],
    private readonly slop: number,
  ) {
    const inOrder = slots.toSorted((a, b) => a.offset - b.offset);
    const walkers = (this.#walkers = inOrder.map((slot): Walker => ({ slot, rivals: [], at: 0, end: 0 })));
    for (const walker of walkers) {
      const { terms } = walker.slot;
      walker.rivals = walkers.filter(
        (other) => other !== walker && other.slot.terms.some((term) => terms.includes(term)),
      );
    }
  }

  /** Every document of `mask` has a term of every slot. Keeps those with the phrase, and writes their frequencies. */
  verify(window: number, mask: Address, frequencies: Address): number {
    const walkers = this.#walkers;
    for (const walker of walkers) {
      walker.slot.read(window, mask);
      walker.end = walker.slot.starts >> 3;
    }
    clearWindow(mask);
    const [first] = walkers;
    let count = 0;
    while (first.end < listEnd(first)) {
      const offset = Math.floor(f64[first.end] / STARTS_PER_DOC) | 0;
      const frequency = this.#enter(offset) ? this.#frequency() : 0;
      if (frequency === 0) continue;
      f32[(frequencies >> 2) + offset] = frequency;
      u8[mask + (offset >> 3)] |= 1 << (offset & 7);
      count++;
    }
    return count;
  }

  /** Puts each slot on its first free position in the next document, and tells whether there are enough. */
  #enter(offset: number): boolean {
    const nextDoc = (offset + 1) * STARTS_PER_DOC;
    this.#latestStart = 0;
    for (const walker of this.#walkers) {
      walker.at = walker.end;
      for (const end = listEnd(walker); walker.end < end && f64[walker.end] < nextDoc;) walker.end++;
      this.#latestStart = Math.max(this.#latestStart, f64[walker.at]);
    }
    for (const walker of this.#walkers) {
      while (collision(walker)) if (!this.#separate(walker)) return false;
    }
    return true;
  }

  #frequency(): number {
    let frequency = 0;
    for (let more = true; more;) {
      const walker = this.#earliest(undefined);
      const nextStart = f64[this.#earliest(walker).at];
      let spread = this.#latestStart - f64[walker.at];
      while ((more = this.#advance(walker) && this.#separate(walker)) && f64[walker.at] <= nextStart) {
        spread = Math.min(spread, this.#latestStart - f64[walker.at]);
      }
      if (spread <= this.slop) frequency = Math.fround(frequency + Math.fround(1 / (1 + spread)));
    }
    return frequency;
  }

  #earliest(except: Walker | undefined): Walker {
    let earliest: Walker | undefined;
    for (const walker of this.#walkers) {
      if (walker !== except && (!earliest || f64[walker.at] < f64[earliest.at])) earliest = walker;
    }
    return earliest!;
  }

  #advance(walker: Walker): boolean {
    if (++walker.at === walker.end) return false;
    this.#latestStart = Math.max(this.#latestStart, f64[walker.at]);
    return true;
  }

  /** Of two slots on one position, the later in the phrase moves on. Tells whether positions remained. */
  #separate(moved: Walker): boolean {
    for (let rival; (rival = collision(moved));) {
      if (rival.slot.offset >= moved.slot.offset) moved = rival;
      if (!this.#advance(moved)) return false;
    }
    return true;
  }
}

function listEnd({ slot }: Walker): number {
  return (slot.starts >> 3) + slot.count;
}

function collision({ rivals, at, slot }: Walker): Walker | undefined {
  for (const rival of rivals) if (f64[rival.at] + rival.slot.offset === f64[at] + slot.offset) return rival;
  return undefined;
}
