/** What must hold once the faults have stopped. */
import type { TrawlError } from "../../../node/base/errors.js";
import type { ShardStorage } from "../../../node/engine/shard-storage.js";
import { shardFor } from "../../../node/cluster/routing.js";
import { termAt } from "../../../node/engine/terms.js";
import { getDocuments, shardStats } from "../../../node/shards/shard-actions.js";
import type { Stage } from "../faults/stage.js";
import type { SimulatedCluster } from "../simulated-cluster.js";
import type { SimulatedNode } from "../world/simulated-node.js";
import type { ShardView } from "./committed-states.js";
import { checkHistory, type LoggedOperation } from "./history.js";
import { nameOf } from "./writes.js";

/** The longest back-off of a failed copy, and half as much again. */
const SETTLE_MILLIS = 90_000;

export async function checkRecovery(stage: Stage): Promise<void> {
  const { cluster, clients, world } = stage;
  await settle(stage);
  for (const { name, index, shard } of cluster.states.shards.values()) {
    if (!(await clients.writeTo(index, shard))) world.violate("a green cluster takes writes", `${name} took none`);
  }
  await settle(stage);
  for (const shard of cluster.states.shards.values()) await checkShard(stage, shard);
}

/** Damages a file of a copy that has a peer. Whenever that is noticed, the copy must be rebuilt, and never served. */
export async function checkRepair(stage: Stage): Promise<void> {
  const { cluster, world, random } = stage;
  const shard = cluster.anyShard();
  if (!shard || shard.copies.length < 2) return;
  const node = random.pick(cluster.nodesOf(shard.copies));
  node.kill(false);
  await cluster.until(() => !cluster.states.state.nodes.has(node.id), SETTLE_MILLIS);
  const directory = `${node.dataPath}/indices/${shard.key}`;
  const path = `${directory}/${random.pick(node.disk.list(directory))}`;
  const bytes = node.disk.contents(path);
  bytes[random.int(0, bytes.length - 1)] ^= 1 << random.int(0, 7);
  node.disk.setContents(path, bytes);
  cluster.ledger.damagedNode = node;
  world.trace.note("fault", "flips a bit", () => path);
  world.trace.reach("a file rots");
  node.start();
  const check = (): Promise<void> => settle(stage).then(() => checkShard(stage, cluster.states.shards.get(shard.key)!));
  await check().catch(async (error: TrawlError) => {
    if (error.type !== "corrupt_index_exception") throw error;
    await stage.sleep(500, 1000);
    await check();
  });
}

async function settle(stage: Stage): Promise<void> {
  const { cluster, world, admin } = stage;
  const isSettled = (): boolean => {
    // No protocol survives the loss of every volume that had the data. Such an index stays red until it is deleted.
    const lost = [...cluster.states.shards.values()].find(
      ({ inSync }) => inSync.length > 0 && !inSync.some(({ nodeId }) => cluster.nodeWithId(nodeId)),
    );
    if (lost?.copies[0].state === "unassigned" && admin.pending === 0) {
      world.trace.reach("a shard loses every in-sync volume");
      void admin.deleteIndex(lost.index.name);
    }
    return unrest(stage) === undefined;
  };
  if (await cluster.until(isSettled, SETTLE_MILLIS)) return;
  world.violate("the cluster settles", `${unrest(stage)}: ${cluster.states.describe()}`);
}

/** Why the cluster is not green and idle, if it is not. */
export function unrest({ cluster, clients, admin }: Stage): string | undefined {
  const { state, shards } = cluster.states;
  for (const { name, id, services } of cluster.nodes) {
    const view = services?.cluster.state;
    if (!state.nodes.has(id) || view?.masterNodeId === undefined) return `${name} has no master`;
    if (view.version !== state.version) return `${name} is at version ${view.version}`;
  }
  if (state.nodes.size !== cluster.nodes.length) return "a node that is gone is still a member";
  for (const shard of shards.values()) {
    if (shard.copies.some((copy) => copy.state !== "started" || copy.replaces || copy.handOverTo))
      return `${shard.name} is not green`;
    const positions = cluster.nodesOf(shard.copies).map((node) => storageOf(node, shard));
    if (positions.some((storage) => !storage)) return `a copy of ${shard.name} is not open`;
    const ends = positions.map((storage) => `${termAt(storage!.terms, storage!.maxSeqNo) ?? 0}:${storage!.maxSeqNo}`);
    if (new Set(ends).size > 1) return `the copies of ${shard.name} end at ${ends.join(", ")}`;
    if (positions.some((storage) => storage!.globalCheckpoint < storage!.maxSeqNo))
      return `the global checkpoint of ${shard.name} lags`;
  }
  return clients.pending + admin.pending > 0
    ? `${clients.pending} client and ${admin.pending} admin requests are unanswered`
    : undefined;
}

function storageOf({ copies }: SimulatedNode, { index, shard }: ShardView): ShardStorage | undefined {
  const copy = [...copies.values()].findLast(
    ({ shardId }) => shardId.indexUuid === index.uuid && shardId.shard === shard,
  );
  return copy && !copy.writer.isStopped ? copy.writer.storage : undefined;
}

async function checkShard({ cluster, clients, world }: Stage, view: ShardView): Promise<void> {
  if (world.violation) return;
  const { key, index, shard, copies } = view;
  const holders = cluster.nodesOf(copies);
  const history = cluster.ledger.historyOf(key, storageOf(holders[0], view)!);
  const writes = clients.writes.filter(
    ({ indexUuid, id }) => indexUuid === index.uuid && (id === undefined || shardFor(index, id, undefined) === shard),
  );
  const documents = checkHistory(world, history, writes);
  for (const { primaryTerm, seqNo, source } of history) {
    const properties = index.mapping.properties as Record<string, { type: string } | undefined>;
    for (const [field, value] of Object.entries(JSON.parse(source ?? "{}") as object)) {
      if (properties[field] && (typeof value !== "string" || properties[field].type === "text")) continue;
      world.violate(
        "a mapping is committed before it is used",
        `${view.name} ${nameOf({ primaryTerm, seqNo })} has ${field}`,
      );
    }
  }
  const ids = [...new Set([...history, ...writes].flatMap(({ id }) => id ?? []))];
  await Promise.all(holders.map((node) => checkCopy(cluster, node, view, ids, documents)));
}

/** Reads the copy as a search would, from its segments. */
async function checkCopy(
  { world }: SimulatedCluster,
  node: SimulatedNode,
  { name, index, shard }: ShardView,
  ids: readonly string[],
  expected: ReadonlyMap<string, LoggedOperation>,
): Promise<void> {
  const shardId = { indexUuid: index.uuid, shard };
  const { transport } = node.services!;
  const found = await transport.send(node.id, getDocuments, { shardId, ids, realtime: false, refresh: true });
  const { count } = (await transport.send(node.id, shardStats, { shardId })).docs;
  const differs = (details: string): void =>
    world.violate("the copies are identical", `${name} on ${node.name} has ${details}`);
  if (count !== expected.size) differs(`${count} documents and not ${expected.size}`);
  ids.forEach((id, i) => {
    const [stored, wanted] = [found[i], expected.get(id)];
    const has = stored && `${nameOf(stored)} v${stored.version} ${Buffer.from(stored.source).toString()}`;
    const should = wanted && `${nameOf(wanted)} v${wanted.version} ${wanted.source}`;
    if (has !== should) differs(`${id} as ${has} and not ${should}`);
  });
}
