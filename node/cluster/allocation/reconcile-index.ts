/** Brings an index's copies in line with its settings, the nodes and the clock. It chooses no node. */
import { parseDuration } from "../../base/units.js";
import { isMounted, isUnknown, type IndexMetadata, type ShardCopy } from "../cluster-state.js";
import { parseReplicaRange } from "../settings/setting-types.js";
import type { Round } from "./round.js";
import { dropReplica, isMoveTarget, moveTargetOf, updateCopy, type ShardGroup } from "./shard-group.js";

const DELAY = "index.unassigned.node_left.delayed_timeout";

const STEPS: readonly ((group: ShardGroup, index: IndexMetadata, round: Round) => ShardGroup)[] = [
  fitReplicas,
  cancelPointlessMove,
  askForHandOver,
  updateWaits,
  remountElsewhere,
  forgetAbsentCopies,
];

export function reconcileIndex(round: Round, name: string): void {
  autoExpand(round, name);
  const index = round.index(name);
  if (round.routing(name).length === 0) round.setRouting(name, firstRouting(index, round.now));
  for (let shard = 0; shard < index.numberOfShards; shard++) {
    const group = STEPS.reduce((current, step) => step(current, index, round), round.group(name, shard));
    round.setGroup(name, shard, group);
  }
}

/** How long a copy waits for the node that it was on. */
export function delayMillis({ settings }: IndexMetadata, minMillis: number): number {
  return Math.max(parseDuration(String(settings[DELAY] ?? "1m"), DELAY), minMillis);
}

/** Nothing unless the number of replicas follows the number of nodes. */
export function replicaRangeOf({ settings }: IndexMetadata): ReturnType<typeof parseReplicaRange> {
  return parseReplicaRange(String(settings["index.auto_expand_replicas"] ?? false));
}

function autoExpand(round: Round, name: string): void {
  const index = round.index(name);
  const range = replicaRangeOf(index);
  if (!range) return;
  const { hostCount, nodes } = round.policy(name);
  const places = round.rules.separateHosts ? hostCount : nodes.length;
  // A filter that matches nothing is a mistake, and no reason to throw replicas away.
  if (places === 0 && index.numberOfReplicas >= range.min && index.numberOfReplicas <= range.max) return;
  const numberOfReplicas = Math.max(range.min, Math.min(range.max, places - 1));
  if (numberOfReplicas === index.numberOfReplicas) return;
  const settings = { ...index.settings, "index.number_of_replicas": String(numberOfReplicas) };
  round.setIndex({ ...index, numberOfReplicas, settings, settingsVersion: index.settingsVersion + 1 });
}

/** The copies of a reopened index remember the nodes that hold their data. */
function firstRouting({ inSync, numberOfReplicas }: IndexMetadata, now: number): ShardCopy[][] {
  return inSync.map((holders) =>
    Array.from({ length: numberOfReplicas + 1 }, (_, position) => ({
      primary: position === 0,
      state: "unassigned",
      lastNodeId: isUnknown(holders) ? undefined : holders.at(position)?.nodeId,
      unassignedAt: now,
      unassignedReason: isUnknown(holders)
        ? "CLUSTER_RECOVERED"
        : holders.length === 0
          ? "INDEX_CREATED"
          : "INDEX_REOPENED",
    })),
  );
}

function fitReplicas(group: ShardGroup, index: IndexMetadata, round: Round): ShardGroup {
  const replicas = group.copies.filter((copy) => !copy.primary && !isMoveTarget(copy));
  const missing = index.numberOfReplicas - replicas.length;
  if (missing === 0) return group;
  if (missing > 0) {
    const added = Array.from({ length: missing }, (): ShardCopy => ({
      primary: false,
      state: "unassigned",
      unassignedAt: round.now,
      unassignedReason: "REPLICA_ADDED",
    }));
    return { ...group, copies: [...group.copies, ...added] };
  }
  const { positions } = round.policy(index.name);
  const worth = ({ state, nodeId, lastNodeId }: ShardCopy): number => {
    if (nodeId === undefined) return lastNodeId === undefined ? 0 : 1;
    if (state === "initializing") return 2;
    return positions.has(nodeId) ? 4 : 3;
  };
  const weight = ({ nodeId = "" }: ShardCopy): number => round.weight(index.uuid, nodeId);
  const surplus = replicas.sort((a, b) => worth(a) - worth(b) || weight(b) - weight(a)).slice(0, -missing);
  return surplus.flatMap((copy) => [moveTargetOf(group.copies, copy) ?? [], copy].flat()).reduce(dropReplica, group);
}

