import { illegalArgument } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { WINDOW_SHIFT } from "../../../engine/segment/segment.js";
import { f32, i32 } from "../../../kernels/heap.js";
import { compareSortValues } from "../../execution/compare-hits.js";
import { formatSortValues } from "../../execution/format-sort.js";
import { shortestFloat } from "../../execution/shortest-float.js";
import { parseSort } from "../../execution/parse-sort.js";
import { HitOrder, type SegmentKeys } from "../../execution/ranking/hit-order.js";
import { TopHits } from "../../execution/top-hits.js";
import { parseFetchOptions } from "../../fetch/fetch-options.js";
import { currentBudget, weigh } from "../../query-budget.js";
import { hitBytes, type ShardHit, type SortKey, type SortValue } from "../../sort.js";
import type { AggregationType, Aggregator, BoundAggregation } from "../aggregation.js";
import type { ShardJob } from "../shard-job.js";

export interface Ranking {
  readonly from: number;
  readonly size: number;
  readonly sort: readonly SortKey[];
  readonly withScores: boolean;
}

interface TopHitsParams extends Ranking {
  /** The keys that say what to show of each hit. */
  readonly fetch: JsonObject;
}

export interface TopHitsPart {
  readonly total: number;
  /** -Infinity if it is not known. */
  readonly maxScore: number;
  /** In order, and already fetched. */
  readonly hits: readonly {
    readonly score: number;
    readonly sortValues: readonly SortValue[];
    readonly json: JsonObject;
  }[];
}

interface BucketHits {
  readonly top: TopHits;
  total: number;
  maxScore: number;
}

const RANKING_KEYS = ["from", "size", "sort", "track_scores"];
const DEFAULT_MAX_WINDOW = 100;
const BUCKET_BYTES = 400;

export const topHits: AggregationType<TopHitsParams, TopHitsPart> = {
  buckets: "none",

  parse(fields, { name }) {
    const from = fields.integer("from") ?? 0;
    const size = fields.integer("size") ?? 3;
    if (from < 0) throw illegalArgument(`[from] must be greater than or equal to 0. Found [${from}] in [${name}]`);
    if (size < 1) throw illegalArgument(`[size] must be greater than 0. Found [${size}] in [${name}]`);
    const sort = parseSort(fields.any("sort"));
    const tracksScores = fields.boolean("track_scores") ?? false;
    parseFetchOptions(fields);
    return {
      from,
      size,
      sort,
      withScores: tracksScores || sort.length === 0 || sort.some(({ field }) => field === "_score"),
      fetch: Object.fromEntries(Object.entries(fields.source).filter(([key]) => !RANKING_KEYS.includes(key))),
    };
  },

  needsScores: ({ withScores }) => withScores,
  aggregator: topHitsAggregator,

  reduce: joinHits,

  render: ({ params }, { total, maxScore, hits }, { totalAsInteger, writer }) => ({
    hits: {
      total: totalAsInteger ? total : { value: total, relation: "eq" },
      max_score: maxScore === -Infinity ? null : shortestFloat(maxScore),
      hits: hits.slice(params.from).map(({ json }) => {
        currentBudget().build(weigh(json));
        const source: unknown = json._source;
        return source ? { ...json, _source: writer.raw(source as Uint8Array) } : json;
      }),
    },
  }),
};

function topHitsAggregator({ params, name }: BoundAggregation<TopHitsParams>, job: ShardJob): Aggregator<TopHitsPart> {
  const { context } = job;
  const size = params.from + params.size;
  const most = Number(context.reader.settings["index.max_inner_result_window"] ?? DEFAULT_MAX_WINDOW);
  if (size > most) {
    throw illegalArgument(
      `Top hits result window is too large, the top hits aggregator [${name}]'s from + size must be less than or ` +
        `equal to: [${most}] but was [${size}]. This limit can be set by changing the ` +
        "[index.max_inner_result_window] index level setting.",
    );
  }
  return rankHits(params, job, (hits) => job.fetchHits(params.fetch, hits));
}

/** Finds each bucket's best hits, and has `fetch` make their JSON. */
export function rankHits(
  ranking: Ranking,
  job: ShardJob,
  fetch: (hits: ShardHit[]) => JsonObject[],
): Aggregator<TopHitsPart> {
  const { context } = job;
  const { sort, withScores } = ranking;
  const size = ranking.from + ranking.size;
  const order = new HitOrder(context, sort);
  const states = new Map<number, BucketHits>();
  const stateOf = (bucket: number): BucketHits => {
    let state = states.get(bucket);
    if (!state) {
      job.budget.hold(BUCKET_BYTES);
      states.set(bucket, (state = { top: new TopHits(order, size), total: 0, maxScore: -Infinity }));
    }
    return state;
  };
  let keys: SegmentKeys;

  return {
    open(segment) {
      keys = order.forSegment(segment);
      return true;
    },

    collect({ docs, buckets, bucket }) {
      const offsets = docs.offsets() >> 2;
      const shared = buckets === 0 ? stateOf(bucket) : undefined;
      for (let i = 0; i < docs.count; i++) {
        const offset = i32[offsets + i];
        const score = withScores ? f32[(docs.scores >> 2) + offset] : NaN;
        const state = shared ?? stateOf(i32[(buckets >> 2) + i]);
        if (++state.total <= size) job.budget.hold(hitBytes(sort));
        if (score > state.maxScore) state.maxScore = score;
        state.top.add(keys, (docs.window << WINDOW_SHIFT) + offset, score);
      }
    },

    partials(buckets) {
      const found = buckets.map((bucket) => states.get(bucket)?.top.hits() ?? []);
      const fetched = fetch(found.flat());
      const formatSort = formatSortValues(context, sort);
      let next = 0;
      return buckets.map((bucket, i) => ({
        total: states.get(bucket)?.total ?? 0,
        maxScore: states.get(bucket)?.maxScore ?? -Infinity,
        hits: found[i].map(({ score, sortValues }) => ({
          score,
          sortValues,
          json: {
            ...fetched[next++],
            _score: withScores ? shortestFloat(score) : null,
            ...(sort.length > 0 && { sort: formatSort(sortValues) }),
          },
        })),
      }));
    },
  };
}

export function joinHits(
  { params: { from, size, sort } }: BoundAggregation<Ranking>,
  parts: readonly TopHitsPart[],
): TopHitsPart {
  const compare = compareSortValues(sort);
  // The sort is stable, so ties stay in the order of the shards.
  const hits = parts
    .flatMap((part) => part.hits)
    .sort((a, b) => (sort.length === 0 ? b.score - a.score : compare(a.sortValues, b.sortValues)));
  return {
    total: parts.reduce((total, part) => total + part.total, 0),
    maxScore: parts.reduce((most, part) => Math.max(most, part.maxScore), -Infinity),
    hits: hits.slice(0, from + size),
  };
}
