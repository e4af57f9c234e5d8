import { WINDOW_DOCS, WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { f32, f64, i32, u8, type Address } from "../../../kernels/heap.js";
import type { Numeric } from "../../../mapping/field-type.js";
import { ListedDocs, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import { ColumnReader, type ValuesConsumer } from "./column-reader.js";
import { documentValues } from "./document-values.js";
import type { DocumentValues, FieldValues } from "./value-source.js";
import type { BucketKey } from "./key-format.js";

const MAX_WAITING_BYTES = 2 ** 20;

/** Reads values that no column holds, such as a script's, by working them out for one document after another. */
export class ComputedReader extends ColumnReader {
  /** Inside a consumer: the entries' values. */
  readonly entries: BucketKey[] = [];
  readonly #valuesOf: DocumentValues;
  readonly #lists = this.job.perEntry(8);
  readonly #numbers = this.job.perEntry(8);

  constructor(job: ShardJob, values: FieldValues) {
    super(job, values);
    this.#valuesOf = documentValues(job, values);
  }

  override open(segment: number): boolean {
    this.segment = segment;
    return true;
  }

  override hasSeveral(): boolean {
    return true;
  }

  override shardRange(): { min: number; max: number; wide: boolean } {
    return { min: -Infinity, max: Infinity, wide: this.values.format.family === "integer" };
  }

  override read(batch: Batch, consume: ValuesConsumer): void {
    const { docs } = batch;
    const { entries } = this;
    const offsets = this.#lists >> 2;
    const buckets = offsets + WINDOW_DOCS;
    const flush = (): void => {
      this.job.context.deadline.check();
      const listed = new ListedDocs(docs.window, entries.length, offsets << 2, docs.scores);
      consume({ ...batch, docs: listed, buckets: batch.buckets && buckets << 2 }, 0);
      entries.length = 0;
    };
    const fromOffsets = docs.offsets() >> 2;
    let waitingBytes = 0;
    entries.length = 0;
    for (let entry = 0; entry < docs.count; entry++) {
      const offset = i32[fromOffsets + entry];
      for (const value of this.#at(docs.window, offset, docs.scores)) {
        i32[offsets + entries.length] = offset;
        if (batch.buckets !== 0) i32[buckets + entries.length] = i32[(batch.buckets >> 2) + entry];
        if (typeof value === "string") waitingBytes += value.length;
        if (entries.push(value) < WINDOW_DOCS && waitingBytes < MAX_WAITING_BYTES) continue;
        flush();
        waitingBytes = 0;
      }
    }
    if (entries.length > 0) flush();
  }

  override doubles(_: Address, count: number): Address {
    for (let i = 0; i < count; i++) f64[(this.#numbers >> 3) + i] = Number(this.entries[i]);
    return this.#numbers;
  }

  override exact(_: Address, entry: number): Numeric {
    return this.entries[entry] as Numeric;
  }

  /** Clears the bits of the documents whose values fail a test, and returns how many are left. */
  narrow(window: number, bitset: Address, scores: Address, test: (values: readonly BucketKey[]) => boolean): number {
    let left = 0;
    for (let offset = 0; offset < WINDOW_DOCS; offset++) {
      const [at, bit] = [bitset + (offset >> 3), 1 << (offset & 7)];
      if ((u8[at] & bit) === 0) continue;
      if (test(this.#at(window, offset, scores))) left++;
      else u8[at] &= ~bit;
    }
    return left;
  }

  #at(window: number, offset: number, scores: Address): readonly BucketKey[] {
    const score = scores === 0 ? 0 : f32[(scores >> 2) + offset];
    return this.#valuesOf({ segment: this.segment, doc: (window << WINDOW_SHIFT) + offset }, score);
  }
}
