/**
 * A `flattened` field keeps all its keys in one keyword field, as terms of the form `key\0value`, so that any number of
 * keys costs a segment one field. A view shows one key's stretch of those terms as a keyword field of its own.
 */
import { i32, scratch, withScratch, type Address } from "../../kernels/heap.js";
import { KEY_SEPARATOR } from "../../mapping/parsed-document.js";
import { OrdinalColumn, type OrdinalSource } from "./ordinal-column.js";
import { WINDOW_DOCS } from "./segment.js";
import type { Column, PostingsCursor, TermCursor, TermDictionary, TermEntry } from "./segment.js";

export class KeyedView implements TermDictionary {
  readonly termCount: number;
  readonly prefix: Uint8Array;
  /** The ordinal of the key's first term among all. */
  readonly base: number;
  #column: Column | undefined;

  constructor(
    private readonly allTerms: TermDictionary,
    private readonly allValues: Column,
    key: string,
  ) {
    const prefix = (this.prefix = Buffer.from(key + KEY_SEPARATOR));
    const [base, end] = withScratch(() => {
      const cursor = allTerms.cursor();
      return [prefix, prefix.with(-1, prefix.at(-1)! + 1)].map((term) => {
        cursor.seek(term);
        return cursor.ordinal;
      });
    });
    this.base = base;
    this.termCount = end - base;
  }

  get docCount(): number {
    return this.column.docCount;
  }

  get totalFrequency(): number {
    return this.column.valueCount;
  }

  /** Its first use reads the values of every key. */
  get column(): Column {
    return (this.#column ??= new OrdinalColumn(this.allValues.mins.length, () => this.#source()));
  }

  cursor(): TermCursor {
    return new KeyedCursor(this, this.allTerms.cursor());
  }

  find(term: Uint8Array): TermEntry | undefined {
    const entry = this.allTerms.find(Buffer.concat([this.prefix, term]));
    return entry && { ...entry, ordinal: entry.ordinal - this.base };
  }

  walker(entry: TermEntry): Address {
    return this.allTerms.walker(entry);
  }

  #source(): OrdinalSource {
    const { allValues, base, termCount } = this;
    const cursor = allValues.cursor();
    const capacity = (this.#column ?? allValues).valueCounts.reduce((most, count) => Math.max(most, count), 0);
    const starts = scratch(4 * (WINDOW_DOCS + 1));
    const ordinals = scratch(4 * capacity + 16);
    return (window) => {
      const total = cursor.load(window);
      const [from, values] = total === 0 ? [0, 0] : [cursor.starts() >> 2, cursor.ordinals() >> 2];
      let count = 0;
      for (let doc = 0, at = 0; doc < WINDOW_DOCS; doc++) {
        i32[(starts >> 2) + doc] = count;
        for (const end = from ? i32[from + doc + 1] : Math.min(doc + 1, total); at < end; at++) {
          const ordinal = i32[values + at] - base;
          if (ordinal >= 0 && ordinal < termCount) i32[(ordinals >> 2) + count++] = ordinal;
        }
      }
      i32[(starts >> 2) + WINDOW_DOCS] = count;
      return { starts, ordinals, count, capacity };
    };
  }
}

class KeyedCursor implements TermCursor {
  ordinal = -1;

  constructor(
    private readonly view: KeyedView,
    private readonly inner: TermCursor,
  ) {}

  get exhausted(): boolean {
    return this.ordinal >= this.view.termCount;
  }

  get docFrequency(): number {
    return this.inner.docFrequency;
  }

  get termAddress(): number {
    return this.inner.termAddress + this.view.prefix.length;
  }

  get termLength(): number {
    return this.inner.termLength - this.view.prefix.length;
  }

  next(): boolean {
    if (this.ordinal < 0) this.seekOrdinal(0);
    else if (!this.exhausted && ++this.ordinal < this.view.termCount) this.inner.next();
    return !this.exhausted;
  }

  seek(term: Uint8Array): boolean {
    const found = this.inner.seek(Buffer.concat([this.view.prefix, term]));
    this.ordinal = this.inner.ordinal - this.view.base;
    return found;
  }

  seekOrdinal(ordinal: number): void {
    this.ordinal = ordinal;
    if (!this.exhausted) this.inner.seekOrdinal(this.view.base + ordinal);
  }

  term(): Uint8Array {
    return new Uint8Array(this.inner.term().subarray(this.view.prefix.length));
  }

  entry(): TermEntry {
    return { ...this.inner.entry(), ordinal: this.ordinal };
  }

  postings(entry?: TermEntry): PostingsCursor {
    return this.inner.postings(entry && { ...entry, ordinal: this.view.base + entry.ordinal });
  }

  addDocsTo(bitset: number): void {
    this.inner.addDocsTo(bitset);
  }
}
