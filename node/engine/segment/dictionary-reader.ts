import { allocate, currentScope, f64, i32, u32, u8, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import { MAX_TERM_BYTES } from "../../mapping/parsed-document.js";
import type { DictionaryContents } from "./contents.js";
import { BLOCK_TERMS, INDEX_ENTRY_BYTES } from "./dictionary-writer.js";
import type { PagedFile } from "./paged-file.js";
import { openWalker, PostingsReader } from "./postings-reader.js";
import type { TermCursor, TermDictionary, TermEntry } from "./segment.js";

/** The term being sought. One byte past the longest term is enough to compare a longer one rightly. */
const TARGET_BYTES = MAX_TERM_BYTES + 1;
const TARGET = allocate(TARGET_BYTES);

const PREFIX_BYTES = 6;
const MOST_PREFIXES = 8192;

// The kernels' `Scan`, as f64s and as u32s.
const SCAN_BYTES = 56;
const [TOTAL_FREQUENCY, POSTINGS_OFFSET] = [0, 1];
const [POSTINGS_BYTES, DOC_FREQUENCY, TERM_LENGTH, TERM, IS_TEXT] = [6, 7, 8, 9, 10];

/** For look-ups without a cursor. */
const FINDING_SCAN = allocate(SCAN_BYTES);
u32[(FINDING_SCAN >> 2) + TERM] = allocate(MAX_TERM_BYTES);

export class DictionaryReader implements TermDictionary {
  readonly termCount: number;
  readonly totalFrequency: number;
  /** Of the keys that binary searches have met, by their place in the tree of such searches; -1 for the others. */
  #prefixes: Float64Array | undefined;

  constructor(
    readonly file: PagedFile,
    readonly contents: DictionaryContents,
    readonly isText: boolean,
    readonly docCount: number,
  ) {
    this.termCount = contents.termCount;
    this.totalFrequency = contents.totalFrequency;
  }

  cursor(): DictionaryCursor {
    return new DictionaryCursor(this);
  }

  find(term: Uint8Array): TermEntry | undefined {
    const length = setTarget(term);
    const block = this.findBlock(0, length);
    const scan = FINDING_SCAN >> 2;
    const entry = this.#indexEntry(block);
    u32[scan + IS_TEXT] = Number(this.isText);
    segmentKernels.dictionaryOpenBlock(FINDING_SCAN, this.file.view(f64[(entry >> 3) + 1], u32[(entry >> 2) + 1]));
    const left = Math.min(BLOCK_TERMS, this.termCount - block * BLOCK_TERMS);
    const steps = segmentKernels.dictionaryScanTo(FINDING_SCAN, left, TARGET, length);
    if (steps > left || segmentKernels.bytesCompare(u32[scan + TERM], u32[scan + TERM_LENGTH], TARGET, length) !== 0) {
      return undefined;
    }
    return entryOf(FINDING_SCAN, block * BLOCK_TERMS + steps - 1);
  }

  walker(entry: TermEntry): Address {
    return openWalker(this.file, this.isText, entry);
  }

  /** The last block whose key is not greater than the target; `from` is known to be such a block. */
  findBlock(from: number, targetLength: number): number {
    const blocks = Math.ceil(this.termCount / BLOCK_TERMS);
    // A seek forwards most often ends in the same block.
    if (from > 0 && from < blocks - 1 && this.#keyExceedsTarget(from + 1, targetLength)) return from;
    const prefixes = (this.#prefixes ??= new Float64Array(Math.min(2 * blocks, MOST_PREFIXES)).fill(-1));
    const target = prefixOf(TARGET, targetLength);
    let low = 0;
    for (let high = blocks - 1, step = 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      let prefix = target;
      if (step < prefixes.length) {
        prefix = prefixes[step];
        if (prefix < 0) prefix = prefixes[step] = this.#keyPrefix(middle);
      }
      const exceeds =
        prefix === target ? middle > from && this.#keyExceedsTarget(middle, targetLength) : prefix > target;
      if (exceeds) high = middle - 1;
      else low = middle;
      step = 2 * step + Number(exceeds);
    }
    return low;
  }

  copyBlock(block: number, to: Address): void {
    const entry = this.#indexEntry(block);
    this.file.copy(f64[(entry >> 3) + 1], u32[(entry >> 2) + 1], to);
  }

  #indexEntry(block: number): Address {
    return this.file.view(this.contents.indexOffset + block * INDEX_ENTRY_BYTES, INDEX_ENTRY_BYTES);
  }

  #keyExceedsTarget(block: number, targetLength: number): boolean {
    const key = this.#key(block);
    return segmentKernels.bytesCompare(key + 2, keyLength(key), TARGET, targetLength) > 0;
  }

  #keyPrefix(block: number): number {
    const key = this.#key(block);
    return prefixOf(key + 2, keyLength(key));
  }

  /** A block's key, with its length before it. */
  #key(block: number): Address {
    const { file, contents } = this;
    const offset = contents.keysOffset + file.int32(contents.indexOffset + block * INDEX_ENTRY_BYTES);
    return file.view(offset, 2 + keyLength(file.view(offset, 2)));
  }
}

/** Returns the target's length. */
function setTarget(term: Uint8Array): number {
  const length = Math.min(term.length, TARGET_BYTES);
  for (let i = 0; i < length; i++) u8[TARGET + i] = term[i];
  return length;
}

