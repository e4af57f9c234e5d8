import { stoppedBy } from "../../base/checkpoint.js";
import { illegalArgument } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import { MOUNTED_SETTING } from "../../engine/writer-settings.js";
import { needsEveryShard } from "../../search/aggregations/parse-aggregations.js";
import { aggregateShard } from "../../search/aggregations/shard-aggregations.js";
import { TimedOut } from "../../search/deadline.js";
import { runSearch } from "../../search/execution/run-search.js";
import { topHitsFetcher } from "../../search/fetch/top-hits-fetcher.js";
import type { Plan } from "../../search/plan.js";
import { filtered, parseQuery } from "../../search/query/parse-query.js";
import { planQuery } from "../../search/query/plan-query.js";
import type { Query } from "../../search/query/query.js";
import { missesInTime } from "../../search/query/time-filter.js";
import type { SearchRequest } from "../../search/request/search-request.js";
import type { ShardContext } from "../../search/shard-context.js";
import type { ShardReader } from "../../search/shard-reader.js";
import type { ShardTask } from "./search-tasks.js";
import { shiftShardDoc, sortsByShardDoc } from "./shard-doc.js";
import { EMPTY_RESULT, type ShardResult } from "./shard-result.js";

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
  { query, aggregations }: Pick<SearchRequest, "query" | "aggregations">,
  aliasFilter: JsonObject | undefined,
  context: ShardContext,
): ShardReader {
  const { reader } = context;
  if (reader.settings[MOUNTED_SETTING] !== "true" || needsEveryShard(aggregations)) return reader;
  const queries = aliasFilter ? [query, parseQuery(aliasFilter)] : [query];
  return missesInTime(queries, context) ? { ...reader, segments: [] } : reader;
}

/** The request's query, limited by the alias's filter and weighted by the index's boost. */
export function planSearch({ task, request, context }: ShardWork): Plan {
  const { aliasFilter, search } = task;
  const plan = planWithin(request.query, aliasFilter, context);
  return search.boost === undefined ? plan : { kind: "boost", plan, boost: search.boost };
}

/** Finds the shard's best hits, without reading them, and runs the aggregations. */
export function queryPhase(work: ShardWork, onlyShard: boolean): ShardResult {
  checkWindow(work);
  try {
    return findMatches(work, onlyShard);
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
  const plan = inTime(() => planSearch(work));
  const shifts = position > 0 && sortsByShardDoc(sort);
  const aggregator =
    request.aggregations.length > 0 && !cursor
      ? inTime(() =>
          aggregateShard(context, request.aggregations, topHitsFetcher(work.fetchContext, request), { onlyShard }),
        )
      : undefined;
  const page = request.from + request.size;
  const size = onlyShard ? page : Math.min(page, cursor?.share ?? page);
  const found = runSearch(context, plan, {
    size,
    sort,
    searchAfter: shifts && searchAfter ? shiftShardDoc(sort, searchAfter, -position) : searchAfter,
    after: cursor?.after,
    trackTotalHits: cursor ? 0 : (request.trackTotalHits ?? 0),
    trackScores: request.trackScores,
    minScore: request.minScore,
    terminateAfter: request.terminateAfter,
    postFilter: request.postFilter && inTime(() => planQuery(request.postFilter!, context)),
    collector: aggregator,
  });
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
    timedOut: found.timedOut || aggregator?.timedOut === true,
    terminatedEarly: found.terminatedEarly,
    partials,
  };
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
