/** What a way of compressing stored documents offers. `compression.ts` lists the ways. */
import type { Address } from "../../kernels/heap.js";

/** Whole records, one after another. */
export interface Stretch {
  readonly records: Address;
  readonly length: number;
}

/** It may live in scratch memory, and each block that it returns is valid until the next. */
export type Compress = (records: Address, length: number) => Uint8Array;

export interface StoredBlock {
  readonly offset: number;
  /** Without its checksum. */
  readonly length: number;
  /** Valid until the next block is read, or the innermost `withScratch` returns. */
  read(): Address;
}

/** The record stays valid. */
export type ReadRecord = (block: StoredBlock, nth: number) => Buffer;

/** A dictionary in a segment, which is read only if it is needed. */
export interface StoredDictionary {
  /** A hash of its contents. */
  readonly id: string;
  readonly sizeBytes: number;
  /** From its start. */
  read(length: number): Buffer;
}

export interface Method {
  /** A block ends with the first record that takes it to either of these. */
  readonly blockBytes: number;
  readonly blockDocs: number;
  compressor(dictionary: Buffer): Compress;
  reader(dictionary: StoredDictionary): ReadRecord;
}