function entryOf(scan: Address, ordinal: number): TermEntry {
  return {
    ordinal,
    docFrequency: i32[(scan >> 2) + DOC_FREQUENCY],
    totalFrequency: f64[(scan >> 3) + TOTAL_FREQUENCY],
    postingsOffset: f64[(scan >> 3) + POSTINGS_OFFSET],
    postingsBytes: i32[(scan >> 2) + POSTINGS_BYTES],
  };
}

function keyLength(key: Address): number {
  return u8[key] | (u8[key + 1] << 8);
}

/** The first bytes as a number. Where two such numbers differ, they order as their texts do. */
function prefixOf(text: Address, length: number): number {
  let prefix = 0;
  for (let i = 0; i < PREFIX_BYTES; i++) prefix = 256 * prefix + (i < length ? u8[text + i] : 0);
  return prefix;
}

export class DictionaryCursor implements TermCursor {
  ordinal = -1;
  readonly termAddress: Address;
  readonly #scope = currentScope();
  readonly #scan: Address;
  readonly #block: Address;
  #sharedPostings: PostingsReader | undefined;

  constructor(private readonly dictionary: DictionaryReader) {
    this.#scan = this.#scope.take(SCAN_BYTES);
    this.#block = this.#scope.take(dictionary.contents.longestBlock);
    this.termAddress = this.#scope.take(dictionary.contents.longestTerm);
    u32[(this.#scan >> 2) + TERM] = this.termAddress;
    u32[(this.#scan >> 2) + IS_TEXT] = Number(dictionary.isText);
  }

  get exhausted(): boolean {
    return this.ordinal === this.dictionary.termCount;
  }

  get docFrequency(): number {
    return i32[(this.#scan >> 2) + DOC_FREQUENCY];
  }

  get termLength(): number {
    return i32[(this.#scan >> 2) + TERM_LENGTH];
  }

  next(): boolean {
    const ordinal = (this.ordinal = Math.min(this.ordinal + 1, this.dictionary.termCount));
    if (ordinal === this.dictionary.termCount) return false;
    if (ordinal % BLOCK_TERMS === 0) this.#open(ordinal / BLOCK_TERMS);
    segmentKernels.dictionaryStep(this.#scan, 1);
    return true;
  }

  seek(term: Uint8Array): boolean {
    const length = setTarget(term);
    const { termCount } = this.dictionary;
    const order = this.ordinal >= 0 && this.ordinal < termCount ? this.#compareWithTarget(length) : 1;
    if (order === 0) return true;

    const current = order < 0 ? Math.floor(this.ordinal / BLOCK_TERMS) : -1;
    const block = this.dictionary.findBlock(Math.max(current, 0), length);
    if (block !== current) {
      this.#open(block);
      this.ordinal = block * BLOCK_TERMS - 1;
    }
    const left = Math.min(termCount, (block + 1) * BLOCK_TERMS) - 1 - this.ordinal;
    const steps = segmentKernels.dictionaryScanTo(this.#scan, left, TARGET, length);
    this.ordinal += Math.min(steps, left);
    if (steps <= left) return this.#compareWithTarget(length) === 0;
    // The next block's key is greater than the target, and so is its first term.
    this.next();
    return false;
  }

  seekOrdinal(ordinal: number): void {
    const block = Math.floor(ordinal / BLOCK_TERMS);
    if (ordinal < this.ordinal || this.ordinal < block * BLOCK_TERMS) {
      this.#open(block);
      this.ordinal = block * BLOCK_TERMS - 1;
    }
    segmentKernels.dictionaryStep(this.#scan, ordinal - this.ordinal);
    this.ordinal = ordinal;
  }

  term(): Uint8Array {
    return u8.slice(this.termAddress, this.termAddress + this.termLength);
  }

  entry(): TermEntry {
    return entryOf(this.#scan, this.ordinal);
  }

  postings({ docFrequency, postingsOffset, postingsBytes }: TermEntry = this.entry()): PostingsReader {
    const { file, isText } = this.dictionary;
    return new PostingsReader(file, isText, currentScope()).reset(docFrequency, postingsOffset, postingsBytes);
  }

  /** The current term's postings, in a reader that the next call takes back. */
  borrowPostings(): PostingsReader {
    this.#sharedPostings ??= new PostingsReader(this.dictionary.file, this.dictionary.isText, this.#scope);
    return this.#sharedPostings.reset(this.docFrequency, this.#postingsOffset, this.#postingsBytes);
  }

  addDocsTo(bitset: Address): void {
    const postings = this.borrowPostings();
    for (let block = 0; block < postings.blockCount; block++) {
      segmentKernels.postingsSetBits(postings.docs, postings.load(block), bitset);
    }
  }

  get #postingsOffset(): number {
    return f64[(this.#scan >> 3) + POSTINGS_OFFSET];
  }

  get #postingsBytes(): number {
    return i32[(this.#scan >> 2) + POSTINGS_BYTES];
  }

  #open(block: number): void {
    this.dictionary.copyBlock(block, this.#block);
    segmentKernels.dictionaryOpenBlock(this.#scan, this.#block);
  }

  #compareWithTarget(length: number): number {
    return segmentKernels.bytesCompare(this.termAddress, this.termLength, TARGET, length);
  }
}
