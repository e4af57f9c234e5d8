import type { Address } from "./heap.js";
import { kernelExports } from "./loader.js";

/** Those named for a window work on one window's bitset: 4096 bits. */
interface BitsetKernels {
  /** Sets the first `docs` bits and clears the rest. */
  readonly fillWindow: (bitset: Address, docs: number) => void;
  readonly clearWindow: (bitset: Address) => void;
  readonly clearWindowFrom: (bitset: Address, offset: number) => void;
  readonly copyWindow: (target: Address, source: Address) => void;
  readonly countWindow: (bitset: Address) => number;
  /** These two return how many bits are left in `target`. */
  readonly andWindow: (target: Address, other: Address) => number;
  readonly andNotWindow: (target: Address, other: Address) => number;
  readonly orWindow: (target: Address, other: Address) => void;
  /** The same for bitsets of several windows. */
  readonly countWindows: (bitset: Address, windows: number) => number;
  readonly andWindows: (target: Address, other: Address, windows: number) => void;
  readonly orWindows: (target: Address, other: Address, windows: number) => void;
  /** Lists the set bits as ascending i32s, and returns how many there are. It may write four more. */
  readonly windowOffsets: (bitset: Address, offsets: Address) => number;
  /** The first set bit in `from..end`, or `end`. The bitset may have any length. */
  readonly nextSetBit: (bitset: Address, from: number, end: number) => number;
  /** The last set bit up to and including `from`, or -1. */
  readonly previousSetBit: (bitset: Address, from: number) => number;
  /** Adds one to the u16 of each set bit. */
  readonly tallyWindow: (bitset: Address, tallies: Address) => void;
  /** Clears the bits whose tally is below `least`, and returns how many are left. */
  readonly keepTallied: (bitset: Address, tallies: Address, least: number) => number;
}

export const {
  fillWindow,
  clearWindow,
  clearWindowFrom,
  copyWindow,
  countWindow,
  andWindow,
  andNotWindow,
  orWindow,
  countWindows,
  andWindows,
  orWindows,
  windowOffsets,
  nextSetBit,
  previousSetBit,
  tallyWindow,
  keepTallied,
} = kernelExports as BitsetKernels;
