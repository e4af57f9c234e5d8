import { ByteVector, VECTOR_BYTES } from "../../kernels/byte-vector.js";
import {
  allocate,
  f64,
  release,
  scratch,
  u32,
  u8,
  withScratch,
  zeroedScratch,
  type Address,
} from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import type { IndexedField } from "../../mapping/parsed-document.js";
import { COLUMN_ENTRY_BYTES, ColumnWriter, entryDoc } from "./column-writer.js";
import type { DictionaryContents, FieldContents } from "./contents.js";
import { DictionaryWriter } from "./dictionary-writer.js";
import { encodeLength } from "./length-norm.js";
import type { PagedWriter } from "./paged-writer.js";
import { OCCURRENCE_BYTES } from "./postings-writer.js";

// The layout of an inverter, as `assembly/inverter.ts` has it.
const INVERTER_VECTORS = 7;
const INVERTER_BYTES = (INVERTER_VECTORS + 1) * VECTOR_BYTES;
const [TERMS, LOG] = [1, 3];
const TERM_BYTES = 16;
const FETCH_BYTES = 128 * TERM_BYTES;

/** One field of the documents in a buffer. The buffer hands values to the kernels; this turns them into a segment's. */
export class FieldBuffer {
  readonly path: string;
  readonly storage: IndexedField["storage"];
  /** Column entries: a number's values, or a text's lengths in tokens. */
  readonly values = ByteVector.allocate();
  readonly inverter: Address = allocate(INVERTER_BYTES);
  wide = false;
  readonly #vectors: ByteVector[];

  constructor(field: IndexedField) {
    this.path = field.path;
    this.storage = field.storage;
    u8.fill(0, this.inverter, this.inverter + INVERTER_BYTES);
    this.#vectors = Array.from(
      { length: INVERTER_VECTORS },
      (_, i) => new ByteVector(this.inverter + i * VECTOR_BYTES),
    );
  }

  /** Appends the values by which an index sorts. */
  appendSortEntries(entries: ByteVector): void {
    if (this.storage === "keyword") this.#sortTerms();
    this.#appendEntries(entries);
  }

  /** `docMap` is 0 if documents keep their numbers. The buffer is left as it was. */
  write(file: PagedWriter, docCount: number, docMap: Address): FieldContents {
    return withScratch(() => {
      const terms = this.#sortTerms();
      const entries = ByteVector.scratch();
      this.#appendEntries(entries);
      if (docMap) {
        segmentKernels.columnRenumber(entries.data, entries.end, docMap);
        segmentKernels.sortEntries16(entries.data, entries.length / COLUMN_ENTRY_BYTES);
      }
      const norms = this.storage === "text" ? encodeLengths(entries, docCount) : 0;
      const writer = new ColumnWriter(file, docCount, this.storage === "keyword");
      writer.drain(entries, true);
      entries.clear();
      const column = writer.finish(this.wide);
      return {
        path: this.path,
        storage: this.storage,
        column,
        dictionary: this.#writeTerms(file, terms, norms, docMap),
      };
    });
  }

  release(): void {
    for (const vector of this.#vectors) vector.clear();
    release(this.inverter);
    this.values.release();
  }

  #sortTerms(): Address {
    const sorted = scratch(segmentKernels.inverterTermCount(this.inverter) * TERM_BYTES);
    segmentKernels.inverterSortTerms(this.inverter, sorted);
    return sorted;
  }

  #appendEntries(entries: ByteVector): void {
    if (this.storage === "keyword") segmentKernels.inverterOrdinals(this.inverter, entries.handle);
    else entries.appendCopy(this.values.data, this.values.length);
  }

  #writeTerms(file: PagedWriter, terms: Address, norms: Address, docMap: Address): DictionaryContents | undefined {
    let occurrences = scratch((this.#vectors[LOG].length / 4) * OCCURRENCE_BYTES);
    segmentKernels.inverterInvert(this.inverter, this.storage === "text", terms, docMap, occurrences);
    const writer = new DictionaryWriter(file, norms);
    for (let term = terms, last = terms + this.#vectors[TERMS].length; term < last; term += TERM_BYTES) {
      if ((term - terms) % FETCH_BYTES === 0)
        segmentKernels.inverterFetchTerms(term, Math.min(last, term + FETCH_BYTES));
      const count = u32[(term >> 2) + 1];
      if (docMap) segmentKernels.sortEntries8(occurrences, count);
      const end = occurrences + count * OCCURRENCE_BYTES;
      writer.addTerm(u32[(term >> 2) + 2], u32[term >> 2], occurrences, end);
      occurrences = end;
    }
    return writer.finish();
  }
}

/** Turns entries of lengths into entries of length bytes, and returns those bytes by document too. */
function encodeLengths(entries: ByteVector, docCount: number): Address {
  const norms = zeroedScratch(docCount);
  for (let entry = entries.data, end = entries.end; entry < end; entry += COLUMN_ENTRY_BYTES) {
    u8[norms + entryDoc(entry)] = f64[(entry >> 3) + 1] = encodeLength(f64[(entry >> 3) + 1]);
  }
  return norms;
}
