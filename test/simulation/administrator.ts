import type { Action } from "../../node/base/action.js";
import { reroute, type Command } from "../../node/cluster/allocation/allocation-actions.js";
import type { IndexMetadata } from "../../node/cluster/cluster-state.js";
import {
  askMaster,
  createIndex,
  deleteIndices,
  queryMaster,
  updateMapping,
  updateSettings,
  waitForTasks,
} from "../../node/cluster/master-actions.js";
import type { NodeServices } from "../../node/coordinator/node-services.js";
import { flushShard, forceMergeShard, refreshShard, type ShardRequest } from "../../node/shards/shard-actions.js";
import type { ShardView } from "./checks/committed-states.js";
import { INDEX_NAMES } from "./clients.js";
import type { SimulatedCluster } from "./simulated-cluster.js";
import type { SimulatedNode } from "./world/simulated-node.js";

const MAPPING = { properties: { write: { type: "long" }, trail: { type: "object", enabled: false } } };
const MASTER_MILLIS = 5000;

/** Each index takes one value of each, so that small runs reach what takes gigabytes or hours by default. */
const SETTING_CHOICES = {
  "index.number_of_shards": ["1", "1", "2"],
  "index.unassigned.node_left.delayed_timeout": ["0ms", "1s", "6s"],
  "index.refresh_interval": ["1s", "5s", "50ms"],
  "index.gc_deletes": ["60s", "5ms"],
  "index.translog.flush_threshold_size": ["512mb", "512mb", "512mb", "2kb"],
  "index.translog.retention.size": ["512mb", "512mb", "1b"],
};

/** Changes indices and moves shards, through any node. A request may fail: the checks go by what etcd commits. */
export class Administrator {
  pending = 0;

  constructor(private readonly cluster: SimulatedCluster) {}

  createIndex(name: string): Promise<void> {
    const { random } = this.cluster.world;
    const settings = Object.fromEntries(
      Object.entries(SETTING_CHOICES).map(([key, values]) => [key, random.pick(values)]),
    );
    settings["index.number_of_replicas"] = this.#replicaCount();
    const request = { name, settings, mappings: MAPPING };
    return this.#ask(`creates ${name} ${JSON.stringify(settings)}`, (node) =>
      askMaster(node, createIndex, request, MASTER_MILLIS),
    );
  }

  deleteIndex(name: string): Promise<void> {
    const indexUuids = [this.cluster.states.state.indices.get(name)?.uuid ?? "none"];
    return this.#ask(`deletes ${name}`, (node) => askMaster(node, deleteIndices, { indexUuids }, MASTER_MILLIS));
  }

  async recreateIndex(): Promise<void> {
    const name = INDEX_NAMES[1];
    if (this.cluster.states.state.indices.has(name)) await this.deleteIndex(name);
    await this.createIndex(name);
  }

  changeReplicas({ index }: ShardView): Promise<void> {
    const count = this.#replicaCount();
    const request = { indexUuids: [index.uuid], settings: { "index.number_of_replicas": count } };
    return this.#ask(`gives ${index.name} ${count} replicas`, (node) =>
      askMaster(node, updateSettings, request, MASTER_MILLIS),
    );
  }

  /** Returns the node that it has asked the copy to move to, at once. */
  move({ index, shard, copies }: ShardView, from: SimulatedNode | undefined): SimulatedNode | undefined {
    const { cluster } = this;
    const to = cluster.world.random.pick(cluster.dataNodes.filter((node) => !cluster.nodesOf(copies).includes(node)));
    if (from && to)
      void this.#reroute({ kind: "move", index: index.name, shard, from_node: from.name, to_node: to.name });
    return from && to;
  }

  cancel({ index, shard }: ShardView, node: SimulatedNode, through?: SimulatedNode): Promise<void> {
    return this.#reroute({ kind: "cancel", index: index.name, shard, node: node.name, allow_primary: true }, through);
  }

  forcePrimary(
    { index, shard }: ShardView,
    kind: "allocate_stale_primary" | "allocate_empty_primary",
    node: string,
  ): Promise<void> {
    return this.#reroute({ kind, index: index.name, shard, node, accept_data_loss: true });
  }

  putMapping({ name, uuid, mapping }: IndexMetadata): Promise<void> {
    return this.#ask(`maps ${name}`, (node) =>
      askMaster(node, updateMapping, { indexUuids: [uuid], mapping }, MASTER_MILLIS),
    );
  }

  /** A change of nothing, for which the master has to ask etcd. */
  touchMaster(): Promise<void> {
    return this.#ask("waits for tasks", (node) => askMaster(node, waitForTasks, undefined, MASTER_MILLIS));
  }

  /** Refreshes, flushes or merges some of the copies, each at its own moment. */
  async maintain({ name, index, shard, copies }: ShardView): Promise<void> {
    const { random } = this.cluster.world;
    const action: Action<ShardRequest, void> = random.pick([refreshShard, flushShard, flushShard, forceMergeShard]);
    const request = {
      shardId: { indexUuid: index.uuid, shard },
      ...(action === forceMergeShard && { maxSegments: 1 }),
    };
    const chosen = this.cluster.nodesOf(copies).filter(() => random.chance(0.7));
    await Promise.all(
      chosen.map((node) =>
        this.#ask(`${action.name} ${name}`, ({ transport }) => transport.send(node.id, action, request), node),
      ),
    );
  }

  #replicaCount(): string {
    return String(
      Math.min(this.cluster.world.random.pick([0, 1, 1, 1, 2, 2, 2, 2]), this.cluster.dataNodes.length - 1),
    );
  }

  #reroute(command: Command, through?: SimulatedNode): Promise<void> {
    const request = { commands: [command], retryFailed: false, dryRun: false, explain: false };
    return this.#ask(
      `reroutes ${JSON.stringify(command)}`,
      (node) => queryMaster(node, reroute, request, MASTER_MILLIS),
      through,
    );
  }

  async #ask(
    what: string,
    job: (services: NodeServices) => Promise<unknown>,
    node = this.cluster.anyNode(),
  ): Promise<void> {
    if (!node) return;
    const { trace } = this.cluster.world;
    const { process } = node;
    trace.note("admin", what, () => `through ${node.name}`);
    this.pending++;
    await node.run(job).catch((error: Error) => {
      trace.note("admin", "is refused:", () => error.message);
      if (process?.isAlive) this.cluster.complained(node, error);
    });
    this.pending--;
  }
}
