import { derived } from "../../../engine/segment/derived-cache.js";
import { fillWindow } from "../../../kernels/bitsets.js";
import { i32 } from "../../../kernels/heap.js";
import { docsInWindow } from "../../execution/segment-scope.js";
import { WindowMatches } from "../../execution/window-filter.js";
import { inOneBucket, type Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import type { OrdinalKeys } from "../values/ordinal-keys.js";
import type { BucketTable } from "./bucket-table.js";

/** Counts the terms of a segment in which every document matches from its dictionary, without reading the column. */
export class WholeSegments {
  readonly #matches = new WindowMatches();
  /** How many of the open segment's windows, from its first, came whole and were held back. */
  #held = 0;

  /** The table's parent has one bucket. `count` takes the windows that must be read after all. */
  constructor(
    private readonly job: ShardJob,
    private readonly source: OrdinalKeys,
    private readonly table: BucketTable,
    private readonly count: (batch: Batch) => void,
  ) {}

  /** Tells whether it has taken over the batch. */
  holds({ docs }: Batch): boolean {
    if (!docs.whole || docs.window !== this.#held) return false;
    this.#held++;
    return true;
  }

  close(): void {
    const segment = this.job.segment(this.source.reader.segment);
    const held = this.#held;
    this.#held = 0;
    if (held === segment.windowCount) return this.#addFrequencies();
    this.job.whileTimeRemains(() => {
      for (let window = 0; window < held; window++) {
        const size = docsInWindow(segment, window);
        fillWindow(this.#matches.bitset, size);
        this.count(inOneBucket(this.#matches.reset(window, size, true), 0));
        this.job.context.deadline.check();
      }
    });
  }

  #addFrequencies(): void {
    const { source, table } = this;
    const segment = this.job.segment(source.reader.segment);
    const { path } = source.reader.values.type!;
    const dictionary = segment.terms(path)!;
    const frequencies = derived(`frequencies ${segment.path} ${path}`, 4 * dictionary.termCount, (address) => {
      const cursor = dictionary.cursor();
      while (cursor.next()) i32[(address >> 2) + cursor.ordinal] = cursor.docFrequency;
    });
    table.addAmounts(source.segmentKeys, frequencies, dictionary.termCount);
  }
}
