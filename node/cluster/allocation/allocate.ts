import type { Settings } from "../../base/settings.js";
import type { ChangeContext } from "../change.js";
import type { ClusterState } from "../cluster-state.js";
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
  const all = [...state.indices.keys()];
  const restless = (findings: Findings): string[] => all.filter((name) => !findings.isAtRest(round, name));

  const names = restless(Findings.for(round));
  for (const name of names) reconcileIndex(round, name);
  placeUnassigned(round, names);
  // A reopened primary may have taken its node over a limit, which concerns other indices too.
  const findings = Findings.for(round);
  for (const name of restless(findings)) {
    applyFloodStage(round, name);
    if (!moveMisplaced(round, name)) findings.noteWellPlaced(round, name);
  }
  if (round.rules.dataNodes.length > 1) findings.balanceOnce(round, all, () => rebalance(round, all));
  return round.finish();
}

interface Waits {
  readonly retryAt: number;
  readonly delayedSince: number;
}

const waitsByRouting = new WeakMap<IndexRouting, Waits>();

function earliestWaits(routing: IndexRouting): Waits {
  let waits = waitsByRouting.get(routing);
  if (waits) return waits;
  let retryAt = Infinity;
  let delayedSince = Infinity;
  for (const copy of routing.flat()) {
    retryAt = Math.min(retryAt, copy.retryAt ?? Infinity);
    if (copy.delayed) delayedSince = Math.min(delayedSince, copy.unassignedAt ?? 0);
  }
  waitsByRouting.set(routing, (waits = { retryAt, delayedSince }));
  return waits;
}

/** When `allocate` next has something to do although nothing else has happened: a back-off or a delay ends. */
export function nextRetryAt(state: ClusterState, nodeSettings: Settings = {}): number | undefined {
  const minDelay = minDelayOf(state, nodeSettings);
  let earliest = Infinity;
  for (const index of state.indices.values()) {
    const routing = state.routing.get(index.uuid);
    if (!routing) continue;
    const { retryAt, delayedSince } = earliestWaits(routing);
    earliest = Math.min(
      earliest,
      retryAt,
      delayedSince === Infinity ? Infinity : delayedSince + delayMillis(index, minDelay),
    );
  }
  return earliest === Infinity ? undefined : earliest;
}
