import type { Settings } from "../../base/settings.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState } from "../cluster-state.js";
import { findIndexByUuid } from "../index-lookup.js";
import { selection } from "../layered-map.js";
import { minDelayOf } from "./allocation-rules.js";
import { Findings } from "./findings.js";
import { applyFloodStage } from "./flood-stage.js";
import { moveMisplaced } from "./move-misplaced.js";
import { placeUnassigned } from "./place-unassigned.js";
import { rebalance } from "./rebalance.js";
import { delayMillis, reconcileIndex } from "./reconcile-index.js";
import { Round } from "./round.js";
import type { IndexRouting } from "./state-draft.js";

/**
 * Takes the next steps towards every copy running where it should: the master runs it after each batch of changes.
 * Missing copies come first, then those that have to move, then balance.
 */
export function allocate(state: ClusterState, context: ChangeContext): ClusterState {
  const round = new Round(state, context);
  const findings = Findings.for(round);
  const names = findings.restless(round);
  for (const name of names) reconcileIndex(round, name);
  placeUnassigned(round, names);
  // A reopened primary may have taken its node over a limit, which concerns other indices too.
  const wellPlaced = (round.hasChanges ? findings.restless(round) : names).filter((name) => {
    applyFloodStage(round, name);
    return !moveMisplaced(round, name);
  });
  if (round.rules.dataNodes.length > 1) findings.balanceOnce(round, () => rebalance(round));
  return findings.conclude(round, wellPlaced);
}

const waitingIndices = selection<IndexRouting>((routing) =>
  routing.some((copies) => copies.some(({ retryAt, delayed }) => retryAt !== undefined || delayed)),
);

/** When `allocate` next has something to do although nothing else has happened: a back-off or a delay ends. */
export function nextRetryAt(state: ClusterState, nodeSettings: Settings = {}): number | undefined {
  const minDelay = minDelayOf(state, nodeSettings);
  let earliest = Infinity;
  for (const [uuid, routing] of waitingIndices(state.routing)) {
    const delay = delayMillis(findIndexByUuid(state, uuid)!, minDelay);
    for (const { retryAt = Infinity, delayed, unassignedAt = 0 } of routing.flat()) {
      earliest = Math.min(earliest, retryAt, delayed ? unassignedAt + delay : Infinity);
    }
  }
  return earliest === Infinity ? undefined : earliest;
}
