import { MIB } from "../base/units.js";
import { ByteVector } from "./byte-vector.js";
import { currentScope, i32, scratch, u32, type Address } from "./heap.js";
import { kernelExports } from "./loader.js";

interface PhraseKernels {
  readonly phraseMatch: (phrase: Address, start: number, mask: Address, out: Address, roughly: boolean) => number;
  readonly phraseLeadPositions: (phrase: Address, doc: number) => number;
}

const { phraseMatch, phraseLeadPositions } = kernelExports as PhraseKernels;

const PHRASE_WORDS = 5;
const SLOT_WORDS = 6;
const MOST_SLOP = 2 ** 31 - 1;

/** Where kernels put the positions of one document. */
const starts = ByteVector.allocate();
const trimStarts = (): void => void (starts.capacity > MIB && starts.clear());

/** One place of a phrase. Any one of its terms may stand there, and slots with the same term have the same walker. */
export interface PhraseSlot {
  readonly position: number;
  readonly walkers: readonly Address[];
}

/** A phrase in one segment, as kernels read it. It lives in scratch memory. */
export class Phrase {
  readonly address: Address;

  /** `slots` come rarest first if there is no slop, and otherwise in the phrase's order. */
  constructor(slots: readonly PhraseSlot[], slop: number) {
    currentScope().defer(trimStarts);
    const uses = slop > 0 ? new Map<Address, number>() : undefined;
    let walkerCount = 0;
    for (const { walkers } of slots) {
      walkerCount += walkers.length;
      if (uses) for (const walker of walkers) uses.set(walker, (uses.get(walker) ?? 0) + 1);
    }
    this.address = scratch(4 * (PHRASE_WORDS + SLOT_WORDS * slots.length + walkerCount));
    const head = this.address >> 2;
    let slot = head + PHRASE_WORDS;
    let next = slot + SLOT_WORDS * slots.length;
    i32[head] = Math.min(slop, MOST_SLOP);
    i32[head + 1] = 4 * slot;
    i32[head + 2] = 4 * next;
    i32[head + 3] = starts.handle;
    i32[head + 4] = Number(slots.every(({ walkers }) => walkers.length === 1));
    for (const { position, walkers } of slots) {
      i32[slot] = position;
      i32[slot + 1] = 4 * next;
      for (const walker of walkers) i32[next++] = walker;
      i32[slot + 2] = 4 * next;
      i32[slot + 3] = Number(uses !== undefined && walkers.some((walker) => uses.get(walker)! > 1));
      slot += SLOT_WORDS;
    }
  }

  /** Narrows the mask of the window from `start` to the matches, and writes how often each has the phrase, as an f32. */
  match(start: number, mask: Address, frequencies: Address): number {
    return phraseMatch(this.address, start, mask, frequencies, false);
  }

  /** The same for a phrase with slop, but it reads no positions, and the frequencies may be too high. */
  matchRoughly(start: number, mask: Address, frequencies: Address): number {
    return phraseMatch(this.address, start, mask, frequencies, true);
  }

  /** Where the terms of the first slot, whose position is 0, stand in a document. Ascending. */
  leadPositions(doc: number): number[] {
    const count = phraseLeadPositions(this.address, doc);
    const first = starts.data >> 2;
    const positions: number[] = [];
    for (let i = 0; i < count; i++) positions.push(u32[first + 2 * i]);
    return positions;
  }
}
