/** The documents that significant terms are compared with: all of a shard's, or those that pass a filter. */
import { WINDOW_BYTES } from "../../../engine/segment/segment.js";
import { copyWindow } from "../../../kernels/bitsets.js";
import { u8, type Address } from "../../../kernels/heap.js";
import { windowFilter, type WindowFilter } from "../../execution/window-filter.js";
import { planQuery } from "../../query/plan-query.js";
import type { Query } from "../../query/query.js";
import type { Batch } from "../batch.js";
import type { ShardJob } from "../shard-job.js";
import { forEachPosting } from "../values/fielddata.js";
import { termBytes } from "../values/key-format.js";
import type { KeySource } from "../values/key-source.js";
import { collectAllDocs } from "./all-docs.js";
import { BatchFilter } from "./batch-filter.js";
import { BucketTable } from "./bucket-table.js";

export interface Background {
  readonly size: number;
  /** How many of the documents have the term with this key. */
  count(key: number): number;
}

export interface BackgroundScope {
  readonly filter: Query | undefined;
  readonly nestedPath: string | undefined;
}

/** Counts all terms in one pass over the column. */
export function columnBackground(job: ShardJob, scope: BackgroundScope, source: KeySource): Background {
  const table = new BucketTable(job, 1, source.size, false);
  const size = scan(job, scope, (segment) =>
    source.open(segment)
      ? (batch) => source.read(batch, (entries, keys, key) => table.add(table.assign(entries, keys, key)))
      : undefined,
  );
  return { size, count: (key) => table.count(table.bucketOf(0, key)) };
}

/** Looks each term up in a text field's dictionaries. Postings are read only where some documents do not count. */
export function textBackground(job: ShardJob, scope: BackgroundScope, source: KeySource, path: string): Background {
  const { segments } = job.context.reader;
  const bitsets = new Map<number, Address>();
  const size = scan(job, scope, (index) => {
    const { segment, deleted } = segments[index];
    if (!scope.filter && !deleted) return undefined;
    const bytes = segment.windowCount * WINDOW_BYTES;
    const bitset = job.take(bytes);
    u8.fill(0, bitset, bitset + bytes);
    bitsets.set(index, bitset);
    return ({ docs }) => copyWindow(bitset + docs.window * WINDOW_BYTES, docs.bitset);
  });
  const cursors = segments.map(({ segment }) => segment.terms(path)?.cursor());
  const counts = new Map<number, number>();
  const count = (key: number): number => {
    job.budget.hold(48);
    const term = termBytes(source.rank(key) as string);
    let found = 0;
    cursors.forEach((cursor, index) => {
      if (!cursor?.seek(term)) return;
      const bitset = bitsets.get(index);
      if (bitset === undefined) found += cursor.docFrequency;
      else forEachPosting(cursor, (doc) => (found += (u8[bitset + (doc >> 3)] >> (doc & 7)) & 1));
    });
    counts.set(key, found);
    return found;
  };
  return { size, count: (key) => counts.get(key) ?? count(key) };
}

/** Hands each segment's documents to what `open` gives for it, and returns how many there are in all. */
function scan(
  job: ShardJob,
  { filter, nestedPath }: BackgroundScope,
  open: (segment: number) => ((batch: Batch) => void) | undefined,
): number {
  const { context } = job;
  const selector = new BatchFilter(job);
  const all = new BucketTable(job, 1, 1, false);
  job.whileTimeRemains(() => {
    const plan = filter && planQuery(filter, context, nestedPath);
    let matcher: WindowFilter | undefined;
    let consume: ReturnType<typeof open>;
    collectAllDocs(job, nestedPath, {
      open(segment) {
        matcher = plan && windowFilter(context, plan, segment);
        consume = open(segment);
        return true;
      },
      collect(batch) {
        const kept = matcher
          ? selector.select(batch, job.openSegment, (window, bits) => matcher!.narrow(window, bits))
          : batch;
        if (!kept) return;
        all.add(all.assign(kept, 0, 0));
        consume?.(kept);
      },
      close: () => {},
    });
  });
  return all.count(0);
}
