import { WINDOW_BYTES, type Segment } from "./segment/segment.js";

export function hasBit(bits: Uint8Array | undefined, doc: number): boolean {
  return bits !== undefined && (bits[doc >> 3] & (1 << (doc & 7))) !== 0;
}

function bitCount(byte: number): number {
  let count = 0;
  for (let rest = byte; rest !== 0; rest &= rest - 1) count++;
  return count;
}

/** One segment's deleted documents. The bitset is in shared memory, and is copied when it changes after being shared. */
export class Deletes {
  /** With nested documents. */
  docCount = 0;
  rootCount = 0;
  #bits: Uint8Array | undefined;
  #shared = false;

  constructor(private readonly segment: Segment) {}

  /** For a look, not to keep: it may still change. */
  get bits(): Uint8Array | undefined {
    return this.#bits;
  }

  /** Deletes a live root and its nested documents. */
  add(root: number): void {
    const bits = this.#writable();
    const first = this.segment.firstNested(root);
    for (let doc = first; doc <= root; doc++) bits[doc >> 3] |= 1 << (doc & 7);
    this.docCount += root - first + 1;
    this.rootCount++;
  }

  get sizeBytes(): number {
    return this.segment.windowCount * WINDOW_BYTES;
  }

  /** Counts them anew. Bits past the last document are dropped. */
  restore(bits: Uint8Array): void {
    const { docCount } = this.segment;
    const roots = this.segment.roots();
    const own = this.#writable();
    own.set(bits.subarray(0, (docCount + 7) >> 3));
    if (docCount & 7) own[docCount >> 3] &= (1 << (docCount & 7)) - 1;
    for (let i = 0; i < own.length; i++) {
      this.docCount += bitCount(own[i]);
      this.rootCount += bitCount(own[i] & (roots?.[i] ?? 0xff));
    }
  }

  /** The bitset as it is now. It will never change. */
  share(): Uint8Array | undefined {
    this.#shared = true;
    return this.#bits;
  }

  /** The roots that have been deleted since `share` returned `earlier`. */
  *rootsSince(earlier: Uint8Array | undefined): Generator<number> {
    const bits = this.#bits;
    if (!bits || bits === earlier) return;
    const roots = this.segment.roots();
    for (let i = 0; i < bits.length; i++) {
      for (let news = bits[i] & ~(earlier?.[i] ?? 0) & (roots?.[i] ?? 0xff); news !== 0; news &= news - 1) {
        yield 8 * i + 31 - Math.clz32(news & -news);
      }
    }
  }

  #writable(): Uint8Array {
    if (this.#bits && !this.#shared) return this.#bits;
    const copy = new Uint8Array(new SharedArrayBuffer(this.sizeBytes));
    if (this.#bits) copy.set(this.#bits);
    this.#shared = false;
    return (this.#bits = copy);
  }
}
