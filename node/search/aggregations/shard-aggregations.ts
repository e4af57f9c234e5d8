import type { Collector, SegmentCollector } from "../collector.js";
import type { Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { AggregationProfile } from "./aggregation-profile.js";
import { bindAggregations } from "./aggregation-types.js";
import type { Aggregation, Partial } from "./aggregation.js";
import { inOneBucket } from "./batch.js";
import { opened } from "./packed-part.js";
import { ShardJob, type FetchHits } from "./shard-job.js";
import { needsScores, Siblings } from "./siblings.js";

export interface ShardAggregations extends Collector {
  /** One for each aggregation. Call it once, after the search and inside the same `withScratch`. */
  partials(): Partial[];
  /** Whether the deadline cut short the work of `partials`, which then returns what it has. */
  hasTimedOut(): boolean;
}

/** `onlyShard` says that no other shard is searched, so that this one's best buckets are the best of all. */
export function aggregateShard(
  context: ShardContext,
  aggregations: readonly Aggregation[],
  fetchHits: FetchHits,
  {
    onlyShard = false,
    profile,
    aliasFilter,
  }: { onlyShard?: boolean; profile?: AggregationProfile; aliasFilter?: Query } = {},
): ShardAggregations {
  const bound = bindAggregations(aggregations).children;
  const job = new ShardJob(context, fetchHits, profile, aliasFilter);
  const siblings = new Siblings(bound, job, { bucketLimit: 1, nestedPath: undefined, isFinal: onlyShard });
  const collector: SegmentCollector = {
    wants: (window) => siblings.wants(window),
    collect: (matches) => siblings.collect(inOneBucket(matches, 0)),
    finish: () => siblings.close(),
  };
  return {
    needsScores: needsScores(bound),
    forSegment: (segment) => (siblings.open(segment) ? collector : undefined),
    partials: () => siblings.partials([0]).map(([part]) => opened(part)),
    hasTimedOut: () => job.timedOut,
  };
}