function cancelPointlessMove(group: ShardGroup, index: IndexMetadata, round: Round): ShardGroup {
  const target = group.copies.find(isMoveTarget);
  if (!target) return group;
  const isWelcome = round.policy(index.name).positions.has(target.nodeId!) && !isStopping(target, round);
  return isWelcome ? group : dropReplica(group, target);
}

function isStopping({ nodeId }: ShardCopy, { nodes }: Round): boolean {
  return nodes.get(nodeId!)?.stopping === true;
}

function askForHandOver(group: ShardGroup, _: IndexMetadata, round: Round): ShardGroup {
  const [primary] = group.copies;
  if (primary.state !== "started") return group;
  const handOverTo = successorOf(group.copies, round)?.allocationId;
  return handOverTo === primary.handOverTo ? group : updateCopy(group, primary, { handOverTo });
}

function successorOf(copies: readonly ShardCopy[], round: Round): ShardCopy | undefined {
  const [primary] = copies;
  const target = moveTargetOf(copies, primary);
  if (target?.state === "started") return target;
  if (!isStopping(primary, round)) return undefined;
  const candidates = copies.filter((copy) => copy.state === "started" && !isStopping(copy, round));
  const primaries = ({ nodeId }: ShardCopy): number => round.counts.on(nodeId!).primaries;
  return (
    candidates.find((copy) => copy.allocationId === primary.handOverTo) ??
    candidates.sort((a, b) => primaries(a) - primaries(b)).at(0)
  );
}

/** Waits that are over are cleared, so that those left in the state all lie ahead. */
function updateWaits(group: ShardGroup, index: IndexMetadata, round: Round): ShardGroup {
  const { now, nodes, rules } = round;
  return group.copies.reduce((current, copy) => {
    const { lastNodeId, unassignedAt = 0 } = copy;
    const isAway = lastNodeId !== undefined && !nodes.has(lastNodeId) && !rules.drainingNodes.has(lastNodeId);
    const isAwaited = isAway && group.inSync.length > 0;
    const delayed = (isAwaited && now < unassignedAt + delayMillis(index, rules.minDelayMillis)) || undefined;
    const retryAt = copy.retryAt !== undefined && copy.retryAt > now ? copy.retryAt : undefined;
    return delayed === copy.delayed && retryAt === copy.retryAt
      ? current
      : updateCopy(current, copy, { delayed, retryAt });
  }, group);
}

/** A mounted shard loses nothing with its copies. Without an in-sync set, any node may fill it from the repository. */
function remountElsewhere(group: ShardGroup, index: IndexMetadata, { nodes }: Round): ShardGroup {
  const [primary] = group.copies;
  if (primary.state !== "unassigned" || group.inSync.length === 0 || !isMounted(index)) return group;
  const mayReopen = primary.delayed === true || group.inSync.some(({ nodeId }) => nodes.has(nodeId));
  return mayReopen && primary.failure === undefined ? group : { ...group, inSync: [] };
}

/** With every copy started the others are not needed, and their nodes may delete them. */
function forgetAbsentCopies(group: ShardGroup): ShardGroup {
  const { copies, inSync } = group;
  if (inSync.length === copies.length || copies.some((copy) => copy.state !== "started")) return group;
  return {
    ...group,
    inSync: inSync.filter((entry) => copies.some((copy) => copy.allocationId === entry.allocationId)),
  };
}
