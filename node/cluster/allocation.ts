import type { ChangeContext } from "./change.js";
import { withIndices, type ClusterState, type IndexMetadata, type ShardCopy } from "./cluster-state.js";
import { dataNodeCount } from "./health.js";
import { findIndexByUuid } from "./index-lookup.js";
import type { ShardReport } from "./master-actions.js";
import { parseReplicaRange } from "./settings/setting-types.js";

type Copies = readonly ShardCopy[];

const UNASSIGNED_PRIMARY: ShardCopy = { primary: true, state: "unassigned" };
const UNASSIGNED_REPLICA: ShardCopy = { primary: false, state: "unassigned" };
const FIRST_RETRY_MILLIS = 250;
const LONGEST_RETRY_MILLIS = 60_000;

/**
 * Brings the routing of open indices in line with their metadata. Primaries go to the one node there is; a replica may
 * not share a node with its primary, so it stays unassigned.
 */
export function allocate(state: ClusterState, context: ChangeContext): ClusterState {
  const dataNodes = dataNodeCount(state);
  const changedIndices: IndexMetadata[] = [];
  let routing: Map<string, readonly Copies[]> | undefined;
  for (const stored of state.indices.values()) {
    if (stored.state === "close") continue;
    const index = autoExpand(stored, dataNodes);
    const current = state.routing.get(index.uuid);
    const isSettled = (copies: Copies): boolean =>
      copies.length === index.numberOfReplicas + 1 && !isDue(copies[0], context.now);
    if (index === stored && current?.every(isSettled)) continue;

    const primaryTerms = [...index.primaryTerms];
    const replicas = Array<ShardCopy>(index.numberOfReplicas).fill(UNASSIGNED_REPLICA);
    const shards = primaryTerms.map((_, shard): Copies => {
      const primary = current?.[shard][0] ?? UNASSIGNED_PRIMARY;
      if (!isDue(primary, context.now)) return [primary, ...replicas];
      primaryTerms[shard]++;
      const assignment = { nodeId: state.masterNodeId, allocationId: context.newId() };
      const { failedAttempts } = primary;
      return [{ primary: true, state: "initializing", ...assignment, failedAttempts }, ...replicas];
    });
    changedIndices.push({ ...index, primaryTerms });
    (routing ??= new Map(state.routing)).set(index.uuid, shards);
  }
  return routing ? { ...withIndices(state, changedIndices), routing } : state;
}

function isDue({ state, retryAt = 0 }: ShardCopy, now: number): boolean {
  return state === "unassigned" && retryAt <= now;
}

function autoExpand(index: IndexMetadata, dataNodes: number): IndexMetadata {
  const text = index.settings["index.auto_expand_replicas"];
  const range = text === undefined ? undefined : parseReplicaRange(String(text));
  if (!range) return index;
  const numberOfReplicas = Math.max(range.min, Math.min(range.max, dataNodes - 1));
  if (numberOfReplicas === index.numberOfReplicas) return index;
  const settings = { ...index.settings, "index.number_of_replicas": String(numberOfReplicas) };
  return { ...index, numberOfReplicas, settings, settingsVersion: index.settingsVersion + 1 };
}

/** When the first failed shard is due to be tried again. */
export function nextRetryAt(state: ClusterState): number | undefined {
  let earliest = Infinity;
  for (const shards of state.routing.values()) {
    for (const [primary] of shards) earliest = Math.min(earliest, primary.retryAt ?? Infinity);
  }
  return earliest === Infinity ? undefined : earliest;
}

export function startShard(state: ClusterState, report: ShardReport): ClusterState {
  const { indexUuid, shard } = report.shardId;
  const started = replaceCopy(state, report, (copy) =>
    copy.state === "initializing" ? { ...copy, state: "started", failedAttempts: undefined } : copy,
  );
  const index = findIndexByUuid(state, indexUuid);
  if (started === state || !index) return state;
  const inSyncAllocationIds = index.inSyncAllocationIds.with(shard, [report.allocationId]);
  return withIndices(started, [{ ...index, inSyncAllocationIds }]);
}

/** The copy stays in sync, as it is the only one. It is tried again, ever more rarely: a full disk may be cleared. */
export function failShard(state: ClusterState, report: ShardReport & { reason: string }, now: number): ClusterState {
  return replaceCopy(state, report, ({ primary, failedAttempts = 0 }) => ({
    primary,
    state: "unassigned",
    failure: report.reason,
    failedAttempts: failedAttempts + 1,
    retryAt: now + Math.min(FIRST_RETRY_MILLIS * 2 ** failedAttempts, LONGEST_RETRY_MILLIS),
  }));
}

function replaceCopy(
  state: ClusterState,
  { shardId: { indexUuid, shard }, allocationId }: ShardReport,
  replace: (copy: ShardCopy) => ShardCopy,
): ClusterState {
  const shards = state.routing.get(indexUuid);
  const position = shards?.at(shard)?.findIndex((copy) => copy.allocationId === allocationId) ?? -1;
  if (!shards || position < 0) return state;
  const copy = replace(shards[shard][position]);
  if (copy === shards[shard][position]) return state;
  const routing = new Map(state.routing).set(indexUuid, shards.with(shard, shards[shard].with(position, copy)));
  return { ...state, routing };
}
