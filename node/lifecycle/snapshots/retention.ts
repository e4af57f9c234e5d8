import { defineAction } from "../../base/action.js";
import type { SnapshotInfo } from "../../repository/format.js";
import type { Retention } from "./policy-records.js";

/** To the master. It is answered once the deletions have begun. */
export const runRetention = defineAction<undefined, void>("snapshots/retention");

/**
 * Which of one policy's snapshots are to go. Only complete ones count towards the bounds. A partial one goes when it has
 * expired, or without an age once a complete one is newer.
 */
export function expiredSnapshots(
  snapshots: readonly SnapshotInfo[],
  retention: Retention,
  now: number,
): SnapshotInfo[] {
  const { expireAfterMillis, minCount = 0, maxCount = Infinity } = retention;
  let newerComplete = 0;
  return snapshots
    .toSorted((a, b) => b.startedAt - a.startedAt)
    .filter(({ startedAt, failures }) => {
      const isExpired = now - startedAt > (expireAfterMillis ?? Infinity);
      if (failures.length > 0) return expireAfterMillis === undefined ? newerComplete > 0 : isExpired;
      const rank = newerComplete++;
      return rank >= maxCount || (isExpired && rank >= minCount);
    });
}
