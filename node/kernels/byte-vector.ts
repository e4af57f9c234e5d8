import { allocate, currentScope, release, u32, u8, type Address } from "./heap.js";
import { segmentKernels } from "./segment.js";

export const VECTOR_BYTES = 16;

/** Growable bytes in the heap, which kernels can append to as well. Appending may move `data`. */
export class ByteVector {
  /** `handle` is what kernels take: the address of the vector's data, length and capacity, all zero at first. */
  constructor(readonly handle: Address) {}

  /** One that lives until `release`. */
  static allocate(): ByteVector {
    const handle = allocate(VECTOR_BYTES);
    u8.fill(0, handle, handle + VECTOR_BYTES);
    return new ByteVector(handle);
  }

  /** One that lives until the innermost `withScratch` returns. */
  static scratch(): ByteVector {
    const vector = ByteVector.allocate();
    currentScope().defer(() => vector.release());
    return vector;
  }

  get data(): Address {
    return u32[this.handle >> 2];
  }

  get length(): number {
    return u32[(this.handle >> 2) + 1];
  }

  set length(shorter: number) {
    u32[(this.handle >> 2) + 1] = shorter;
  }

  get capacity(): number {
    return u32[(this.handle >> 2) + 2];
  }

  get end(): Address {
    return this.data + this.length;
  }

  /** Adds uninitialised bytes, and returns their address. */
  append(size: number): Address {
    return segmentKernels.vectorAppend(this.handle, size);
  }

  appendCopy(from: Address, size: number): void {
    segmentKernels.bytesCopy(this.append(size), from, size);
  }

  /** Removes everything before `address`. */
  discardUpTo(address: Address): void {
    u8.copyWithin(this.data, address, this.end);
    this.length -= address - this.data;
  }

  view(): Uint8Array {
    return u8.subarray(this.data, this.end);
  }

  /** Empties it and gives its memory back. */
  clear(): void {
    if (this.data) release(this.data);
    u8.fill(0, this.handle, this.handle + VECTOR_BYTES);
  }

  release(): void {
    this.clear();
    release(this.handle);
  }
}
