/** How much a node can hold. */
import { formatBytes } from "../../../base/units.js";
import { shardKey, type DiskSpace } from "../../change.js";
import type { NodeInfo } from "../../cluster-state.js";
import { limitOf, type Watermark } from "../allocation-rules.js";
import { isReturning, type Decider, type Subject } from "../decider.js";
import type { Round } from "../round.js";
import { no, throttle, YES, type Verdict } from "../verdict.js";

const INDEX_LIMIT = "index.routing.allocation.total_shards_per_node";
const CLUSTER_LIMIT = "cluster.routing.allocation.total_shards_per_node";

function checkCounts({ index }: Subject, node: NodeInfo, { counts, rules }: Round, added: number): Verdict {
  const ofIndex = counts.ofIndex(index.uuid).get(node.id) ?? 0;
  const limit = limitOf(index.settings[INDEX_LIMIT] ?? -1);
  if (ofIndex + added > limit) {
    return no(`this node holds [${ofIndex}] shards of the index, and [${INDEX_LIMIT}] is [${limit}]`);
  }
  const { copies } = counts.on(node.id);
  if (copies + added <= rules.maxCopiesPerNode) return YES;
  return no(`this node holds [${copies}] shards, and [${CLUSTER_LIMIT}] is [${rules.maxCopiesPerNode}]`);
}

export const shardsLimit: Decider = {
  name: "shards_limit",
  satisfied: "this node is within the limits on shards per node",
  canAllocate: (subject, node, round) => checkCounts(subject, node, round, 1),
  canRemain: (subject, node, round) => checkCounts(subject, node, round, 0),
};

function checkDisk(disk: DiskSpace | undefined, round: Round, watermarks: readonly Watermark[], when = "has"): Verdict {
  const watermark = watermarks.find((one) => round.isPast(one, disk));
  if (!watermark || !disk) return YES;
  const name = `cluster.routing.allocation.disk.watermark.${watermark}` as const;
  return no(
    `this node ${when} [${formatBytes(Math.max(0, disk.availableBytes))}] of [${formatBytes(disk.totalBytes)}] free, and ` +
      `[${name}] of [${round.rules.setting(name)}] asks for [${formatBytes(round.rules.reserve(watermark, disk))}]`,
  );
}

/** A shard that would carry the disk past the high watermark would only have to leave again. */
function checkFit({ index, shard, group }: Subject, disk: DiskSpace | undefined, round: Round): Verdict {
  const bytes = round.diskUsage.get(group.copies[0].nodeId ?? "")?.largeShards?.get(shardKey(index.uuid, shard));
  if (!disk || bytes === undefined) return YES;
  const after = { totalBytes: disk.totalBytes, availableBytes: disk.availableBytes - bytes };
  const isEnforced = round.rules.reserve("high", disk) > 0;
  return isEnforced ? checkDisk(after, round, ["high"], `would, with the shard's [${formatBytes(bytes)}], have`) : YES;
}

export const diskThreshold: Decider = {
  name: "disk_threshold",
  satisfied: "this node's disk has room",
  canAllocate(subject, node, round) {
    const { index, shard, copy, policy, need } = subject;
    const disk = round.diskUsage.get(node.id);
    if (isReturning(subject, node)) return checkDisk(disk, round, ["flood_stage"]);
    if (need === "create") {
      const verdict = checkDisk(disk, round, ["high"]);
      // An empty primary takes no room, and a machine that is nearly full should still run.
      return verdict === YES || policy.nodes.every(({ id }) => round.isPast("high", round.diskUsage.get(id)))
        ? YES
        : verdict;
    }
    const now = checkDisk(disk, round, ["high", "low"]);
    const verdict = now === YES ? checkFit(subject, disk, round) : now;
    const source = copy.nodeId;
    if (verdict !== YES || !source || round.counts.on(source).leaving === 0) return verdict;
    const isFleeing = round.isPast("high", round.diskOf(source, index.uuid, shard));
    return isFleeing ? throttle("another shard is leaving the full disk, which may free enough") : YES;
  },
  canRemain: ({ index, shard }, node, round) => checkDisk(round.diskOf(node.id, index.uuid, shard), round, ["high"]),
};
