/** Restores etcd from a backup, and then does what docs/masters.md asks of the administrator. */
import { isUnknown, type ClusterState } from "../../../node/cluster/cluster-state.js";
import { findIndexByUuid } from "../../../node/cluster/index-lookup.js";
import { findStoredCopies } from "../../../node/coordinator/admin/stored-copies.js";
import { shardsOf, type ShardView } from "../checks/committed-states.js";
import { readDurableCopy } from "../checks/durable-copy.js";
import type { SimulatedNode } from "../world/simulated-node.js";
import type { Stage } from "./stage.js";

const restored = new WeakSet<Stage>();

export async function restoreEtcd(stage: Stage, shard: ShardView, holders: SimulatedNode[]): Promise<void> {
  const { cluster, admin, world, random } = stage;
  const { etcd, states } = cluster;
  // Once in a run: between two restores, a clock must not jump back.
  if (restored.has(stage)) return;
  restored.add(stage);
  if (random.chance(0.2)) {
    void admin.recreateIndex();
    await cluster.nextState(() => [...states.shards.values()].some(({ inSync }) => inSync.length === 0), 2000);
  }
  world.trace.note("fault", "backs etcd up");
  const backup = etcd.backUp();
  const shardsThen = states.shards;

  if (random.chance(0.2)) await admin.recreateIndex();
  const victims = world.shuffled(holders).slice(0, random.int(0, 2));
  const restarts = [];
  for (const victim of victims) {
    stage.clients.burst();
    await stage.sleep(1, 20);
    restarts.push(stage.kill(victim));
    await stage.clients.writeTo(shard.index, shard.shard);
  }
  etcd.hasQuorum = false;
  for (const node of cluster.nodes) if (random.chance(0.3)) restarts.push(stage.kill(node));
  await stage.hold([]);
  world.trace.note("fault", "restores etcd");
  const lost = states.state;
  etcd.restore(backup);
  etcd.hasQuorum = true;
  for (const { key, inSync } of states.shards.values()) {
    const isDropped = ({ nodeId }: { nodeId: string }): boolean => !inSync.some((entry) => entry.nodeId === nodeId);
    if (shardsThen.get(key)?.inSync.some(isDropped)) world.trace.reach("a restored backup calls a stale copy in sync");
  }
  await Promise.all(restarts.map((restart) => stage.sleep(1, 3000).then(restart)));

  const hasNewMaster = (): boolean => states.state.epoch !== lost.epoch && states.state.masterNodeId !== undefined;
  while (!hasNewMaster()) await admin.touchMaster().then(() => stage.sleep(50, 500));
  for (let undecided; (undecided = [...states.shards.values()].find(({ inSync }) => isUnknown(inSync)));) {
    if (undecided.copies[0].state === "unassigned") await repair(stage, undecided, lost);
    await stage.sleep(20, 300);
  }
  checkDataIsKept(stage, lost);
}

/** Takes the next step for one shard, if it can. `lost` is the last state before the restore. */
async function repair({ cluster, admin }: Stage, view: ShardView, lost: ClusterState): Promise<void> {
  const { index, shard } = view;
  const wanted = findIndexByUuid(lost, index.uuid);
  if (!wanted) return admin.deleteIndex(index.name);
  const fields = Object.keys(wanted.mapping.properties as object);
  if (fields.some((field) => !(field in (index.mapping.properties as object)))) return admin.putMapping(wanted);

  const answer = await cluster.anyNode()?.run(async (node) => {
    const { epoch, nodes } = node.cluster.state;
    return { epoch, nodes, ...(await findStoredCopies(node, { indexUuid: index.uuid, shard })) };
  });
  if (!answer || answer.epoch === lost.epoch || answer.failures.length > 0) return;
  if (!cluster.dataNodes.every(({ id }) => answer.nodes.has(id))) return;
  const inSync = wanted.inSync[shard];
  // Nothing brings back writes whose every volume has been replaced.
  if (inSync.length > 0 && !inSync.some(({ nodeId }) => cluster.nodeWithId(nodeId)))
    return admin.deleteIndex(index.name);
  const best = answer.copies.find(({ last }) => last);
  if (best) return admin.forcePrimary(view, "allocate_stale_primary", best.info.id);
  return admin.forcePrimary(view, "allocate_empty_primary", cluster.dataNodes[0].id);
}

function checkDataIsKept({ cluster, world }: Stage, lost: ClusterState): void {
  const { shards, state } = cluster.states;
  for (const { key, name, index, inSync } of shardsOf(lost)) {
    if (shards.has(key) || state.deletedIndices.includes(index.uuid)) continue;
    for (const node of inSync.flatMap(({ nodeId }) => cluster.nodeWithId(nodeId) ?? [])) {
      const { problem } = readDurableCopy(node.disk, `${node.dataPath}/indices/${key}`);
      if (problem) world.violate("data that a backup does not mention stays", `${name} on ${node.name}: ${problem}`);
    }
  }
}
