/**
 * The segment file, version 2. Integers are little-endian.
 *
 *   file    = page* tail trailer          pages are 16 KiB, except the last
 *   tail    = pageCrc32:u32* contents     contents is JSON: see contents.ts
 *   trailer = pagesLength:f64 tailCrc32:u32 version:u32 "TRSG"
 *
 * The tail's checksum also covers `pagesLength`. Sections lie in the pages without regard to their edges.
 */
import { crc32 } from "node:zlib";
import type { Disk, WritableFile } from "../../base/disk.js";
import { KIB } from "../../base/units.js";
import type { ByteVector } from "../../kernels/byte-vector.js";
import { currentScope, scratch, u8, type Address } from "../../kernels/heap.js";
import type { Contents } from "./contents.js";

export const SEGMENT_VERSION = 2;
export const SEGMENT_MAGIC = "TRSG";
export const PAGE_BYTES = 16 * KIB;
export const TRAILER_BYTES = 20;
export const SEAL_BYTES = 4;

const BUFFER_BYTES = 16 * PAGE_BYTES;
const seal = Buffer.alloc(SEAL_BYTES);

/** Appends to a new segment file. It lives inside a `withScratch`, which closes the file. */
export class PagedWriter {
  readonly #file: WritableFile;
  readonly #buffer: Address = scratch(BUFFER_BYTES);
  readonly #checksums: number[] = [];
  #written = 0;
  #buffered = 0;

  constructor(disk: Pick<Disk, "create">, path: string) {
    this.#file = disk.create(path);
    currentScope().defer(() => this.#file.close());
  }

  get position(): number {
    return this.#written + this.#buffered;
  }

  write(bytes: Uint8Array): void {
    for (let rest = bytes; rest.length > 0;) {
      const length = Math.min(rest.length, BUFFER_BYTES - this.#buffered);
      u8.set(length === rest.length ? rest : rest.subarray(0, length), this.#buffer + this.#buffered);
      this.#buffered += length;
      if (this.#buffered === BUFFER_BYTES) this.#flush();
      if (length === rest.length) return;
      rest = rest.subarray(length);
    }
  }

  /** Writes bytes and then their own CRC-32, so that they can be read and checked alone. */
  writeSealed(bytes: Uint8Array): void {
    seal.writeUInt32LE(crc32(bytes));
    this.write(bytes);
    this.write(seal);
  }

  /** Writes a vector's bytes, and empties it. */
  drain(vector: ByteVector): void {
    this.write(vector.view());
    vector.length = 0;
  }

  /** Writes a table whose entries can be read in place, and returns its offset. */
  writeAligned(table: ArrayBufferView): number {
    this.write(new Uint8Array((16 - (this.position % 16)) % 16));
    const offset = this.position;
    this.write(new Uint8Array(table.buffer, table.byteOffset, table.byteLength));
    return offset;
  }

  /** Returns the file's size. */
  finish(contents: Contents): number {
    this.#flush();
    const checksums = new Uint8Array(Uint32Array.from(this.#checksums).buffer);
    const tail = Buffer.concat([checksums, Buffer.from(JSON.stringify(contents)), Buffer.alloc(TRAILER_BYTES)]);
    const trailer = tail.length - TRAILER_BYTES;
    tail.writeDoubleLE(this.#written, trailer);
    tail.writeUInt32LE(crc32(tail.subarray(0, trailer + 8)), trailer + 8);
    tail.writeUInt32LE(SEGMENT_VERSION, trailer + 12);
    tail.write(SEGMENT_MAGIC, trailer + 16);
    this.#file.writeAt(this.#written, tail);
    return this.#written + tail.length;
  }

  #flush(): void {
    const bytes = u8.subarray(this.#buffer, this.#buffer + this.#buffered);
    for (let at = 0; at < bytes.length; at += PAGE_BYTES)
      this.#checksums.push(crc32(bytes.subarray(at, at + PAGE_BYTES)));
    this.#file.writeAt(this.#written, bytes);
    this.#written += this.#buffered;
    this.#buffered = 0;
  }
}
