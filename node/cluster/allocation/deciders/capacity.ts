/** How much a node can hold. */
import { formatBytes } from "../../../base/units.js";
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

function checkDisk(node: NodeInfo, round: Round, ...watermarks: Watermark[]): Verdict {
  const watermark = watermarks.find((one) => round.isPast(one, node.id));
  if (!watermark) return YES;
  const usage = round.diskUsage.get(node.id)!;
  const name = `cluster.routing.allocation.disk.watermark.${watermark}` as const;
  return no(
    `this node has [${formatBytes(usage.availableBytes)}] of [${formatBytes(usage.totalBytes)}] free, and ` +
      `[${name}] of [${round.rules.setting(name)}] asks for [${formatBytes(round.rules.reserve(watermark, usage))}]`,
  );
}

export const diskThreshold: Decider = {
  name: "disk_threshold",
  satisfied: "this node's disk has room",
  canAllocate(subject, node, round) {
    if (isReturning(subject, node)) return checkDisk(node, round, "flood_stage");
    if (subject.need === "create") {
      const verdict = checkDisk(node, round, "high");
      // An empty primary takes no room, and a machine that is nearly full should still run.
      return verdict === YES || subject.policy.nodes.every(({ id }) => round.isPast("high", id)) ? YES : verdict;
    }
    const verdict = checkDisk(node, round, "high", "low");
    const source = subject.copy.nodeId;
    if (verdict !== YES || !source || !round.isPast("high", source) || round.counts.on(source).leaving === 0) {
      return verdict;
    }
    return throttle("another shard is leaving the full disk, which may free enough");
  },
  canRemain: (_, node, round) => checkDisk(node, round, "high"),
};
