import { crc32 } from "node:zlib";
import type { ReadableFile } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";
import { KIB, MIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { f64, i32, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { Contents } from "./contents.js";
import { pageCache } from "./page-cache.js";
import { PAGE_BYTES, SEGMENT_MAGIC, SEGMENT_VERSION, TRAILER_BYTES } from "./paged-writer.js";

/** Where a range that crosses a page's edge is put together. */
const joined = ByteVector.allocate();

/** The checksums of ranges that were found intact, by a hash of file and offset. They spare checking whole pages again. */
const intactRanges = new Uint32Array(64 * KIB);
const sparePage = new Uint8Array(PAGE_BYTES);

/** Reads a segment file through the page cache. Whatever comes from the disk is checked, each time that it does. */
export class PagedFile {
  readonly contents: Contents;
  readonly #length: number;
  readonly #checksums: Uint32Array;
  readonly #tailChecksum: number;
  readonly #wasCached: Uint8Array;
  /** Per page, its address in the cache, or 0. */
  readonly #cached: Uint32Array;

  constructor(
    private readonly file: ReadableFile,
    readonly path: string,
  ) {
    this.#length = readTrailer(file, path);
    const tail = Buffer.from(new ArrayBuffer(file.size - this.#length));
    file.readAt(this.#length, tail);
    const trailer = tail.length - TRAILER_BYTES;
    this.#tailChecksum = tail.readUInt32LE(trailer + 8);
    if (crc32(tail.subarray(0, trailer + 8)) !== this.#tailChecksum) {
      throw corruption(path, "checksum mismatch in the table of contents");
    }
    const pageCount = Math.ceil(this.#length / PAGE_BYTES);
    this.#checksums = new Uint32Array(tail.buffer.slice(0, 4 * pageCount));
    this.#wasCached = new Uint8Array(pageCount);
    this.#cached = new Uint32Array(pageCount);
    this.contents = JSON.parse(tail.toString("utf8", 4 * pageCount, trailer)) as Contents;
  }

  /** Where the bytes can be read, but only until the next read of any segment. */
  view(offset: number, length: number): Address {
    const page = Math.floor(offset / PAGE_BYTES);
    const within = offset - page * PAGE_BYTES;
    if (within + length <= PAGE_BYTES) return this.#page(page) + within;
    if (joined.capacity > MIB) joined.clear();
    joined.length = 0;
    this.copy(offset, length, joined.append(length));
    return joined.data;
  }

  /** It may write up to 15 bytes past the end. */
  copy(offset: number, length: number, to: Address): void {
    let page = Math.floor(offset / PAGE_BYTES);
    for (let within = offset - page * PAGE_BYTES, done = 0; done < length; within = 0) {
      const part = Math.min(length - done, PAGE_BYTES - within);
      segmentKernels.bytesCopy(to + done, this.#page(page++) + within, part);
      done += part;
    }
  }

  /** Fills `target` without pushing anything out of the cache, once the pages concerned have been in it. */
  readOnce(offset: number, target: Uint8Array): void {
    const end = offset + target.length;
    let cached = true;
    for (let page = Math.floor(offset / PAGE_BYTES); page * PAGE_BYTES < end; page++) {
      if (!this.#wasCached[page]) this.#page(page);
      cached &&= this.#cached[page] !== 0;
    }
    if (!cached) return this.#readRange(offset, target);
    const address = this.view(offset, target.length);
    target.set(u8.subarray(address, address + target.length));
  }

  /** An entry of an aligned table. */
  int32(offset: number): number {
    return i32[this.view(offset, 4) >> 2];
  }

  float64(offset: number): number {
    return f64[this.view(offset, 8) >> 3];
  }

  close(): void {
    pageCache.forget(this.#cached);
    this.file.close();
  }

  #page(page: number): Address {
    const address = this.#cached[page];
    if (!address) return this.#load(page);
    pageCache.touch(address);
    return address;
  }

  #load(page: number): Address {
    const offset = page * PAGE_BYTES;
    if (!(offset < this.#length)) throw corruption(this.path, `a reference to the missing page ${page}`);
    const address = pageCache.claim(this.#cached, page);
    this.#readPage(page, u8.subarray(address));
    this.#wasCached[page] = 1;
    return (this.#cached[page] = address);
  }

  #readPage(page: number, room: Uint8Array): Uint8Array {
    const bytes = room.subarray(0, Math.min(PAGE_BYTES, this.#length - page * PAGE_BYTES));
    this.file.readAt(page * PAGE_BYTES, bytes);
    if (crc32(bytes) !== this.#checksums[page]) throw corruption(this.path, `checksum mismatch in page ${page}`);
    return bytes;
  }

  #readRange(offset: number, target: Uint8Array): void {
    const key = (this.#tailChecksum ^ offset) >>> 0;
    const slot = Math.imul(key, 0x9e3779b1) >>> 16;
    if (intactRanges[slot] !== 0) {
      this.file.readAt(offset, target);
      if (crc32(target, key) === intactRanges[slot]) return;
    }
    for (let done = 0; done < target.length;) {
      const within = (offset + done) % PAGE_BYTES;
      const page = this.#readPage((offset + done - within) / PAGE_BYTES, sparePage);
      const part = page.subarray(within, within + target.length - done);
      if (part.length === 0) throw corruption(this.path, "a reference past the last page");
      target.set(part, done);
      done += part.length;
    }
    intactRanges[slot] = crc32(target, key);
  }
}

/** Returns the length of the file's pages. */
function readTrailer(file: ReadableFile, path: string): number {
  const trailer = Buffer.alloc(TRAILER_BYTES);
  if (file.size >= TRAILER_BYTES) file.readAt(file.size - TRAILER_BYTES, trailer);
  if (trailer.toString("latin1", 16) !== SEGMENT_MAGIC) throw corruption(path, "no segment trailer");
  const version = trailer.readUInt32LE(12);
  if (version !== SEGMENT_VERSION) throw corruption(path, `unknown segment format version ${version}`);
  const length = trailer.readDoubleLE(0);
  if (!Number.isInteger(length) || length < 0 || length > file.size - TRAILER_BYTES) {
    throw corruption(path, "an impossible length in the trailer");
  }
  return length;
}
