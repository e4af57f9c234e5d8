/** Rolls up one shard for a few seconds, on a node that has a copy of it. */
import { TrawlError } from "../../base/errors.js";
import { parseJson } from "../../base/json.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { sleep } from "../../cluster/waiting.js";
import { refreshCopies } from "../../coordinator/admin/shard-jobs.js";
import { sendToPrimary } from "../../coordinator/documents/write-shard.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { sourceFields } from "../../mapping/time-series.js";
import { hasQueuedRequests } from "../node-quiet.js";
import { aggregate, gaugesOf } from "./aggregate.js";
import type { RowKey, ShardProgress } from "./jobs.js";
import { buildPageTask, pageAggregation, type Page, type PagePlan } from "./page.js";
import { INTERVAL, isGauge } from "./target.js";

export interface Slice {
  readonly source: IndexMetadata;
  readonly target: IndexMetadata;
  readonly shard: number;
  readonly from: ShardProgress;
  /** Whether the job has ended, or has been cancelled. */
  isOver(): boolean;
}

export interface SliceResult {
  readonly progress: ShardProgress;
  /** How many slices the node could take at a time. */
  readonly capacity: number;
}

/** Progress is committed after each, so this much work is done again after a crash. */
const SLICE_MILLIS = 5000;
const MAX_SLICE_PAGES = 10;
const MAX_PAGE_ROWS = 2000;
/** Rows times the aggregations of each. */
const MAX_PAGE_CELLS = 20_000;
/** An answer as bytes, as objects and as a batch. */
const PAGE_COPIES = 4;
/** While clients wait, it rests this many times as long as it works. */
const REST_FACTOR = 4;
const MAX_REST_MILLIS = 10_000;
const WRITE_OPTIONS = { refresh: "false", waitForActiveShards: "1", timeoutMillis: 30_000 } as const;

const onShard = ({ shard }: Slice): string => `_shards:${shard}|_only_local`;

/** Counts the documents that have each field, so that pages ask only for what this shard needs. */
async function planPages(node: NodeServices, slice: Slice): Promise<PagePlan> {
  const { mapping } = slice.source;
  const fields = [...sourceFields(mapping)].filter(([, field]) => !field.time_series_dimension);
  const filters = [{ match_all: {} }, ...fields.map(([field]) => ({ exists: { field } }))];
  const answer = await aggregate(node, slice.source, { fields: { filters: { filters } } }, onShard(slice));
  const { buckets } = (parseJson(answer) as { fields: { buckets: { doc_count: number }[] } }).fields;
  const [total, ...counts] = buckets.map(({ doc_count }) => doc_count);
  const present = new Set(fields.filter((_, i) => counts[i] > 0).map(([path]) => path));
  return {
    mapping,
    interval: String(slice.target.settings[INTERVAL]),
    gauges: gaugesOf(mapping).filter(({ path }) => present.has(path)),
    sparse: fields
      .filter(([, field], i) => !isGauge(field) && counts[i] > 0 && counts[i] < total)
      .map(([path]) => path),
  };
}

async function rollPage(node: NodeServices, slice: Slice, plan: PagePlan, size: number, after?: RowKey): Promise<Page> {
  const answer = await aggregate(node, slice.source, pageAggregation(plan, size, after), onShard(slice));
  const reservation = node.memory.charge("write_buffers", PAGE_COPIES * answer.length, "rollup");
  try {
    const page = await node.workers.run((worker) => worker.call(buildPageTask, { plan, answer }));
    if (slice.isOver()) throw new TrawlError(503, "task_cancelled_exception", "the rollup has ended");
    if (page.rows === 0) return page;
    const { results } = await sendToPrimary(node, slice.target, slice.shard, page.batch, WRITE_OPTIONS);
    for (const error of results.errors?.values() ?? []) throw TrawlError.fromData(error);
    return page;
  } finally {
    reservation.release();
  }
}

function isTooLarge(error: TrawlError | undefined): boolean {
  if (!error) return false;
  return ["circuit_breaking_exception", "too_many_buckets_exception"].includes(error.type) || isTooLarge(error.cause);
}

export async function rollShard(node: NodeServices, slice: Slice): Promise<SliceResult> {
  const { clock, workers } = node;
  await refreshCopies.run(node.transport, { indexUuid: slice.source.uuid, shard: slice.shard }, {});
  const plan = await planPages(node, slice);
  const cellsPerRow = 1 + plan.gauges.length + 2 * plan.sparse.length;
  let size = Math.min(MAX_PAGE_ROWS, Math.ceil(MAX_PAGE_CELLS / cellsPerRow));
  let progress = slice.from;
  let wasBusy = false;
  const deadline = clock.elapsed() + SLICE_MILLIS;
  for (let pages = 0; !progress.isDone && (pages === 0 || (pages < MAX_SLICE_PAGES && clock.elapsed() < deadline));) {
    const startedAt = clock.elapsed();
    try {
      const { rows, last = progress.after } = await rollPage(node, slice, plan, size, progress.after);
      progress = { rows: progress.rows + rows, after: last, isDone: rows < size };
      pages++;
    } catch (error) {
      if (size === 1 || !isTooLarge(TrawlError.from(error))) throw error;
      size = Math.ceil(size / 4);
    }
    if (workers.queued === 0 && !hasQueuedRequests(node)) continue;
    wasBusy = true;
    await sleep(clock, Math.min(MAX_REST_MILLIS, REST_FACTOR * (clock.elapsed() - startedAt)));
  }
  // One worker is left to clients.
  return { progress, capacity: wasBusy ? 1 : Math.max(1, workers.workers.length - 1) };
}
