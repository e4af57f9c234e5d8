/** Single faults. Each strikes a node that is chosen for it, and has undone itself when it settles. */
import { dirname } from "node:path";
import { ETCD_HOST } from "../world/etcd-client.js";
import type { SimulatedNode } from "../world/simulated-node.js";
import type { Stage } from "./stage.js";

export type Fault = (stage: Stage, victim: SimulatedNode) => Promise<void>;

export const FAULTS: Record<string, Fault> = {
  isolation: (stage, { name }) => stage.hold(stage.separate([name])),

  partition(stage, { name }) {
    const side = stage.cluster.hosts.filter((host) => host === name || stage.random.chance(0.3));
    return stage.hold(stage.separate(side));
  },

  "partial partition": (stage, victim) => stage.hold(stage.separate([victim.name], [stage.otherThan(victim).name])),

  "one-sided partition"(stage, { name }) {
    const isDeaf = stage.random.chance(0.5);
    const others = stage.cluster.hosts.filter((host) => host !== name && stage.random.chance(0.7));
    return stage.hold(others.map((host) => (isDeaf ? stage.cut(host, name) : stage.cut(name, host))));
  },

  async "links stall and resume in another order"(stage) {
    const { hosts } = stage.cluster;
    const undos = [];
    for (let i = 0; i < 8; i++) {
      undos.push(stage.cut(stage.random.pick(hosts), stage.random.pick(hosts)));
      await stage.sleep(0.2, 100);
    }
    stage.clients.burst();
    for (const undo of stage.world.shuffled(undos)) {
      await stage.sleep(0.2, 500);
      undo();
    }
  },

  async "connections break"(stage, { name }) {
    const { network, hosts } = stage.cluster;
    for (let i = stage.random.int(1, 3); i > 0; i--) {
      for (const host of hosts) {
        network.breakConnections(name, host, 0.5);
        network.breakConnections(host, name, 0.5);
      }
      await stage.sleep(1, 100);
    }
  },

  "connections are refused"(stage, { name }) {
    const others = stage.cluster.nodes.filter(() => stage.random.chance(0.5));
    return stage.hold(
      others.map((other) =>
        stage.random.chance(0.5) ? stage.refuse(name, other.name) : stage.refuse(other.name, name),
      ),
    );
  },

  async "messages outlive their connections"(stage, { name }) {
    const { network, nodes } = stage.cluster;
    const resets = nodes.map((other) => network.strand(name, other.name, stage.world.span(20, 6000)));
    stage.clients.burst();
    await stage.sleep(2, 50);
    for (const reset of resets) reset();
    await stage.hold([]);
  },

  pause: (stage, victim) => stage.hold([stage.pause(victim)]),

  "one thread stalls": (stage, { process }) => stage.hold(process ? [stage.random.pick(process.threads).pause()] : []),

  "clock jump"(stage, { process }) {
    if (!process) return Promise.resolve();
    const jump = stage.random.pick([-1, 1]) * stage.world.span(100, 20_000);
    process.clockSkewMillis += jump;
    return stage.hold([() => (process.clockSkewMillis -= jump)]);
  },

  crash: (stage, victim) => stage.hold([stage.kill(victim, false)]),

  "power cut": (stage, victim) => stage.hold([stage.kill(victim, true)]),

  async "the whole cluster stops"(stage) {
    const hasLostPower = stage.random.chance(0.7);
    const restarts = stage.cluster.nodes.map((node) => stage.kill(node, hasLostPower));
    await Promise.all(restarts.map((restart) => stage.sleep(10, 4000).then(restart)));
  },

  async "graceful restart"(stage, victim) {
    await victim.stop();
    await stage.hold([() => victim.start()], false);
  },

  async "death in the middle of a disk operation"(stage, victim) {
    let countdown = stage.random.int(0, 20);
    const hasLostPower = stage.random.chance(0.7);
    victim.diskFault = () => {
      if (countdown-- > 0) return undefined;
      victim.process!.isAlive = false;
      const { process } = victim;
      stage.world.scheduler.after(0, () => victim.process === process && victim.kill(hasLostPower));
      return "crash";
    };
    const shard = stage.cluster.anyShard();
    if (shard) void stage.admin.maintain(shard);
    await stage.hold([() => (victim.diskFault = undefined)], false);
    await stage.hold([() => victim.start()], false);
  },

  async "a write or sync fails"(stage, victim) {
    const onlySyncs = stage.random.chance(0.6);
    let countdown = stage.random.int(0, onlySyncs ? 4 : 15);
    victim.diskFault = (operation) => ((onlySyncs && operation !== "sync") || countdown-- !== 0 ? undefined : "error");
    await stage.hold([() => (victim.diskFault = undefined)], false);
    // Only a power cut shows what a failed sync has dropped.
    if (stage.random.chance(0.5)) await stage.hold([stage.kill(victim, true)], false);
  },

  "every write fails"(stage, victim) {
    victim.diskFault = (operation) => (operation === "write" ? "error" : undefined);
    return stage.hold([() => (victim.diskFault = undefined)], false);
  },

  async "disk full"(stage, victim) {
    const { random } = stage;
    // A quota does not show in the free space, and a log may still have room in its last block.
    const [isSeen, sparesLogs] = [random.chance(0.3), random.chance(0.5)];
    const fill = (): void => {
      if (isSeen) victim.disk.freeBytes = 0;
      victim.diskFault = (operation, path) =>
        operation === "write" && !(sparesLogs && path.includes("translog")) ? "full" : undefined;
    };
    fill();
    const shard = stage.cluster.anyShard();
    if (shard) void stage.admin.maintain(shard);
    if (random.chance(0.4)) {
      await stage.sleep(5, 1500);
      stage.kill(victim)();
      fill();
    }
    await stage.hold([() => (victim.diskFault = undefined), () => (victim.disk.freeBytes = Infinity)]);
  },

  "reads fail or return a wrong bit"(stage, { disk }) {
    const { random, cluster, world } = stage;
    const kind = random.pick(["error", "flip"] as const);
    disk.readFault = (path) => {
      // Past its last mark, a wrong bit in a log cannot be told from a torn write.
      if (!path.includes("/indices/") || (kind === "flip" && path.includes("translog")) || !random.chance(0.1)) return;
      cluster.misreadPaths.add(dirname(path));
      world.trace.reach(kind === "error" ? "a read fails" : "a read returns a wrong bit");
      return kind;
    };
    const shard = cluster.anyShard();
    if (shard) void stage.admin.maintain(shard);
    return stage.hold([() => (disk.readFault = () => undefined)], false);
  },

  "slow disk"(stage, victim) {
    victim.diskSlowness = stage.world.span(5, 300);
    return stage.hold([() => (victim.diskSlowness = 1)], false);
  },

  "empty volume"(stage, victim) {
    const { states, world } = stage.cluster;
    const isOnlyCopy = [...states.shards.values()].some(({ inSync }) =>
      inSync.every(({ nodeId }) => nodeId === victim.id),
    );
    if (states.state.version === 0 || (isOnlyCopy && stage.random.chance(0.8))) return Promise.resolve();
    const restart = stage.kill(victim);
    victim.replaceVolume();
    world.trace.reach("a node returns with an empty volume");
    return stage.hold([restart], false);
  },

  "etcd loses its quorum"(stage) {
    const { etcd } = stage.cluster;
    etcd.hasQuorum = false;
    return stage.hold([() => (etcd.hasQuorum = true)]);
  },

  "etcd is out of the master's reach"(stage, victim) {
    const { name } = stage.cluster.master ?? victim;
    const undo = stage.random.chance(0.5) ? stage.cut(name, ETCD_HOST) : stage.cut(ETCD_HOST, name);
    const shard = stage.cluster.anyShard();
    if (shard) void stage.admin.changeReplicas(shard);
    return stage.hold([undo]);
  },

  async "etcd compacts while a new master reads"(stage, victim) {
    const { etcd, master = victim } = stage.cluster;
    const restart = stage.kill(master, false);
    for (let i = 0; i < 100; i++) {
      await stage.sleep(0.3, 3);
      etcd.transact([], [{ key: "other", value: new Uint8Array(1) }]);
      etcd.compact();
    }
    await stage.hold([restart], false);
  },
};
