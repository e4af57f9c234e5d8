import type { ByteVector } from "../../kernels/byte-vector.js";
import { byteSources } from "../../kernels/callbacks.js";
import { allocate, i32, scratch, u32, type Address, type Scope } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import { WALKER_BYTES, walkerOpen } from "../../kernels/walker.js";
import type { PagedFile } from "./paged-file.js";
import { POSTINGS_BLOCK_DOCS, type PostingsCursor, type TermEntry } from "./segment.js";

const BLOCK_BYTES = 4 * POSTINGS_BLOCK_DOCS;
const SENTINEL_BYTES = 64;
const LOOSEST_IMPACTS = 0xff00_0000;
// The most that a block's documents and frequencies can take; its positions may be far longer.
const MAX_HEAD_BYTES = 3 + 10 * POSTINGS_BLOCK_DOCS;

/** The frequencies of every keyword. */
const ONES = allocate(BLOCK_BYTES);
i32.fill(1, ONES >> 2, (ONES + BLOCK_BYTES) >> 2);

const SKIP_BYTES = 12;

/** A term with a single block has no skip table, so one is made up. */
function readSkips(file: PagedFile, isText: boolean, blocks: number, offset: number, bytes: number, to: Address): void {
  if (blocks > 1) {
    const skipBytes = (isText ? SKIP_BYTES : 8) * blocks;
    return file.copy(offset + bytes - skipBytes, skipBytes, to);
  }
  u32[to >> 2] = file.contents.docCount - 1;
  u32[(to >> 2) + 1] = bytes;
  u32[(to >> 2) + 2] = LOOSEST_IMPACTS;
}

export function openWalker(file: PagedFile, isText: boolean, entry: TermEntry): Address {
  const { docFrequency, postingsOffset, postingsBytes } = entry;
  const blocks = Math.ceil(docFrequency / POSTINGS_BLOCK_DOCS);
  const walker = scratch(WALKER_BYTES + SKIP_BYTES * blocks);
  const skips = walker + WALKER_BYTES;
  readSkips(file, isText, blocks, postingsOffset, postingsBytes, skips);
  walkerOpen(walker, byteSources.lend(file), postingsOffset, postingsBytes, docFrequency, isText, skips);
  return walker;
}

export class PostingsReader implements PostingsCursor {
  docFrequency = 0;
  blockCount = 0;
  lastDocs: Address = 0;
  impacts: Address = 0;
  block = -1;
  readonly docs: Address;

  readonly #frequencies: Address;
  #skipCapacity = 1;
  #offset = 0;
  #bytes = 0;

  #count = 0;
  #blockOffset = 0;
  #blockBytes = 0;
  #positionsStart = 0;
  #positionBits = 0;

  constructor(
    private readonly file: PagedFile,
    private readonly isText: boolean,
    private readonly scope: Scope,
  ) {
    this.docs = this.scope.take(BLOCK_BYTES + SENTINEL_BYTES);
    this.#frequencies = isText ? this.scope.take(BLOCK_BYTES) : ONES;
    this.lastDocs = this.scope.take(SKIP_BYTES);
  }

  /** Moves to another term. */
  reset(docFrequency: number, offset: number, bytes: number): this {
    const blocks = Math.ceil(docFrequency / POSTINGS_BLOCK_DOCS);
    if (blocks > this.#skipCapacity) {
      this.#skipCapacity = Math.max(blocks, 2 * this.#skipCapacity);
      this.lastDocs = this.scope.take(SKIP_BYTES * this.#skipCapacity);
    }
    this.docFrequency = docFrequency;
    this.blockCount = blocks;
    this.impacts = this.lastDocs + 8 * blocks;
    this.block = -1;
    this.#offset = offset;
    this.#bytes = bytes;
    readSkips(this.file, this.isText, blocks, offset, bytes, this.lastDocs);
    return this;
  }

  load(block: number): number {
    if (block === this.block) return this.#count;
    const count = Math.min(POSTINGS_BLOCK_DOCS, this.docFrequency - block * POSTINGS_BLOCK_DOCS);
    const lastDocs = this.lastDocs >> 2;
    if (this.#bytes === 0) {
      i32[this.docs >> 2] = this.#offset;
      segmentKernels.postingsTerminate(this.docs, 1);
    } else {
      const ends = lastDocs + this.blockCount;
      const start = block === 0 ? 0 : u32[ends + block - 1];
      this.#blockOffset = this.#offset + start;
      this.#blockBytes = u32[ends + block] - start;
      const base = block === 0 ? -1 : i32[lastDocs + block - 1];
      const layout = segmentKernels.postingsDecode(
        this.#head(),
        count,
        +this.isText,
        base,
        this.docs,
        this.#frequencies,
      );
      this.#positionsStart = layout >> 5;
      this.#positionBits = layout & 31;
    }
    this.block = block;
    this.#count = count;
    return count;
  }

  frequencies(): Address {
    return this.#frequencies;
  }

  /** For merges: appends the loaded block's occurrences under their new document numbers. */
  appendOccurrences(out: ByteVector, docMap: Address, shift = -1): void {
    const frequencies = this.frequencies();
    const bits = this.#positionBits;
    const packed = bits === 0 ? 0 : this.#packedPositions();
    segmentKernels.postingsRemap(out.handle, this.docs, frequencies, this.#count, packed, bits, docMap, shift);
  }

  #head(): Address {
    return this.file.view(this.#blockOffset, Math.min(this.#blockBytes, MAX_HEAD_BYTES));
  }

  #packedPositions(): Address {
    return this.file.view(this.#blockOffset + this.#positionsStart, this.#blockBytes - this.#positionsStart);
  }
}
