import type { Action } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import type { Clock } from "../../base/clock.js";
import { KIB } from "../../base/units.js";
import { stringifyJson } from "../../base/json.js";
import type { Deadline } from "../../search/deadline.js";
import { describePlan } from "../../search/describe-plan.js";
import { collectStatistics, sumStatistics } from "../../search/execution/statistics.js";
import { currentBudget } from "../../search/query-budget.js";
import { anyOf } from "../../search/query/combine-plans.js";
import { planQuery } from "../../search/query/plan-query.js";
import { applyLookups, findLookups } from "../../search/request/lookups.js";
import { parseSearchRequest } from "../../search/request/search-request.js";
import { outlineSearch, type SearchSource } from "../../search/request/search-source.js";
import { termVectors } from "../../search/similar/term-vectors.js";
import type { ShardHit } from "../../search/sort.js";
import { withRuntimeFields } from "../../search/scripts/runtime-reader.js";
import type { WorkerReaders } from "../worker-readers.js";
import { fetchPhase, isCheapToFetch } from "./fetch-phase.js";
import { findProspects } from "./prospects.js";
import { planSearch, queryPhase, readerFor, type ShardWork } from "./query-phase.js";
import { reduceResults, reduceSealed, summarize } from "./reduce-phase.js";
import type { FetchedHits, Sealed, WholeSearch } from "./search-actions.js";
import * as tasks from "./search-tasks.js";
import type { Fetching, FinalReduction, ReduceTask, ShardTask, SourceTask } from "./search-tasks.js";
import { sealHits, sealResult, unsealHits } from "./shard-result.js";
import type { TaskGuard } from "./task-guard.js";

/** What a request takes for each character of its body, once it is parsed and planned. */
const PARSED_PER_CHARACTER = 16;

type Readers = Pick<WorkerReaders, "get">;

/** A search worker's side of searching: the shards' phases, and the coordinator's reductions. */
export function serveSearches(channel: Channel, readers: Readers, clock: Clock, guard: TaskGuard): void {
  serveShardPhases(channel, readers, clock, guard);
  serveCoordinator(channel, guard);
}

function serveShardPhases(channel: Channel, readers: Readers, clock: Clock, guard: TaskGuard): void {
  function onShard<Response>(
    action: Action<ShardTask, Response>,
    phase: (work: ShardWork, transfer: ArrayBuffer[]) => Response,
  ): void {
    channel.handle(action, (task, transfer) =>
      guarded(guard, task.flag, task.search.source, (untimed) =>
        phase(prepare(readers, guard, task, untimed), transfer),
      ),
    );
  }

  channel.handle(tasks.prospectsTask, (task) =>
    guarded(guard, task.flag, task.search.source, (untimed) => findProspects(task, readers, untimed)),
  );
  onShard(tasks.wholeSearchTask, (work, transfer) => searchWhole(work, clock, transfer));
  onShard(tasks.queryTask, (work, transfer) => {
    const result = queryPhase(work, false);
    const early = isCheapToFetch(work, result.hits) ? fetchHits(work, result.hits, clock, transfer) : undefined;
    return { result: moved(sealResult(result), transfer), early };
  });
  onShard(tasks.fetchTask, (work, transfer) => fetchHits(work, unsealHits(work.task.hits!), clock, transfer));
  // Statistics that stop short would skew every shard's scores, so the timeout does not apply to them.
  onShard(tasks.statisticsTask, (work) => {
    const context = work.fetchContext;
    const plans = [
      planSearch({ ...work, context }),
      ...work.request.rescorers.map(({ query }) => planQuery(query, context)),
    ];
    return collectStatistics(context, anyOf(plans));
  });
  onShard(tasks.termVectorsTask, ({ context, task }) => stringifyJson(termVectors(context, task.search.termVectors!)));
  onShard(tasks.explainTask, (work) => describePlan(planSearch(work)));
}

