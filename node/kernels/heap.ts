/**
 * This thread's wasm memory. It is reserved whole and never grows, so the views below stay valid for ever, and only
 * pages that were touched, and not trimmed since, cost anything.
 * Every allocation is aligned to 16 bytes and has 16 spare bytes after it.
 */
import { totalmem } from "node:os";
import { noteProgress } from "../base/progress.js";
import { KIB, MIB } from "../base/units.js";
import { Allocator, BLOCK_BYTES, paddedSize } from "./allocator.js";

/** A byte offset into the heap. Index `u32` with `address >> 2`, and `f64` with `address >> 3`. */
export type Address = number;

const WASM_PAGE_BYTES = 64 * KIB;
// Below 2 GiB every address is a small integer; the kernel refuses a reservation larger than the machine.
const PAGES = Math.floor(Math.min(2047 * MIB, totalmem() / 2) / WASM_PAGE_BYTES);
const KERNEL_STATICS_BYTES = MIB;
const SCRATCH_CHUNK_BYTES = MIB;

export const memory = new WebAssembly.Memory({ initial: PAGES, maximum: PAGES });
/** The heap as a Buffer, for its native string and copy methods. */
export const bytes = Buffer.from(memory.buffer);
export const u8 = new Uint8Array(memory.buffer);
export const u16 = new Uint16Array(memory.buffer);
export const i32 = new Int32Array(memory.buffer);
export const u32 = new Uint32Array(memory.buffer);
export const f32 = new Float32Array(memory.buffer);
export const f64 = new Float64Array(memory.buffer);

const allocator = new Allocator(KERNEL_STATICS_BYTES, u8.length);
let afterLargeRelease: (() => void) | undefined;

/** Uninitialised memory that lives until `release`. */
export function allocate(size: number): Address {
  noteProgress();
  return allocator.allocate(size);
}

export function release(address: Address): void {
  if (allocator.release(address) >= MIB) afterLargeRelease?.();
}

/** `listener` may `trim`, so that one long task does not keep all that it has outgrown. */
export function onLargeRelease(listener: () => void): void {
  afterLargeRelease = listener;
}

/** Gives the pages of `bytes` back to the system. */
export type Discard = (bytes: Uint8Array) => void;

/** Free memory that has been used, and so still costs pages. */
export function spareBytes(): number {
  return allocator.spareBytes;
}

export function trim(discard: Discard, keptBytes?: number): void {
  allocator.trim((start, end) => discard(u8.subarray(start, end)), keptBytes);
}

/** For allocated memory whose contents are no longer needed. */
export function discardWithin(address: Address, size: number, discard: Discard): void {
  const start = Math.ceil(address / BLOCK_BYTES) * BLOCK_BYTES;
  const end = Math.floor((address + size) / BLOCK_BYTES) * BLOCK_BYTES;
  if (start < end) discard(u8.subarray(start, end));
}

export function allocatedBytes(): number {
  return allocator.usedBytes;
}

/** Is told of a scope's memory before it is taken, and may refuse by throwing. */
export interface ScratchMeter {
  hold(bytes: number): void;
  free(bytes: number): void;
}

/** The lifetime of one `withScratch` call. */
export class Scope {
  readonly #cleanups: (() => void)[] = [];

  constructor(
    public next: Address,
    public end: Address,
    readonly meter: ScratchMeter | undefined,
  ) {}

  /** Uninitialised memory that lasts as long as this scope, even if an inner one is open. */
  take(size: number): Address {
    const padded = paddedSize(size);
    if (this !== innermost || padded > SCRATCH_CHUNK_BYTES / 2) return this.#own(size);
    if (this.next + padded > this.end) {
      this.next = this.#own(SCRATCH_CHUNK_BYTES);
      this.end = this.next + SCRATCH_CHUNK_BYTES;
    }
    this.next += padded;
    return this.next - padded;
  }

  /** Runs `cleanup` when the scope ends, however it ends. */
  defer(cleanup: () => void): void {
    this.#cleanups.push(cleanup);
  }

  close(): void {
    while (this.#cleanups.length > 0) this.#cleanups.pop()!();
  }

  #own(size: number): Address {
    this.meter?.hold(size);
    const address = allocate(size);
    this.defer(() => {
      release(address);
      this.meter?.free(size);
    });
    return address;
  }
}

const firstChunk = allocate(SCRATCH_CHUNK_BYTES);
let innermost: Scope | undefined;

/** Runs a synchronous job, then takes back all the scratch memory that it asked for. Inner calls share `meter`. */
export function withScratch<Result>(job: () => Result, meter = innermost?.meter): Result {
  const outer = innermost;
  const scope = new Scope(outer?.next ?? firstChunk, outer?.end ?? firstChunk + SCRATCH_CHUNK_BYTES, meter);
  innermost = scope;
  try {
    return job();
  } finally {
    innermost = outer;
    scope.close();
  }
}

export function currentScope(): Scope {
  if (!innermost) throw new Error("scratch memory was asked for outside withScratch");
  return innermost;
}

/** Uninitialised memory that lives until the innermost `withScratch` returns. It costs a few nanoseconds. */
export function scratch(size: number): Address {
  return currentScope().take(size);
}

export function zeroedScratch(size: number): Address {
  const address = scratch(size);
  u8.fill(0, address, address + size);
  return address;
}
