import { checkpoint } from "../../base/checkpoint.js";
import { f64, i32, scratch, u8, withScratch, type Address } from "../../kernels/heap.js";
import type { Numeric } from "../../mapping/field-type.js";
import { WINDOW_BYTES, WINDOW_DOCS, type Column, type ColumnCursor } from "./segment.js";

/** A window's values as a `ColumnCursor` lays them out. No window has more than `capacity`. */
interface WindowOrdinals {
  readonly starts: Address;
  readonly ordinals: Address;
  readonly count: number;
  readonly capacity: number;
}

/** Its result is valid until the next call. */
export type OrdinalSource = (window: number) => WindowOrdinals;

/** A column of ordinals that is worked out when it is read, rather than stored. */
export class OrdinalColumn implements Column {
  readonly wide = false;
  readonly min: number;
  readonly max: number;
  readonly docCount: number;
  readonly valueCount: number;
  readonly mins: Float64Array;
  readonly maxes: Float64Array;
  readonly sums: Float64Array;
  readonly docCounts: Uint32Array;
  readonly valueCounts: Uint32Array;

  /** `open` takes its buffers from scratch memory. */
  constructor(
    windowCount: number,
    private readonly open: () => OrdinalSource,
  ) {
    this.mins = new Float64Array(windowCount).fill(Infinity);
    this.maxes = new Float64Array(windowCount).fill(-Infinity);
    this.sums = new Float64Array(windowCount);
    this.docCounts = new Uint32Array(windowCount);
    this.valueCounts = new Uint32Array(windowCount);
    withScratch(() => {
      const read = open();
      for (let window = 0; window < windowCount; window++) this.#summarize(window, read(window));
    });
    this.min = this.mins.reduce((a, b) => Math.min(a, b), Infinity);
    this.max = this.maxes.reduce((a, b) => Math.max(a, b), -Infinity);
    this.docCount = this.docCounts.reduce((a, b) => a + b, 0);
    this.valueCount = this.valueCounts.reduce((a, b) => a + b, 0);
  }

  cursor(): ColumnCursor {
    return new OrdinalCursor(this.open());
  }

  #summarize(window: number, { starts, ordinals, count }: WindowOrdinals): void {
    checkpoint();
    this.valueCounts[window] = count;
    for (let at = starts >> 2, end = at + WINDOW_DOCS; at < end; at++)
      if (i32[at + 1] > i32[at]) this.docCounts[window]++;
    for (const ordinal of i32.subarray(ordinals >> 2, (ordinals >> 2) + count)) {
      this.mins[window] = Math.min(this.mins[window], ordinal);
      this.maxes[window] = Math.max(this.maxes[window], ordinal);
      this.sums[window] += ordinal;
    }
  }
}

class OrdinalCursor implements ColumnCursor {
  #window = 0;
  #loaded: WindowOrdinals;
  readonly #doubles: Address;
  #hasDoubles = false;

  constructor(private readonly read: OrdinalSource) {
    this.#loaded = read(0);
    this.#doubles = scratch(8 * this.#loaded.capacity + 16);
  }

  load(window: number): number {
    if (window !== this.#window) [this.#window, this.#loaded, this.#hasDoubles] = [window, this.read(window), false];
    return this.#loaded.count;
  }

  starts(): Address {
    return this.#loaded.starts;
  }

  ordinals(): Address {
    return this.#loaded.ordinals;
  }

  doubles(): Address {
    const { ordinals, count } = this.#loaded;
    if (!this.#hasDoubles) f64.set(i32.subarray(ordinals >> 2, (ordinals >> 2) + count), this.#doubles >> 3);
    this.#hasDoubles = true;
    return this.#doubles;
  }

  doublesAt(): Address {
    return this.doubles();
  }

  ordinalsAt(): Address {
    return this.ordinals();
  }

  exact(index: number): number {
    return i32[(this.#loaded.ordinals >> 2) + index];
  }

  matchRange(window: number, min: Numeric, max: Numeric, bitset: Address): void {
    this.load(window);
    u8.fill(0, bitset, bitset + WINDOW_BYTES);
    for (let doc = 0, at = 0, starts = this.starts() >> 2; doc < WINDOW_DOCS; doc++) {
      for (; at < i32[starts + doc + 1]; at++) {
        if (this.exact(at) >= min && this.exact(at) <= max) u8[bitset + (doc >> 3)] |= 1 << (doc & 7);
      }
    }
  }
}
