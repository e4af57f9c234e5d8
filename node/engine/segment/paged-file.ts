import { crc32 } from "node:zlib";
import type { ReadableFile } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";
import { noteProgress } from "../../base/progress.js";
import { MIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { i32, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { Contents } from "./contents.js";
import { pageCache } from "./page-cache.js";
import { PAGE_BYTES, SEGMENT_MAGIC, SEGMENT_VERSION, TRAILER_BYTES } from "./paged-writer.js";

/** Where a range that crosses a page's edge is put together. */
const joined = ByteVector.allocate();

/** The CRC-32 of any bytes that end in their own. */
const SEALED_CRC = 0x2144df1c;

/** Reads a segment file through the page cache. Whatever comes from the disk is checked, each time that it does. */
export class PagedFile {
  readonly contents: Contents;
  readonly #length: number;
  readonly #checksums: Uint32Array;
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
    if (crc32(tail.subarray(0, trailer + 8)) !== tail.readUInt32LE(trailer + 8)) {
      throw corruption(path, "checksum mismatch in the table of contents");
    }
    const pageCount = Math.ceil(this.#length / PAGE_BYTES);
    this.#checksums = new Uint32Array(tail.buffer.slice(0, 4 * pageCount));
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

  /** A copy, in a buffer of its own. */
  read(offset: number, length: number): Buffer<ArrayBuffer> {
    const target = Buffer.from(new ArrayBuffer(length));
    for (let done = 0; done < length;) {
      const part = Math.min(length - done, PAGE_BYTES - ((offset + done) % PAGE_BYTES));
      const address = this.view(offset + done, part);
      target.set(u8.subarray(address, address + part), done);
      done += part;
    }
    return target;
  }

  /** Reads what `writeSealed` wrote, past the cache: it is checked without reading the pages around it. */
  readSealed(offset: number, length: number, to: Address): void {
    noteProgress();
    const target = u8.subarray(to, to + length);
    this.file.readAt(offset, target);
    if (crc32(target) !== SEALED_CRC) throw corruption(this.path, `checksum mismatch in the block at byte ${offset}`);
  }

  /** An entry of an aligned table. */
  int32(offset: number): number {
    return i32[this.view(offset, 4) >> 2];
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
    const bytes = u8.subarray(address, address + Math.min(PAGE_BYTES, this.#length - offset));
    this.file.readAt(offset, bytes);
    if (crc32(bytes) !== this.#checksums[page]) throw corruption(this.path, `checksum mismatch in page ${page}`);
    return (this.#cached[page] = address);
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
