/** Sequences of faults that chance alone would seldom put together. Each starts from a shard, under writes. */
import type { ShardView } from "../checks/committed-states.js";
import { ETCD_HOST } from "../world/etcd-client.js";
import type { SimulatedNode } from "../world/simulated-node.js";
import { FAULTS } from "./faults.js";
import { restoreEtcd } from "./restore.js";
import { PAST_EVERY_TIMEOUT_MILLIS, type Stage, type Undo } from "./stage.js";

/** The nodes of the shard's copies, the primary's first. There is at least one. */
export type Plot = (stage: Stage, shard: ShardView, holders: SimulatedNode[]) => Promise<void>;

function now({ cluster }: Stage, { key }: ShardView): ShardView | undefined {
  return cluster.states.shards.get(key);
}

function nextTerm(stage: Stage, shard: ShardView): Promise<boolean> {
  const { term } = now(stage, shard) ?? shard;
  return stage.cluster.nextState(() => now(stage, shard)?.term !== term, PAST_EVERY_TIMEOUT_MILLIS);
}

/** Has the primary die with operations that the first replica, its likely successor, never got. */
async function leaveOrphans(stage: Stage, shard: ShardView, [primary, successor]: SimulatedNode[]): Promise<Undo> {
  const undo = stage.cut(primary.name, successor?.name ?? ETCD_HOST);
  for (let i = stage.random.int(1, 3); i > 0; i--) void stage.clients.writeTo(shard.index, shard.shard);
  await stage.sleep(5, 40);
  if (stage.random.chance(0.5)) await Promise.race([stage.admin.maintain(shard), stage.sleep(20, 50)]);
  const restart = stage.kill(primary, false);
  if (successor) stage.cluster.network.breakConnections(primary.name, successor.name);
  stage.world.scheduler.after(stage.world.span(1, 300), undo);
  return restart;
}

