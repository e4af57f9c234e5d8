import { checkpoint } from "../../../base/checkpoint.js";
import { WINDOW_BYTES, WINDOW_SHIFT, type Segment } from "../../../engine/segment/segment.js";
import { andWindow, countWindows, nextSetBit, orWindows } from "../../../kernels/bitsets.js";
import { u8, zeroedScratch, type Address } from "../../../kernels/heap.js";
import { Effort, Matcher, NO_MORE_WINDOWS } from "./matcher.js";

/** Matches the documents of a bitset of the whole segment. */
export class BitsetMatcher extends Matcher {
  constructor(
    private readonly segment: Segment,
    private readonly bitset: Address,
    cost: number,
  ) {
    super(cost, Effort.BITSET);
  }

  protected findWindow(from: number): number {
    return nextWindowOf(this.segment, this.bitset, from);
  }

  match(window: number, mask: Address): number {
    return andWindow(mask, this.bitset + window * WINDOW_BYTES);
  }

  override markIn(bitset: Address): void {
    orWindows(bitset, this.bitset, this.segment.windowCount);
  }

  override countAll(): number {
    return countWindows(this.bitset, this.segment.windowCount);
  }
}

export function nextWindowOf(segment: Segment, bitset: Address, from: number): number {
  if (from >= segment.windowCount) return NO_MORE_WINDOWS;
  const doc = nextSetBit(bitset, from << WINDOW_SHIFT, segment.docCount);
  return doc < segment.docCount ? doc >> WINDOW_SHIFT : NO_MORE_WINDOWS;
}

export function emptyBitset(segment: Segment): Address {
  return zeroedScratch(segment.windowCount * WINDOW_BYTES);
}

export function idsMatcher(segment: Segment, ids: readonly string[]): Matcher | undefined {
  const docs = ids.flatMap((id) => {
    checkpoint();
    return segment.findId(id);
  });
  if (docs.length === 0) return undefined;
  const bitset = emptyBitset(segment);
  for (const doc of docs) u8[bitset + (doc >> 3)] |= 1 << (doc & 7);
  return new BitsetMatcher(segment, bitset, docs.length);
}
