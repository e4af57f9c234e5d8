/**
 * A field's terms, in blocks of 64 that lie in runs between the postings they point to, then an index of the blocks.
 *
 *   block = postingsOffset:varint term*
 *   term  = shared:u4 suffixLength:u4 moreShared:varint? moreSuffix:varint? suffix
 *           (location, [repeats:u1], several:u1):varint docFrequency:varint? [totalFrequency−docFrequency:varint?]
 *   index = (keyOffset:u32 blockLength:u32 blockOffset:f64)*
 *   keys  = (length:u16 bytes)*
 *
 * A length of 15 goes on in a varint. A suffix length of 14 stands for a suffix of digits or hex, which is packed (see
 * `assembly/alphabets.ts`) after a varint of the term's length and its alphabet; with 13, those are as in the last
 * packed term. Parts in brackets are only in text fields.
 * `location` is the length of the term's postings, which follow those of the term
 * before; for a keyword that is in one document, it is that document. A block's key is the shortest prefix of its first
 * term that is greater than the term before.
 */
import { KIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { bytes, f64, scratch, u32, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import { MAX_TERM_BYTES } from "../../mapping/parsed-document.js";
import type { DictionaryContents } from "./contents.js";
import type { PagedWriter } from "./paged-writer.js";
import { OCCURRENCE_BYTES, PostingsWriter } from "./postings-writer.js";

export const BLOCK_TERMS = 64;
export const INDEX_ENTRY_BYTES = 16;

const RUN_BYTES = 64 * KIB;

/** Writes one field's terms, ascending, with their postings. Nothing else may write to the file meanwhile. */
export class DictionaryWriter {
  termCount = 0;
  readonly #postings: PostingsWriter;
  readonly #run = ByteVector.scratch();
  readonly #index = ByteVector.scratch();
  readonly #keys = ByteVector.scratch();
  readonly #previous: Address = scratch(MAX_TERM_BYTES);
  #previousLength = 0;
  #postingsOffset: number;
  #termOccurrences = 0;
  #blockStart = 0;
  #runIndexStart = 0;
  #totalFrequency = 0;
  #longestTerm = 0;
  #longestBlock = 0;

  /** `norms` holds a text field's length bytes; it is 0 for a keyword. */
  constructor(
    private readonly file: PagedWriter,
    private readonly norms: Address,
  ) {
    this.#postings = new PostingsWriter(norms);
    this.#postingsOffset = file.position;
  }

  /** Takes what it can of the next term's first occurrences, so that a common term need not be in memory whole. */
  addSomeOccurrences(occurrences: ByteVector): void {
    const rest = this.#postings.addBlocks(occurrences.data, occurrences.end);
    this.#termOccurrences += (rest - occurrences.data) / OCCURRENCE_BYTES;
    occurrences.discardUpTo(rest);
    this.file.drain(this.#postings.out);
  }

  /** Adds a term with the rest of its occurrences. One that has none at all is left out, and the result is false. */
  addTerm(term: Address, length: number, occurrences: Address, end: Address): boolean {
    const frequency = this.#termOccurrences + (end - occurrences) / OCCURRENCE_BYTES;
    if (frequency === 0) return false;
    if (length > MAX_TERM_BYTES) throw new Error(`a term of ${length} bytes is too long for a segment`);
    const postings = this.#postings;
    postings.finishTerm(occurrences, end);
    const { docFrequency, bytes: postingsBytes } = postings;

    let shared = segmentKernels.dictionaryAdvance(this.#previous, this.#previousLength, term, length);
    if (this.termCount % BLOCK_TERMS === 0) {
      this.#startBlock(term, this.termCount === 0 ? 0 : shared + 1);
      shared = 0;
    }
    const extra = this.norms ? frequency - docFrequency : -1;
    const location = postingsBytes || postings.lastDoc;
    segmentKernels.dictionaryAppend(this.#run.handle, term, length, shared, docFrequency, extra, location);

    this.#previousLength = length;
    this.#postingsOffset += postingsBytes;
    this.#totalFrequency += this.norms ? frequency : docFrequency;
    this.#longestTerm = Math.max(this.#longestTerm, length);
    this.#termOccurrences = 0;
    postings.reset();
    if (postings.out.length >= RUN_BYTES) this.file.drain(postings.out);
    if (++this.termCount % BLOCK_TERMS === 0) this.#endBlock();
    return true;
  }

  finish(): DictionaryContents | undefined {
    if (this.termCount === 0) return undefined;
    if (this.termCount % BLOCK_TERMS !== 0) this.#endBlock();
    this.#writeRun();
    return {
      termCount: this.termCount,
      totalFrequency: this.#totalFrequency,
      longestTerm: this.#longestTerm,
      longestBlock: this.#longestBlock,
      indexOffset: this.file.writeAligned(this.#index.view()),
      keysOffset: this.file.writeAligned(this.#keys.view()),
    };
  }

  #startBlock(firstTerm: Address, keyLength: number): void {
    this.#blockStart = this.#run.length;
    const entry = this.#index.append(INDEX_ENTRY_BYTES);
    u32[entry >> 2] = this.#keys.length;
    f64[(entry >> 3) + 1] = this.#blockStart;
    bytes.writeUInt16LE(keyLength, this.#keys.append(2));
    this.#keys.appendCopy(firstTerm, keyLength);
    segmentKernels.dictionaryStartBlock(this.#run.handle, this.#postingsOffset);
  }

  #endBlock(): void {
    const length = this.#run.length - this.#blockStart;
    u32[((this.#index.end - INDEX_ENTRY_BYTES) >> 2) + 1] = length;
    this.#longestBlock = Math.max(this.#longestBlock, length);
    if (this.#run.length >= RUN_BYTES) this.#writeRun();
  }

  #writeRun(): void {
    this.file.drain(this.#postings.out);
    for (let entry = this.#index.data + this.#runIndexStart; entry < this.#index.end; entry += INDEX_ENTRY_BYTES) {
      f64[(entry >> 3) + 1] += this.file.position;
    }
    this.#runIndexStart = this.#index.length;
    this.file.drain(this.#run);
    this.#postingsOffset = this.file.position;
  }
}
