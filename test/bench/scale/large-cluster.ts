import type { Action } from "../../../node/base/action.js";
import { TrawlError } from "../../../node/base/errors.js";
import type { Change } from "../../../node/cluster/change.js";
import { withIndices, type ClusterState, type NodeInfo, type ShardCopy } from "../../../node/cluster/cluster-state.js";
import * as actions from "../../../node/cluster/master-actions.js";
import type { MasterService } from "../../../node/cluster/master-service.js";
import { publish } from "../../../node/cluster/membership/membership-actions.js";
import { newIndex } from "../../../node/cluster/metadata/create-index.js";
import { encodeMessage } from "../../../node/transport/codec.js";
import { dataNode } from "../../support/allocation-model.js";
import { BareCluster, type BareNode } from "../../support/bare-cluster.js";
import { LOG_MAPPINGS } from "../lib/logs.mjs";

export const SHARDS_PER_INDEX = 5;
const DEFINITION = { settings: { "index.number_of_shards": String(SHARDS_PER_INDEX) }, mappings: LOG_MAPPINGS };
const DISK = { totalBytes: 2 ** 42, availableBytes: 2 ** 41 };

/** As long and as random as the real ones, so that sizes are true. */
const newId = (): string => Buffer.from(crypto.getRandomValues(new Uint8Array(16))).toString("base64url");

/**
 * A real master on a simulated clock. Its data nodes are stand-ins that answer at once and do as they are told, and its
 * etcd only counts bytes. Every message to a node is encoded as for the wire.
 */
export class LargeCluster {
  /** The nodes that have been sent a state, and how many bytes. */
  readonly sent = { to: new Set<string>(), bytes: 0 };
  /** The bytes of each key in etcd, and of all writes. */
  readonly stored = { sizes: new Map<string, number>(), writtenBytes: 0 };
  readonly #bare = new BareCluster();
  readonly #dead = new Set<string>();
  #master!: BareNode;

  static async start(nodeCount: number, shardCount: number): Promise<LargeCluster> {
    const cluster = new LargeCluster();
    await cluster.#elect();
    await cluster.submit(fill(nodeCount, shardCount / SHARDS_PER_INDEX));
    await cluster.pass(2000);
    return cluster;
  }

  get state(): ClusterState {
    return this.#master.state;
  }

  async submit(change: Change): Promise<void> {
    const { service } = this.#master.running as unknown as { service: MasterService };
    await this.#bare.clock.until(service.submit("benchmark", change));
  }

  pass(millis: number): Promise<void> {
    return this.#bare.clock.advance(millis);
  }

  /** Asks as a coordinator does, and settles when the index is green. `answered` settles when all nodes know of it. */
  async createIndex(name: string): Promise<{ answered: Promise<unknown> }> {
    const answered = this.#master.ask(actions.createIndex, { name, ...DEFINITION });
    while (!this.state.indices.has(name)) await this.pass(1);
    while (await this.startCopies([name]));
    return { answered };
  }

  /** Reports every initializing copy of these indices as started. Returns how many there were. */
  async startCopies(names: Iterable<string>): Promise<number> {
    const reports = [...names].flatMap((name) => {
      const { uuid: indexUuid, primaryTerms } = this.state.indices.get(name)!;
      return this.state.routing.get(indexUuid)!.flatMap((copies, shard) => {
        const primary = { shardId: { indexUuid, shard }, allocationId: copies[0].allocationId! };
        const request = { ...primary, primaryTerm: primaryTerms[shard] };
        return copies
          .filter(({ state }) => state === "initializing")
          .map((copy) =>
            copy.primary
              ? this.#master.ask(actions.shardStarted, primary)
              : this.#master.ask(actions.markInSync, { ...request, replica: copy.allocationId! }),
          );
      });
    });
    await this.#bare.clock.until(Promise.all(reports));
    return reports.length;
  }

  /** Settles once the master has noticed, and has told the others. */
  async kill(nodeId: string): Promise<void> {
    this.#dead.add(nodeId);
    while (this.state.nodes.has(nodeId)) await this.pass(10);
  }

  async #elect(): Promise<void> {
    const master = (this.#master = await this.#bare.start("m0", { "cluster.found": "m0" }, "m0", newId));
    await this.#bare.settle("m0");
    const { etcd } = this.#bare;
    etcd.transact = (_, writes) => {
      for (const { key, value } of writes) {
        if (value) this.stored.sizes.set(key, key.length + value.length);
        else this.stored.sizes.delete(key);
        this.stored.writtenBytes += key.length + (value?.length ?? 0);
      }
      return { succeeded: true, revision: etcd.revision, storeId: etcd.storeId };
    };
    const sendToItself = master.send;
    master.send = <Request, Response>(to: string, action: Action<Request, Response>, request: Request) => {
      if (to === master.localNodeId) return sendToItself(to, action, request);
      if (this.#dead.has(to)) return Promise.reject(new TrawlError(503, "node_not_connected_exception", "it is dead"));
      const { length } = encodeMessage(request);
      if (action.name !== publish.name) return Promise.resolve({ diskUsage: DISK } as Response);
      this.sent.to.add(to);
      this.sent.bytes += length;
      return Promise.resolve(true as Response);
    };
  }
}

export function newNode(i: number): NodeInfo {
  const transportAddress = `logs-hot-${i}.logs-hot.search.svc:9300`;
  return dataNode(`logs-hot-${i}`, { id: newId(), incarnation: newId(), transportAddress });
}

/** Adds the nodes, and green indices with one replica that are spread evenly over them. */
function fill(nodeCount: number, indexCount: number): Change {
  return (state, context) => {
    const nodes = Array.from({ length: nodeCount }, (_, i) => newNode(i));
    const model = newIndex({ name: "model" }, [DEFINITION], context);
    const routing = new Map<string, ShardCopy[][]>();
    let placed = 0;
    const place = (primary: boolean): ShardCopy => {
      // Each lap round the nodes takes other strides, so that a node shares its shards with many others.
      const strides = [1, 3, 7, 11, 13, 17, 19, 23].filter((stride) => stride === 1 || nodeCount % stride !== 0);
      const stride = strides[Math.floor(placed / nodeCount) % strides.length];
      return { primary, state: "started", nodeId: nodes[(placed++ * stride) % nodeCount].id, allocationId: newId() };
    };
    const indices = Array.from({ length: indexCount }, (_, i) => {
      const [name, uuid] = [`logs-${i}`, newId()];
      const shards = model.inSync.map(() => [place(true), place(false)]);
      routing.set(uuid, shards);
      return {
        ...model,
        name,
        uuid,
        settings: { ...model.settings, "index.uuid": uuid, "index.provided_name": name },
        primaryTerms: shards.map(() => 1),
        inSync: shards.map((copies) =>
          copies.map((each) => ({ allocationId: each.allocationId!, nodeId: each.nodeId! })),
        ),
      };
    });
    const members = new Map([...state.nodes, ...nodes.map((node) => [node.id, node] as const)]);
    return { ...withIndices(state, indices), routing, nodes: members };
  };
}
