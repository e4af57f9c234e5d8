import { ByteVector } from "../../kernels/byte-vector.js";
import { f64, i32, scratch, withScratch, type Address } from "../../kernels/heap.js";
import { COLUMN_ENTRY_BYTES, entryDoc } from "./column-writer.js";
import type { SortField } from "./segment-options.js";
import { SEQ_NO_FIELD } from "./segment.js";

/** Appends a field's values as column entries. A keyword's are numbers that order as its terms do. */
export type EntrySource = (field: string, entries: ByteVector) => void;

/** Per document, negated if descending. A missing value is NaN. */
interface Key {
  readonly values: Float64Array;
  readonly residuals: Int16Array;
  readonly missingOrder: number;
}

const BY_SEQ_NO: SortField = { field: SEQ_NO_FIELD, descending: false, mode: "min", missing: "last" };

/** Each document's number after sorting, as i32s in scratch memory. Nested documents move with their root. */
export function sortedDocMap(docCount: number, sort: readonly SortField[], source: EntrySource): Address {
  const keys = [...sort, BY_SEQ_NO].map((field) => withScratch(() => readKey(docCount, field, source)));
  const isRoot = (doc: number): boolean => !Number.isNaN(keys[sort.length].values[doc]);
  const roots = new Int32Array(docCount).map((_, doc) => doc).filter(isRoot);
  roots.sort((a, b) => compare(keys, a, b));

  const docMap = scratch(4 * docCount);
  let next = 0;
  for (const root of roots) {
    let first = root;
    while (first > 0 && !isRoot(first - 1)) first--;
    for (let doc = first; doc <= root; doc++) i32[(docMap >> 2) + doc] = next++;
  }
  return docMap;
}

function readKey(docCount: number, { field, descending, mode, missing }: SortField, source: EntrySource): Key {
  const entries = ByteVector.scratch();
  source(field, entries);
  const values = new Float64Array(docCount).fill(NaN);
  const residuals = new Int16Array(docCount);
  const sign = descending ? -1 : 1;
  const preferred = mode === "min" ? -sign : sign;
  for (let entry = entries.data, end = entries.end; entry < end; entry += COLUMN_ENTRY_BYTES) {
    const doc = entryDoc(entry);
    const value = sign * f64[(entry >> 3) + 1];
    const residual = sign * i32[entry >> 2];
    if (Number.isNaN(values[doc]) || Math.sign(value - values[doc] || residual - residuals[doc]) === preferred) {
      values[doc] = value;
      residuals[doc] = residual;
    }
  }
  return { values, residuals, missingOrder: missing === "first" ? -1 : 1 };
}

function compare(keys: readonly Key[], a: number, b: number): number {
  for (const { values, residuals, missingOrder } of keys) {
    const missing = Number(Number.isNaN(values[a])) - Number(Number.isNaN(values[b]));
    const order = missing * missingOrder || values[a] - values[b] || residuals[a] - residuals[b];
    if (order !== 0) return order;
  }
  return a - b;
}