function serveCoordinator(channel: Channel, guard: TaskGuard): void {
  function onSource<Task extends SourceTask, Response>(
    action: Action<Task, Response>,
    job: (task: Task, transfer: ArrayBuffer[]) => Response,
  ): void {
    channel.handle(action, (task, transfer) => guarded(guard, task.flag, task.source, () => job(task, transfer)));
  }

  onSource(tasks.outlineTask, ({ source }) => outlineSearch(source));
  onSource(tasks.findLookupsTask, ({ source }) => findLookups(source));
  onSource(tasks.applyLookupsTask, ({ source, documents }) => {
    for (const document of documents) currentBudget().hold(PARSED_PER_CHARACTER * (document?.length ?? 0));
    return applyLookups(source, documents);
  });
  onSource(tasks.checkRequestTask, ({ source }) => void parseSearchRequest(source));
  channel.handle(tasks.sumStatisticsTask, (perShard) => sumStatistics(perShard));
  onSource(tasks.partialReduceTask, ({ source, results }, transfer) =>
    moved(sealResult(reduceSealed(parseSearchRequest(source), results)), transfer),
  );
  onSource(tasks.finalReduceTask, reduceFinally);
}

function guarded<Result>(
  guard: TaskGuard,
  flag: number,
  source: SearchSource,
  job: (untimed: Deadline) => Result,
): Result {
  return guard.run(flag, (untimed) => {
    currentBudget().hold(PARSED_PER_CHARACTER * source.body.length);
    return job(untimed);
  });
}

function prepare(readers: Readers, guard: TaskGuard, task: ShardTask, untimed: Deadline): ShardWork {
  const { source, now, statistics, refusesExpensive } = task.search;
  const request = parseSearchRequest(source);
  const reader = readerFor(request, task.aliasFilter, {
    reader: withRuntimeFields(readers.get(task.readerId), request.runtimeMappings),
    now,
    deadline: untimed,
  });
  const fetchContext = { reader, now, deadline: untimed, statistics, refusesExpensive };
  if (request.timeoutMillis === Infinity) return { task, request, context: fetchContext, fetchContext };
  const deadline = guard.deadline(task.flag, task.startedAt + request.timeoutMillis);
  return { task, request, context: { ...fetchContext, deadline }, fetchContext };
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
  const profiles = summary.profiles?.map(([position, json]) => [position, json + (response.profile ?? "")] as const);
  return {
    response: { summary: profiles ? { ...summary, profiles } : summary, hits: response.json },
    last,
    fetchMillis,
  };
}

function reduceFinally({ source, results, maxBuckets }: ReduceTask, transfer: ArrayBuffer[]): FinalReduction {
  const request = parseSearchRequest(source);
  const result = reduceSealed(request, results);
  const summary = summarize(request, result, maxBuckets);
  move(summary.aggregations, transfer);
  const order = Int32Array.from(result.positions.slice(request.from));
  const wanted = new Map<number, ShardHit[]>();
  result.hits.slice(request.from).forEach((hit, rank) => {
    if (!wanted.get(order[rank])?.push(hit)) wanted.set(order[rank], [hit]);
  });
  const hits = new Map(Array.from(wanted, ([position, own]) => [position, sealHits(own)]));
  const ranDry = result.shares.some(([position, offered]) => wanted.get(position)?.length === offered);
  const { collapse, totalAsInteger } = request;
  const names = collapse?.innerHits.map(({ name }) => name) ?? [];
  const values = names.length > 0 ? result.hits.slice(request.from).map((hit) => hit.sortValues.at(-1)!) : undefined;
  const expansion = values && { values, names, concurrency: collapse!.concurrency, totalAsInteger };
  return { summary, order, hits, ranDry, expansion };
}

/** Moving a buffer costs more than copying a small one. */
function moved(sealed: Sealed, transfer: ArrayBuffer[]): Sealed {
  if (sealed.length > 64 * KIB) move(sealed, transfer);
  return sealed;
}

/** `bytes` must have a buffer of their own. */
function move(bytes: Uint8Array | undefined, transfer: ArrayBuffer[]): void {
  if (bytes?.length) transfer.push(bytes.buffer as ArrayBuffer);
}
