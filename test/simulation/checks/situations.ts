/** Counts the dangerous situations that runs get into. A check that is never put to the test proves nothing. */
import type { TrawlError } from "../../../node/base/errors.js";
import { dropCopies, markInSync, putMapping } from "../../../node/cluster/master-actions.js";
import { agrees } from "../../../node/engine/terms.js";
import * as replica from "../../../node/shards/replication/replica-actions.js";
import { writeShard, type WriteShardRequest } from "../../../node/shards/shard-actions.js";
import type { Stage } from "../faults/stage.js";
import type { SimulatedCluster } from "../simulated-cluster.js";
import type { Delivery, SimulatedNode } from "../world/simulated-node.js";
import type { ShardView } from "./committed-states.js";
import { readDurableCopy, type DurableCopy } from "./durable-copy.js";

/** The quick set fails unless it reaches each of these. */
export const SITUATIONS = [
  "a deposed primary numbers an operation",
  "a deposed primary is refused by the master",
  "a deposed primary is refused by a replica",
  "two nodes act as the master",
  "a stale copy is passed over",
  "two terms use one sequence number",
  "a replica holds operations that its new primary lacks",
  "a primary is replaced before its resync has ended",
  "a power cut finds operations that are not synced",
  "a primary's disk fails under a write",
  "a retry is answered from the request table",
  "a primary is handed over",
  "a hand-over is cancelled",
  "a recovery copies files",
  "a recovery fails",
  "a new field is refused for its type",
  "a write names an index that has been re-created",
  "a node deletes a copy",
  "a file rots",
  "a read fails",
  "a read returns a wrong bit",
  "a primary opens on a full disk",
  "a full disk refuses a write",
  "the cluster stops before a new shard has started",
  "a replica is lost while etcd has no quorum",
  "a node that was removed still acts on an old state",
  "a node returns with an empty volume",
  "etcd refuses a master's transaction",
  "an etcd transaction times out yet commits",
  "etcd has compacted what a master reads",
  "a commit is too large for one transaction",
  "a restored backup calls a stale copy in sync",
] as const;

export type Situation = (typeof SITUATIONS)[number];

export function countSituations({ cluster }: Stage): void {
  cluster.deliveryListeners.add((delivery) => noteDelivery(cluster, delivery));
  cluster.endListeners.add((node, hasLostPower) => noteEnd(cluster, node, hasLostPower));
  cluster.states.listeners.add((previous) => {
    const masters = cluster.nodes.filter(({ id, services }) => services?.cluster.state.masterNodeId === id);
    if (masters.some((node) => node !== cluster.master)) cluster.world.trace.reach("two nodes act as the master");
    for (const shard of cluster.states.shards.values()) {
      const before = previous.get(shard.key);
      if (before) noteChange(cluster, before, shard);
    }
  });
}

function noteDelivery(
  { states, world: { trace } }: SimulatedCluster,
  { node, action, request, response }: Delivery,
): void {
  const onFailure = (type: string, situation: Situation): void =>
    void response.catch((error: TrawlError) => error.type === type && trace.reach(situation));
  if ([...node.copies.values()].some(({ writer }) => writer.storage.isSealed))
    trace.reach("a primary opens on a full disk");
  if (action === dropCopies.name || action === markInSync.name) {
    onFailure("stale_primary_exception", "a deposed primary is refused by the master");
  } else if (action === replica.append.name || action === replica.align.name) {
    onFailure("stale_primary_exception", "a deposed primary is refused by a replica");
  } else if (action === replica.finishCopy.name) {
    trace.reach("a recovery copies files");
  } else if (action === putMapping.name) {
    onFailure("illegal_argument_exception", "a new field is refused for its type");
  } else if (action === writeShard.name) {
    onFailure("cluster_block_exception", "a full disk refuses a write");
    onFailure("engine_exception", "a primary's disk fails under a write");
    const { indexUuid } = (request as WriteShardRequest).shardId;
    if (states.state.deletedIndices.includes(indexUuid)) trace.reach("a write names an index that has been re-created");
    if (!states.state.nodes.has(node.id)) trace.reach("a node that was removed still acts on an old state");
  }
}

function noteEnd(
  { states, etcd, nodes, world: { trace } }: SimulatedCluster,
  node: SimulatedNode,
  hasLostPower: boolean,
): void {
  const shards = [...states.shards.values()];
  const isUnsynced = [...node.copies.values()].some(
    ({ writer: { storage } }) => storage.localCheckpoint < storage.maxSeqNo,
  );
  if (hasLostPower && isUnsynced) trace.reach("a power cut finds operations that are not synced");
  if (!etcd.hasQuorum && shards.some(({ copies }) => copies.slice(1).some(({ nodeId }) => nodeId === node.id))) {
    trace.reach("a replica is lost while etcd has no quorum");
  }
  if (nodes.every((other) => other === node || !other.process) && shards.some(({ inSync }) => inSync.length === 0)) {
    trace.reach("the cluster stops before a new shard has started");
  }
}

function noteChange(cluster: SimulatedCluster, before: ShardView, shard: ShardView): void {
  const { trace } = cluster.world;
  const [[was], [primary]] = [before.copies, shard.copies];
  const held = (nodeId: string | undefined): DurableCopy => {
    const node = cluster.nodeWithId(nodeId);
    return node ? readDurableCopy(node.disk, `${node.dataPath}/indices/${shard.key}`) : { terms: [], maxSeqNo: -1 };
  };
  if (was.handOverTo !== undefined && primary.handOverTo === undefined) {
    if (primary.allocationId === was.handOverTo) trace.reach("a primary is handed over");
    else if (primary.allocationId === was.allocationId) trace.reach("a hand-over is cancelled");
  }
  const failures = ({ copies }: ShardView): number => copies.reduce((sum, copy) => sum + (copy.failedAttempts ?? 0), 0);
  if (before.copies.slice(1).some(({ state }) => state === "initializing") && failures(shard) > failures(before)) {
    trace.reach("a recovery fails");
  }
  if (primary.state === "unassigned") {
    const outsiders = [...cluster.states.state.nodes.keys()].filter(
      (id) => !shard.inSync.some(({ nodeId }) => nodeId === id),
    );
    if (outsiders.some((id) => held(id).maxSeqNo >= 0)) trace.reach("a stale copy is passed over");
  } else if (shard.term > before.term) {
    const replicas = shard.copies
      .slice(1)
      .filter(({ state }) => state === "started")
      .map(({ nodeId }) => held(nodeId));
    const isAhead = (copy: DurableCopy, other: DurableCopy): boolean =>
      copy.maxSeqNo > other.maxSeqNo || !agrees(copy, other.terms);
    if (replicas.some((copy) => isAhead(copy, held(primary.nodeId))))
      trace.reach("a replica holds operations that its new primary lacks");
    if (
      cluster.nodeWithId(was.nodeId) &&
      [held(primary.nodeId), ...replicas].some(
        (copy) => copy.terms.at(-1)?.[0] !== before.term && isAhead(copy, held(was.nodeId)),
      )
    ) {
      trace.reach("a primary is replaced before its resync has ended");
    }
  }
}
