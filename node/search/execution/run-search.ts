import { WINDOW_BYTES, WINDOW_DOCS } from "../../engine/segment/segment.js";
import { scratch, withScratch } from "../../kernels/heap.js";
import { TimedOut } from "../deadline.js";
import type { Plan } from "../plan.js";
import { currentBudget } from "../query-budget.js";
import type { ShardContext } from "../shard-context.js";
import { readsScore, hitBytes } from "../sort.js";
import { FirstHits } from "./ranking/first-hits.js";
import { shardRefusal } from "./ranking/sorted-field.js";
import { SortedHits } from "./ranking/sorted-hits.js";
import type { Weight } from "./scorers/scorer.js";
import { constantWeight, weightFor } from "./scorers/weight-for.js";
import type { SearchOptions, SearchResult } from "./search-options.js";
import { SegmentSearch, type ShardSearch } from "./segment-search.js";
import { canRankText, rankText } from "./text/rank-text.js";
import { leastMatches } from "./text/text-query.js";
import { WindowMatches } from "./window-filter.js";

export type { SearchOptions, SearchResult };

const OUT_OF_TIME: SearchResult = {
  hits: [],
  total: 0,
  totalIsLowerBound: false,
  maxScore: NaN,
  timedOut: true,
  terminatedEarly: false,
};

/** Finds the first hits among a shard's live root documents, and counts them. At the deadline it returns what it has. */
export function runSearch(context: ShardContext, plan: Plan, options: SearchOptions): SearchResult {
  const { size, sort } = options;
  const stray = sort.find((key) => !key.nested && context.reader.mapping.field(key.field)?.nestedPath !== undefined);
  if (stray) {
    throw shardRefusal(
      context,
      `it is mandatory to set the [nested] option on the nested sort field: [${stray.field}].`,
    );
  }
  const docs = context.reader.segments.reduce((sum, { segment }) => sum + segment.docCount, 0);
  currentBudget().hold(Math.min(size, docs) * hitBytes(sort));
  const needsScores = showsScores(options) || options.minScore !== undefined || options.collector?.needsScores;
  let weight: Weight;
  try {
    weight = needsScores ? weightFor(context, plan) : constantWeight(plan, 0);
  } catch (error) {
    if (error instanceof TimedOut) return OUT_OF_TIME;
    throw error;
  }
  const { text } = weight;
  if (!text || !canRankText(context.reader, text, options)) return searchWindows(context, weight, options);

  const { hits, timedOut } = rankText(context, text, Math.min(size, docs));
  const maxScore = hits.length > 0 ? hits[0].score : NaN;
  const isAll = hits.length < size;
  const least = isAll ? hits.length : Math.max(hits.length, leastMatches(context.reader, text));
  if (timedOut || (!options.collector && (isAll || least > options.trackTotalHits))) {
    return { hits, total: least, totalIsLowerBound: !isAll, maxScore, timedOut, terminatedEarly: false };
  }
  const counted = searchWindows(context, weight, { ...options, size: 0 });
  return { ...counted, hits, total: Math.max(counted.total, least), maxScore };
}

function showsScores({ size, sort, trackScores }: SearchOptions): boolean {
  return size > 0 && (sort.length === 0 || trackScores || sort.some(readsScore));
}

function searchWindows(context: ShardContext, weight: Weight, options: SearchOptions): SearchResult {
  let search: ShardSearch | undefined;
  let timedOut = false;
  try {
    search = prepare(context, weight, options);
    searchSegments(search);
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    timedOut = true;
  }
  if (!search) return OUT_OF_TIME;
  const { total, totalIsLowerBound, terminatedEarly, tracksMaxScore } = search;
  const hits = search.ranking.hits();
  const showsMaxScore = options.sort.length === 0 || options.trackScores;
  const maxScore = tracksMaxScore ? search.maxScore : showsMaxScore && hits.length > 0 ? hits[0].score : NaN;
  return { hits, total, totalIsLowerBound, maxScore, timedOut, terminatedEarly };
}

function prepare(context: ShardContext, weight: Weight, options: SearchOptions): ShardSearch {
  const { size, sort, trackScores, searchAfter, after, collapse } = options;
  const { reader } = context;
  const shows = showsScores(options);
  const varies = weight.constant === undefined;
  const plainScore = shows ? (weight.constant ?? NaN) : NaN;
  const isOrdered = sort.length > 0 || (size > 0 && (varies || reader.indexSort.length > 0));
  const ranking =
    isOrdered || searchAfter || after || collapse
      ? new SortedHits(context, options, !varies, plainScore)
      : new FirstHits(reader, size, plainScore);
  return {
    context,
    options,
    weight,
    ranking,
    scoresHits: shows && (varies || ranking.needsScores),
    tracksMaxScore: shows && trackScores && varies && ranking.lead !== "score",
    matches: new WindowMatches(),
    filtered: scratch(WINDOW_BYTES),
    scores: scratch(4 * WINDOW_DOCS),
    total: 0,
    totalIsLowerBound: false,
    maxScore: NaN,
    terminatedEarly: false,
  };
}

function searchSegments(search: ShardSearch): void {
  const { context, options, ranking } = search;
  const inOrder = options.size === 0 || options.terminateAfter !== undefined;
  for (const index of inOrder ? context.reader.segments.keys() : ranking.segments()) {
    const collector = options.collector?.forSegment(index);
    const run = (): void => {
      try {
        new SegmentSearch(search, index, collector).run();
      } finally {
        ranking.leave();
        collector?.finish?.();
      }
    };
    // What a collector takes from scratch memory must outlast the segment.
    if (collector) run();
    else withScratch(run);
    if (search.terminatedEarly) return;
  }
}
