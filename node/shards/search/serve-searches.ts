import type { Action } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import type { Clock } from "../../base/clock.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import { withScratch } from "../../kernels/heap.js";
import { Deadline } from "../../search/deadline.js";
import { collectStatistics, sumStatistics } from "../../search/execution/statistics.js";
import { applyLookups, findLookups } from "../../search/request/lookups.js";
import { parseSearchRequest } from "../../search/request/search-request.js";
import { outlineSearch } from "../../search/request/search-source.js";
import type { ShardHit } from "../../search/sort.js";
import type { WorkerReaders } from "../worker-readers.js";
import { describePlan } from "./describe-plan.js";
import { fetchPhase } from "./fetch-phase.js";
import { findProspects } from "./prospects.js";
import { planSearch, queryPhase, type ShardWork } from "./query-phase.js";
import { reduceResults, summarize } from "./reduce-phase.js";
import type { FetchedHits, WholeSearch } from "./search-actions.js";
import * as tasks from "./search-tasks.js";
import type { Fetching, FinalReduction, ReduceTask, ShardTask } from "./search-tasks.js";
import { sealHits, sealResult, unsealHits, unsealResult } from "./shard-result.js";

/** A search worker's side of searching: the shards' phases, and the coordinator's reductions. */
export function serveSearches(
  channel: Channel,
  readers: Pick<WorkerReaders, "get">,
  clock: Clock,
  memory: MemoryLedger,
): void {
  let flags: Int32Array | undefined;

  const flagOf = ({ flag }: { flag: number }): Int32Array | undefined => flags?.subarray(flag, flag + 1);

  function prepare(task: ShardTask): ShardWork {
    const { source, now, statistics } = task.search;
    const cancelled = flagOf(task);
    const untimed = new Deadline(clock, Infinity, cancelled);
    untimed.check();
    const request = parseSearchRequest(source);
    const reader = readers.get(task.readerId);
    const fetchContext = { reader, now, deadline: untimed, statistics };
    if (request.timeoutMillis === Infinity) return { task, request, context: fetchContext, fetchContext };
    const deadline = new Deadline(clock, task.startedAt + request.timeoutMillis, cancelled);
    return { task, request, context: { reader, now, deadline, statistics }, fetchContext };
  }

  function onShard<Response>(
    action: Action<ShardTask, Response>,
    phase: (work: ShardWork, transfer: ArrayBuffer[]) => Response,
  ): void {
    channel.handle(action, (task, transfer) => withScratch(() => phase(prepare(task), transfer)));
  }

  channel.handle(tasks.shareCancellationFlags, (table) => void (flags = table));
  channel.handle(tasks.prospectsTask, (task) =>
    findProspects(task, readers, new Deadline(clock, Infinity, flagOf(task))),
  );
  onShard(tasks.wholeSearchTask, (work, transfer) => searchWhole(work, clock, transfer));
  onShard(tasks.queryTask, (work) => sealResult(queryPhase(work, false)));
  onShard(tasks.fetchTask, (work, transfer) => fetchHits(work, unsealHits(work.task.hits!), clock, transfer));
  // Statistics that stop short would skew every shard's scores, so the timeout does not apply to them.
  onShard(tasks.statisticsTask, (work) =>
    collectStatistics(work.fetchContext, planSearch({ ...work, context: work.fetchContext })),
  );
  onShard(tasks.explainTask, (work) => describePlan(planSearch(work)));

  channel.handle(tasks.outlineTask, outlineSearch);
  channel.handle(tasks.findLookupsTask, findLookups);
  channel.handle(tasks.applyLookupsTask, ({ source, documents }) => applyLookups(source, documents));
  channel.handle(tasks.checkRequestTask, (source) => void parseSearchRequest(source));
  channel.handle(tasks.sumStatisticsTask, (perShard) => sumStatistics(perShard));
  channel.handle(tasks.partialReduceTask, ({ source, results }) =>
    sealResult(reduceResults(parseSearchRequest(source), results.map(unsealResult))),
  );
  channel.handle(tasks.finalReduceTask, reduceFinally);
}

function fetchHits(
  work: ShardWork,
  hits: readonly ShardHit[],
  clock: Clock,
  transfer: ArrayBuffer[],
): Fetching<FetchedHits> {
  const startedAt = clock.elapsed();
  const response = fetchPhase(work, hits);
  move(response.json, transfer);
  const last = work.request.scrolling ? hits.at(-1) : undefined;
  return { response, last, fetchMillis: hits.length > 0 ? clock.elapsed() - startedAt : undefined };
}

function searchWhole(work: ShardWork, clock: Clock, transfer: ArrayBuffer[]): Fetching<WholeSearch> {
  const { request, task } = work;
  const result = reduceResults(request, [queryPhase(work, true)]);
  const summary = summarize(request, result, task.search.maxBuckets);
  const { response, last, fetchMillis } = fetchHits(work, result.hits.slice(request.from), clock, transfer);
  move(summary.aggregations, transfer);
  return { response: { ...summary, hits: response.json }, last, fetchMillis };
}

function reduceFinally({ source, results, maxBuckets }: ReduceTask, transfer: ArrayBuffer[]): FinalReduction {
  const request = parseSearchRequest(source);
  const result = reduceResults(request, results.map(unsealResult));
  const summary = summarize(request, result, maxBuckets);
  move(summary.aggregations, transfer);
  const order = Int32Array.from(result.positions.slice(request.from));
  const wanted = new Map<number, ShardHit[]>();
  result.hits.slice(request.from).forEach((hit, rank) => {
    if (!wanted.get(order[rank])?.push(hit)) wanted.set(order[rank], [hit]);
  });
  const hits = new Map(Array.from(wanted, ([position, own]) => [position, sealHits(own)]));
  const ranDry = result.shares.some(([position, offered]) => wanted.get(position)?.length === offered);
  return { summary, order, hits, ranDry };
}

/** `bytes` must have a buffer of their own. */
function move(bytes: Uint8Array | undefined, transfer: ArrayBuffer[]): void {
  if (bytes?.length) transfer.push(bytes.buffer as ArrayBuffer);
}
