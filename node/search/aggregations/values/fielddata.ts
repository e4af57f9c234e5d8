import { checkpoint } from "../../../base/checkpoint.js";
import { derived } from "../../../engine/segment/derived-cache.js";
import type { Segment, TermCursor, TermDictionary } from "../../../engine/segment/segment.js";
import { bytes, i32, withScratch, type Address } from "../../../kernels/heap.js";
import type { ShardJob } from "../shard-job.js";
import type { DocumentValues } from "./value-source.js";

/** The terms of a text field with `fielddata: true`, from its postings turned inside out. */
export function fielddata(job: ShardJob, path: string): DocumentValues {
  const opened = new Map<number, { table: number; cursor: TermCursor } | undefined>();
  return ({ segment: index, doc }) => {
    if (!opened.has(index)) {
      const segment = job.segment(index);
      const terms = segment.terms(path);
      opened.set(index, terms && { table: uninverted(job, segment, path, terms) >> 2, cursor: terms.cursor() });
    }
    const state = opened.get(index);
    if (!state) return [];
    const { table, cursor } = state;
    const terms: string[] = [];
    for (let i = i32[table + doc]; i < i32[table + doc + 1]; i++) {
      cursor.seekOrdinal(i32[table + i]);
      terms.push(bytes.toString("latin1", cursor.termAddress, cursor.termAddress + cursor.termLength));
    }
    return terms;
  };
}

/** Calls `visit` with each document of the cursor's term. */
export function forEachPosting(cursor: TermCursor, visit: (doc: number) => void): void {
  withScratch(() => {
    const postings = cursor.postings();
    for (let block = 0; block < postings.blockCount; block++) {
      checkpoint();
      for (let i = 0, count = postings.load(block); i < count; i++) visit(i32[(postings.docs >> 2) + i]);
    }
  });
}

/** i32s: for each document and one more, the index at which its ordinals start; then the ordinals. */
function uninverted(job: ShardJob, segment: Segment, path: string, terms: TermDictionary): Address {
  const starts = segment.docCount + 2;
  const size = 4 * (starts + terms.totalFrequency);
  job.budget.hold(size);
  return derived(`fielddata ${segment.path} ${path}`, size, (address) => {
    const table = address >> 2;
    const each = (visit: (doc: number, ordinal: number) => void): void => {
      const cursor = terms.cursor();
      while (cursor.next()) forEachPosting(cursor, (doc) => visit(doc, cursor.ordinal));
    };
    i32.fill(0, table, table + starts);
    each((doc) => i32[table + doc + 2]++);
    i32[table] = i32[table + 1] = starts;
    for (let i = 2; i < starts; i++) i32[table + i] += i32[table + i - 1];
    each((doc, ordinal) => (i32[table + i32[table + doc + 1]++] = ordinal));
  });
}
