import { stoppedBy } from "../../base/checkpoint.js";
import { illegalArgument } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { MOUNTED_SETTING } from "../../engine/writer-settings.js";
import { needsEveryShard } from "../../search/aggregations/parse-aggregations.js";
import { aggregateShard } from "../../search/aggregations/shard-aggregations.js";
import { TimedOut } from "../../search/deadline.js";
import { collapseField, groupPlan } from "../../search/execution/collapsed-hits.js";
import { rescore, rescoreWindow } from "../../search/execution/rescore.js";
import { runSearch, type SearchOptions } from "../../search/execution/run-search.js";
import { slicePlan } from "../../search/execution/slice.js";
import { checkInnerWindow, type InnerHits } from "../../search/fetch/inner-hits-options.js";
import { topHitsFetcher } from "../../search/fetch/top-hits-fetcher.js";
import type { Plan } from "../../search/plan.js";
import { bool } from "../../search/query/combine-plans.js";
import { filtered, parseQuery } from "../../search/query/parse-query.js";
import { planQuery } from "../../search/query/plan-query.js";
import type { Query } from "../../search/query/query.js";
import { missesInTime } from "../../search/query/time-filter.js";
import type { SearchRequest } from "../../search/request/search-request.js";
import type { ShardContext } from "../../search/shard-context.js";
import type { ShardReader } from "../../search/shard-reader.js";
import { QueryProfile } from "./query-profile.js";
import type { ShardTask } from "./search-tasks.js";
import { shiftShardDoc, sortsByShardDoc } from "./shard-doc.js";
import { EMPTY_RESULT, type ShardResult } from "./shard-result.js";
import { withSuggestions } from "./suggest-phase.js";

const WINDOW_SETTING = "index.max_result_window";
const DEFAULT_WINDOW = 10_000;

/** One search on one shard, as its phases see it. */
export interface ShardWork {
  readonly task: ShardTask;
  readonly request: SearchRequest;
  /** Its deadline is the request's `timeout`. */
  readonly context: ShardContext;
  /** Only cancellation stops it: hits that were found in time are always fetched. */
  readonly fetchContext: ShardContext;
}

export function planWithin(query: Query, aliasFilter: JsonObject | undefined, context: ShardContext): Plan {
  return planQuery(aliasFilter ? filtered(query, parseQuery(aliasFilter)) : query, context);
}

/** Reading a mounted index is dear. One that the time filter misses is searched as if it were empty. */
export function readerFor(
  { query, aggregations, suggestions }: Pick<SearchRequest, "query" | "aggregations" | "suggestions">,
  aliasFilter: JsonObject | undefined,
  context: ShardContext,
): ShardReader {
  const { reader } = context;
  if (reader.settings[MOUNTED_SETTING] !== "true" || needsEveryShard(aggregations) || suggestions.length > 0)
    return reader;
  const queries = aliasFilter ? [query, parseQuery(aliasFilter)] : [query];
  return missesInTime(queries, context) ? { ...reader, segments: [] } : reader;
}

/** The request's query, limited by the alias's filter, the slice and the group, and weighted by the index's boost. */
export function planSearch({ task, request, context }: ShardWork): Plan {
  const { aliasFilter, search } = task;
  const { slice, group } = request;
  const { explainedId } = search.source;
  let plan = planWithin(
    explainedId === undefined ? request.query : { kind: "ids", ids: [explainedId] },
    aliasFilter,
    context,
  );
  if (slice) plan = bool({ must: [plan], filter: [slicePlan(context, slice)] });
  if (group) plan = bool({ must: [plan], filter: [groupPlan(collapseField(context, group.field), group.value)] });
  return search.boost === undefined ? plan : { kind: "boost", plan, boost: search.boost };
}

/** Finds the shard's best hits, without reading them, and runs the aggregations. */
export function queryPhase(work: ShardWork, onlyShard: boolean): ShardResult {
  checkWindow(work);
  checkInnerWindows(work.context, work.request.innerHits);
  for (const inner of work.request.collapse?.innerHits ?? []) checkInnerWindow(work.context, inner);
  try {
    const result = findMatches(work, onlyShard);
    return work.request.suggestions.length > 0 && !work.task.cursor ? withSuggestions(work, result) : result;
  } catch (error) {
    // Time ran out while the search was being prepared; later than that, it keeps what it has found.
    if (error instanceof TimedOut) return { ...EMPTY_RESULT, timedOut: true };
    throw error;
  }
}