export const PLOTS: Record<string, Plot> = {
  async "a primary that is cut off goes on writing"(stage, shard, [primary]) {
    const undos = stage.separate([primary.name]);
    void stage.clients.writeTo(shard.index, shard.shard, primary);
    await stage.sleep(1, 20);
    for (let i = 0; i < 3; i++) void stage.clients.request(primary);
    for (const host of stage.cluster.hosts) stage.cluster.network.breakConnections(primary.name, host, 0.5);
    await stage.hold(undos, true);
  },

  async "a request to drop a replica arrives late"(stage, shard, [primary, replica]) {
    const { master } = stage.cluster;
    if (!replica || !master || master === primary) return;
    const undos = [stage.cut(primary.name, master.name), stage.refuse(primary.name, replica.name)];
    void stage.clients.writeTo(shard.index, shard.shard, primary);
    await stage.hold(undos, true);
  },

  async "the primary dies with operations on one replica only"(stage, shard, holders) {
    await stage.hold([await leaveOrphans(stage, shard, holders)], false);
  },

  async "the successor dies in the middle of its resync"(stage, shard, holders) {
    const [, successor, other] = holders;
    const restart = await leaveOrphans(stage, shard, holders);
    const undo = other && stage.random.chance(0.5) ? [stage.cut(successor.name, other.name)] : [];
    await nextTerm(stage, shard);
    stage.clients.burst();
    await stage.sleep(0.5, 30);
    await stage.hold([restart, ...undo, ...(successor ? [stage.kill(successor, false)] : [])], false);
  },

  async "the successor moves in the middle of its resync"(stage, shard, holders) {
    const [, successor, other] = holders;
    const restart = await leaveOrphans(stage, shard, holders);
    const undo = other ? [stage.cut(successor.name, other.name)] : [];
    await nextTerm(stage, shard);
    restart();
    await Promise.all([successor && FAULTS["graceful restart"](stage, successor), stage.hold(undo, false)]);
  },

  async "a stale copy returns first"(stage, shard, [primary, ...replicas]) {
    const restarts = replicas.map((replica) => stage.kill(replica, false));
    await stage.clients.writeTo(shard.index, shard.shard);
    const restartPrimary = stage.kill(primary);
    await stage.hold(restarts, false);
    await stage.hold([restartPrimary]);
  },

  async "a replica fails while etcd is down"(stage, shard, holders) {
    const { etcd } = stage.cluster;
    etcd.hasQuorum = false;
    const restart = stage.kill(holders.at(-1)!);
    void stage.clients.writeTo(shard.index, shard.shard);
    await stage.hold([() => (etcd.hasQuorum = true), restart]);
  },

  async "a reply to a write is lost"(stage, shard, [primary]) {
    const coordinator = stage.otherThan(primary);
    for (let i = 0; i < 3; i++) void stage.clients.request(coordinator);
    void stage.clients.writeTo(shard.index, shard.shard, coordinator);
    await stage.cluster.nextDelivery(({ node, action }) => node === primary && action === "shard/write", 100);
    const undos = [stage.cut(primary.name, coordinator.name)];
    await stage.sleep(2, 40);
    stage.cluster.network.breakConnections(coordinator.name, primary.name);
    if (stage.random.chance(0.5)) undos.push(stage.kill(primary));
    await stage.hold(undos, false);
  },

  async "a write arrives after its own retry"(stage, shard, [primary]) {
    const coordinator = stage.otherThan(primary);
    await stage.clients.writeTo(shard.index, shard.shard, coordinator);
    const reset = stage.cluster.network.strand(coordinator.name, primary.name, stage.world.span(50, 1000));
    for (let i = stage.random.int(1, 4); i > 0; i--) void stage.clients.request(coordinator);
    await stage.sleep(1, 5);
    reset();
    await stage.sleep(20, 50);
    await stage.hold([], false);
  },

  async "a copy moves"(stage, shard, holders) {
    stage.admin.move(shard, stage.random.pick([holders[0], ...holders]));
    for (let i = 0; i < 8; i++) await stage.sleep(1, 15).then(() => void stage.clients.request());
  },

  async "a hand-over is cancelled"(stage, shard, [primary]) {
    const { cluster } = stage;
    const target = stage.admin.move(shard, primary);
    if (!target || !(await cluster.nextState(() => now(stage, shard)?.copies[0].handOverTo !== undefined, 2000)))
      return;
    stage.clients.burst();
    await stage.sleep(0.1, 3);
    if (stage.random.chance(0.3)) await stage.hold([stage.kill(target, false)], false);
    else await stage.admin.cancel(shard, target, cluster.master);
  },

  async "a recovery loses its source"(stage, shard, holders) {
    const [primary] = holders;
    const target = stage.admin.move(shard, primary) ?? holders.at(-1)!;
    if (holders.includes(target)) void stage.admin.cancel(shard, target);
    await stage.cluster.nextDelivery(({ node, action }) => node === target && action.startsWith("replica/"), 2000);
    stage.clients.burst();
    await stage.sleep(0.2, 15);
    await stage.hold(
      stage.random.chance(0.7)
        ? [stage.refuse(primary.name, target.name)]
        : stage.separate([primary.name], [target.name]),
    );
  },

  async "the cluster dies under a new index"(stage, _, [victim]) {
    void stage.admin.recreateIndex();
    const { states } = stage.cluster;
    await stage.cluster.nextState(() => [...states.shards.values()].some(({ inSync }) => inSync.length === 0), 2000);
    await stage.sleep(0.1, 5);
    await FAULTS["the whole cluster stops"](stage, victim);
  },

  async "an index is re-created behind a node's back"(stage, _, holders) {
    const { name } = stage.random.pick(holders);
    const undo = stage.cut(stage.cluster.master?.name ?? ETCD_HOST, name);
    await Promise.all([stage.admin.recreateIndex(), stage.hold([undo], false)]);
  },

  async "the master sleeps on a commit"(stage, shard, [victim]) {
    const { master = victim } = stage.cluster;
    void stage.admin.changeReplicas(shard);
    await stage.cluster.nextDelivery(({ node, action }) => node === master && action.startsWith("master/"), 500);
    await stage.hold([stage.pause(master)], true);
  },

  "etcd is restored from a backup": restoreEtcd,
};
