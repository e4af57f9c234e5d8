import { MIB } from "../../base/units.js";
import { reduceAggregations, renderAggregations } from "../../search/aggregations/reduce-aggregations.js";
import { groupKey } from "../../search/execution/collapsed-hits.js";
import { compareSortValues } from "../../search/execution/compare-hits.js";
import { currentBudget, weigh } from "../../search/query-budget.js";
import type { SearchRequest } from "../../search/request/search-request.js";
import type { ShardHit } from "../../search/sort.js";
import { reduceSuggested, renderSuggested } from "../../search/suggest/suggestions.js";
import type { Sealed, SearchSummary } from "./search-actions.js";
import { expansionOf, unsealResult, type ShardResult } from "./shard-result.js";

/** Results are opened and folded a few at a time: as many as come to this much. */
const MAX_OPENED_BYTES = 16 * MIB;

export function reduceSealed(request: SearchRequest, sealed: readonly Sealed[]): ShardResult {
  const budget = currentBudget();
  budget.hold(sealed.reduce((sum, { length }) => sum + length, 0));
  const mark = budget.built;
  let open: ShardResult[] = [];
  let openBytes = 0;
  for (const result of sealed) {
    open.push(unsealResult(result));
    openBytes += expansionOf(result);
    if (openBytes < MAX_OPENED_BYTES || open.length === 1) continue;
    [open, openBytes] = [[reduceResults(request, open)], 0];
    budget.replace(mark, weigh(open));
  }
  return reduceResults(request, open);
}

/** Folds results into one of the same form, so that it may be folded again. */
export function reduceResults(request: SearchRequest, results: readonly ShardResult[]): ShardResult {
  const { hits, positions } = results.length === 1 ? results[0] : mergeHits(request, results);
  const partials: NonNullable<ShardResult["partials"]>[] = [];
  const suggested: NonNullable<ShardResult["suggested"]>[] = [];
  const shares: ShardResult["shares"][number][] = [];
  for (const result of results) {
    if (result.partials) partials.push(result.partials);
    if (result.suggested) suggested.push(result.suggested);
    for (const share of result.shares) shares.push(share);
  }
  return {
    hits,
    positions,
    shares,
    total: results.reduce((sum, { total }) => sum + total, 0),
    totalIsLowerBound: results.some((result) => result.totalIsLowerBound),
    maxScore: results.reduce((max, { maxScore }) => (maxScore > max || Number.isNaN(max) ? maxScore : max), NaN),
    timedOut: results.some((result) => result.timedOut),
    terminatedEarly: results.some((result) => result.terminatedEarly),
    profiles: request.profile ? results.flatMap(({ profiles }) => profiles ?? []) : undefined,
    partials: partials.length > 0 ? reduceAggregations(request.aggregations, partials) : undefined,
    suggested: suggested.length > 0 ? reduceSuggested(request.suggestions, suggested) : undefined,
  };
}

/** Ties go to the earlier shard. The sort is stable, which keeps each shard's own order, and merges sorted runs fast. */
function mergeHits(request: SearchRequest, results: readonly ShardResult[]): Pick<ShardResult, "hits" | "positions"> {
  const compareValues = compareSortValues(request.sort);
  const compare =
    request.sort.length === 0
      ? (a: ShardHit, b: ShardHit) => b.score - a.score
      : (a: ShardHit, b: ShardHit) => compareValues(a.sortValues, b.sortValues);
  const groups = new Set<string>();
  const leadsGroup = ({ hit }: { hit: ShardHit }): boolean =>
    groups.size < groups.add(groupKey(hit.sortValues.at(-1)!)).size;
  const ranked = results
    .flatMap(({ hits, positions }) => hits.map((hit, i) => ({ hit, position: positions[i] })))
    .sort((a, b) => compare(a.hit, b.hit) || a.position - b.position);
  const best = (request.collapse ? ranked.filter(leadsGroup) : ranked).slice(0, request.from + request.size);
  return { hits: best.map(({ hit }) => hit), positions: best.map(({ position }) => position) };
}

/** What the response says about a fully reduced result. */
export function summarize(request: SearchRequest, result: ShardResult, maxBuckets: number | undefined): SearchSummary {
  const { trackTotalHits: limit, aggregations, typedKeys, totalAsInteger } = request;
  const rendered =
    result.partials && renderAggregations(aggregations, result.partials, { typedKeys, totalAsInteger, maxBuckets });
  return {
    total: limit === undefined ? undefined : Math.min(result.total, limit),
    totalIsLowerBound: result.totalIsLowerBound || result.total > (limit ?? 0),
    maxScore: result.maxScore,
    timedOut: result.timedOut,
    terminatedEarly: request.terminateAfter === undefined ? undefined : result.terminatedEarly,
    aggregations: rendered,
    suggest: result.suggested && renderSuggested(request.suggestions, result.suggested, typedKeys),
    profiles: result.profiles,
  };
}