function findMatches(work: ShardWork, onlyShard: boolean): ShardResult {
  const { task, request, context } = work;
  const { sort, searchAfter } = request;
  const { position, cursor } = task;
  // Once collection has begun, time may run out only where the deadline is asked, for state is whole there.
  const inTime = <Result>(prepare: () => Result): Result => stoppedBy(context.deadline, prepare);
  const profile = request.profile ? new QueryProfile(context) : undefined;
  const planned = (make: () => Plan): Plan => inTime(profile ? () => profile.plan(make) : make);
  const timed = <Result>(phase: string, job: () => Result): Result =>
    profile ? profile.phases.time(phase, job) : job();
  const plan = planned(() => planSearch(work));
  const shifts = position > 0 && sortsByShardDoc(sort);
  const aggregator =
    request.aggregations.length > 0 && !cursor
      ? inTime(() =>
          aggregateShard(context, request.aggregations, topHitsFetcher(work.fetchContext, request), {
            onlyShard,
            profile: profile?.aggregations,
            aliasFilter: task.aliasFilter && parseQuery(task.aliasFilter),
          }),
        )
      : undefined;
  const page = request.from + request.size;
  const size = onlyShard ? page : Math.min(page, cursor?.share ?? page);
  const { rescorers, collapse } = request;
  const window = rescorers.length > 0 ? rescoreWindow(context, rescorers) : 0;
  const options: SearchOptions = {
    size: size > 0 ? Math.max(size, window) : 0,
    collapse: collapse && collapseField(context, collapse.field),
    sort,
    searchAfter: shifts && searchAfter ? shiftShardDoc(sort, searchAfter, -position) : searchAfter,
    after: cursor?.after,
    trackTotalHits: cursor ? 0 : (request.trackTotalHits ?? 0),
    trackScores: request.trackScores,
    minScore: request.minScore,
    terminateAfter: request.terminateAfter,
    postFilter: request.postFilter && planned(() => planQuery(request.postFilter!, context)),
    collector: aggregator && (profile?.collector(aggregator) ?? aggregator),
  };
  let found = timed("search", () => runSearch(context, plan, options));
  if (rescorers.length > 0 && found.hits.length > 0) {
    // Hits of shards that ran out of time must still compare with the others, so rescoring is not cut short.
    const hits = timed("rescore", () =>
      rescorers.reduce((ranked, rescorer) => rescore(work.fetchContext, ranked, rescorer), found.hits),
    );
    found = { ...found, hits: hits.slice(0, size), maxScore: hits[0].score };
  }
  const bestScoreFirst = sort.at(0)?.field === "_score" && sort[0].descending && !searchAfter;
  const partials = aggregator?.partials();
  return {
    hits: shifts
      ? found.hits.map((hit) => ({ ...hit, sortValues: shiftShardDoc(sort, hit.sortValues, position) }))
      : found.hits,
    positions: found.hits.map(() => position),
    shares: size < page && found.hits.length === size ? [[position, size]] : [],
    total: found.total,
    totalIsLowerBound: found.totalIsLowerBound,
    maxScore: Number.isNaN(found.maxScore) && bestScoreFirst ? (found.hits.at(0)?.score ?? NaN) : found.maxScore,
    timedOut: found.timedOut || aggregator?.hasTimedOut() === true,
    terminatedEarly: found.terminatedEarly,
    partials,
    profiles: profile && [[position, profile.report(task.nodeId)]],
  };
}

function checkInnerWindows(context: ShardContext, innerHits: readonly InnerHits[]): void {
  for (const definition of innerHits) {
    checkInnerWindow(context, definition);
    checkInnerWindows(context, definition.inner);
  }
}

function checkWindow({ request, context }: ShardWork): void {
  const limit = Number(context.reader.settings[WINDOW_SETTING] ?? DEFAULT_WINDOW);
  const window = request.from + request.size;
  if (window <= limit) return;
  const excess = `must be less than or equal to: [${limit}] but was [${window}].`;
  throw illegalArgument(
    request.scrolling
      ? `Batch size is too large, size ${excess} Scroll batch sizes cost as much memory as result windows so they are ` +
          `controlled by the [${WINDOW_SETTING}] index level setting.`
      : `Result window is too large, from + size ${excess} See the scroll api for a more efficient way to request ` +
          `large data sets. This limit can be set by changing the [${WINDOW_SETTING}] index level setting.`,
  );
}
