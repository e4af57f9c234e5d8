/**
 * Where each block of stored documents lies. It takes about 3 bytes a block, so it stays in the page cache.
 *
 *   sizes  = (docCount:varint length:varint)*                     per block
 *   groups = (firstDoc:i32 sizesOffset:u32 blockOffset:f64)*      per 32 blocks, and one more for the end
 */
import { ByteVector } from "../../kernels/byte-vector.js";
import { f64, i32, u32, u8, type Address } from "../../kernels/heap.js";
import type { BlockIndexContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import type { PagedWriter } from "./paged-writer.js";

const GROUP_BLOCKS = 32;
const GROUP_BYTES = 16;

export class BlockIndexWriter {
  readonly #sizes = ByteVector.scratch();
  readonly #groups = ByteVector.scratch();
  #blockCount = 0;
  #docCount = 0;

  /** Blocks lie one after another. */
  add(offset: number, length: number, docCount: number): void {
    if (this.#blockCount++ % GROUP_BLOCKS === 0) this.#startGroup(offset);
    this.#addSize(docCount);
    this.#addSize(length);
    this.#docCount += docCount;
  }

  finish(file: PagedWriter): BlockIndexContents {
    const sizesOffset = file.position;
    this.#startGroup(sizesOffset);
    file.drain(this.#sizes);
    return { blockCount: this.#blockCount, sizesOffset, groupsOffset: file.writeAligned(this.#groups.view()) };
  }

  #startGroup(offset: number): void {
    const group = this.#groups.append(GROUP_BYTES);
    i32[group >> 2] = this.#docCount;
    u32[(group >> 2) + 1] = this.#sizes.length;
    f64[(group >> 3) + 1] = offset;
  }

  #addSize(value: number): void {
    for (; value >= 0x80; value >>>= 7) u8[this.#sizes.append(1)] = value | 0x80;
    u8[this.#sizes.append(1)] = value;
  }
}

/** Stands at one block, once it has been moved. */
export class BlockCursor {
  firstDoc = 0;
  endDoc = 0;
  offset = 0;
  length = 0;
  #groupEndDoc = 0;
  /** In the file: the sizes of the group's later blocks. */
  #nextSizes = 0;
  #sizesEnd = 0;
  #at: Address = 0;

  constructor(
    private readonly file: PagedFile,
    private readonly contents: BlockIndexContents,
  ) {}

  /** Moves to the block that holds a document. Cheapest in ascending order. */
  seek(doc: number): this {
    if (doc < this.firstDoc || doc >= this.#groupEndDoc) this.#openGroup(this.#groupOf(doc));
    if (doc < this.endDoc) return this;
    const start = (this.#at = this.file.view(this.#nextSizes, this.#sizesEnd - this.#nextSizes));
    while (doc >= this.endDoc) {
      this.firstDoc = this.endDoc;
      this.endDoc += this.#readSize();
      this.offset += this.length;
      this.length = this.#readSize();
    }
    this.#nextSizes += this.#at - start;
    return this;
  }

  #groupOf(doc: number): number {
    const { file, contents } = this;
    if (!(doc >= 0 && doc < file.contents.docCount)) throw new Error(`[${file.path}] has no document ${doc}`);
    let low = 0;
    for (let high = Math.ceil(contents.blockCount / GROUP_BLOCKS) - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (file.int32(contents.groupsOffset + middle * GROUP_BYTES) > doc) high = middle - 1;
      else low = middle;
    }
    return low;
  }

  #openGroup(group: number): void {
    const { groupsOffset, sizesOffset } = this.contents;
    const entry = this.file.view(groupsOffset + group * GROUP_BYTES, 2 * GROUP_BYTES);
    const next = entry + GROUP_BYTES;
    this.firstDoc = this.endDoc = i32[entry >> 2];
    this.offset = f64[(entry >> 3) + 1];
    this.length = 0;
    this.#groupEndDoc = i32[next >> 2];
    this.#nextSizes = sizesOffset + u32[(entry >> 2) + 1];
    this.#sizesEnd = sizesOffset + u32[(next >> 2) + 1];
  }

  #readSize(): number {
    let value = 0;
    for (let shift = 0; ; shift += 7) {
      const byte = u8[this.#at++];
      value |= (byte & 0x7f) << shift;
      if (byte < 0x80) return value;
    }
  }
}
