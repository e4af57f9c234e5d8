import { WINDOW_BYTES, WINDOW_DOCS } from "../../engine/segment/segment.js";
import { scratch, withScratch } from "../../kernels/heap.js";
import { TimedOut } from "../deadline.js";
import type { Plan } from "../plan.js";
import { currentBudget } from "../query-budget.js";
import type { ShardContext } from "../shard-context.js";
import { readsScore, hitBytes } from "../sort.js";
import { CollapsedHits } from "./collapsed-hits.js";
import { HitOrder } from "./ranking/hit-order.js";
import { shardRefusal } from "./ranking/sorted-field.js";
import { constantWeight, weightFor } from "./scorers/weight-for.js";
import type { SearchOptions, SearchResult } from "./search-options.js";
import { SegmentSearch, type ShardSearch } from "./segment-search.js";
import { TopHits } from "./top-hits.js";
import { WindowMatches } from "./window-filter.js";

export type { SearchOptions, SearchResult };

/** Finds the first hits among a shard's live root documents, and counts them. At the deadline it returns what it has. */
export function runSearch(context: ShardContext, plan: Plan, options: SearchOptions): SearchResult {
  let search: ShardSearch | undefined;
  let timedOut = false;
  try {
    search = prepare(context, plan, options);
    searchSegments(search);
  } catch (error) {
    if (!(error instanceof TimedOut)) throw error;
    timedOut = true;
  }
  if (!search) return { hits: [], total: 0, totalIsLowerBound: false, maxScore: NaN, timedOut, terminatedEarly: false };
  const { total, totalIsLowerBound, terminatedEarly, tracksMaxScore } = search;
  const hits = search.top.hits();
  const showsMaxScore = options.sort.length === 0 || options.trackScores;
  const maxScore = tracksMaxScore ? search.maxScore : showsMaxScore && hits.length > 0 ? hits[0].score : NaN;
  return { hits, total, totalIsLowerBound, maxScore, timedOut, terminatedEarly };
}

function prepare(context: ShardContext, plan: Plan, options: SearchOptions): ShardSearch {
  const { size, sort, trackScores, searchAfter, after, collapse } = options;
  const stray = sort.find((key) => !key.nested && context.reader.mapping.field(key.field)?.nestedPath !== undefined);
  if (stray) {
    throw shardRefusal(
      context,
      `it is mandatory to set the [nested] option on the nested sort field: [${stray.field}].`,
    );
  }
  const docs = context.reader.segments.reduce((sum, { segment }) => sum + segment.docCount, 0);
  currentBudget().hold(Math.min(size, docs) * hitBytes(sort));
  const showsScores = size > 0 && (sort.length === 0 || trackScores || sort.some(readsScore));
  const needsScores = showsScores || options.minScore !== undefined || options.collector?.needsScores;
  const weight = needsScores ? weightFor(context, plan) : constantWeight(plan, 0);
  const varies = weight.constant === undefined;
  const order = new HitOrder(context, sort, !varies);
  const start = after ? order.valuesOf(after) : searchAfter && order.parse(searchAfter);
  return {
    context,
    options,
    weight,
    order,
    top: collapse ? new CollapsedHits(context, collapse, order, size, start) : new TopHits(order, size, start),
    scoresHits: showsScores && (varies || order.needsScores),
    plainScore: showsScores ? (weight.constant ?? NaN) : NaN,
    tracksMaxScore: showsScores && trackScores && varies && order.lead !== "score",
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
  const { context, options, order, top } = search;
  const inOrder = top.size === 0 || options.terminateAfter !== undefined;
  for (const index of inOrder ? context.reader.segments.keys() : order.segments()) {
    const collector = options.collector?.forSegment(index);
    const run = (): void => {
      try {
        new SegmentSearch(search, index, collector).run();
      } finally {
        top.leave();
        collector?.finish?.();
      }
    };
    // What a collector takes from scratch memory must outlast the segment.
    if (collector) run();
    else withScratch(run);
    if (search.terminatedEarly) return;
  }
}
