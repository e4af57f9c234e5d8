import type { JsonObject } from "../../base/json.js";
import { sumBy } from "../../base/sum.js";

/** What one slice has done so far. */
export class Tally {
  total = 0;
  created = 0;
  updated = 0;
  deleted = 0;
  batches = 0;
  versionConflicts = 0;
  noops = 0;
  bulkRetries = 0;
  searchRetries = 0;
  throttledMillis = 0;
  /** While it waits: until when, by `clock.elapsed`. */
  throttledUntil: (() => number) | undefined;
  /** Why, if it was cancelled. */
  cancellation: string | undefined;
  timedOut = false;
  /** Of documents and of shards. They end the slice, so there is at most one batch of them. */
  readonly failures: JsonObject[] = [];
  readonly writtenIndices = new Set<string>();

  get written(): number {
    return this.created + this.updated + this.deleted;
  }
}

/** The status of these slices together. */
export function renderTallies(tallies: readonly Tally[], requestsPerSecond: number, elapsed: number): JsonObject {
  const sum = (count: (tally: Tally) => number): number => sumBy(tallies, count);
  const waits = tallies.flatMap(({ throttledUntil }) =>
    throttledUntil ? Math.max(0, throttledUntil() - elapsed) : [],
  );
  return {
    total: sum((tally) => tally.total),
    updated: sum((tally) => tally.updated),
    created: sum((tally) => tally.created),
    deleted: sum((tally) => tally.deleted),
    batches: sum((tally) => tally.batches),
    version_conflicts: sum((tally) => tally.versionConflicts),
    noops: sum((tally) => tally.noops),
    retries: { bulk: sum((tally) => tally.bulkRetries), search: sum((tally) => tally.searchRetries) },
    throttled_millis: Math.round(sum((tally) => tally.throttledMillis)),
    requests_per_second: requestsPerSecond === Infinity ? -1 : requestsPerSecond,
    canceled: tallies.find(({ cancellation }) => cancellation !== undefined)?.cancellation,
    throttled_until_millis: waits.length > 0 ? Math.round(Math.min(...waits)) : 0,
  };
}
