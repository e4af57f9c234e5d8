/** Nodes that run membership and the master but hold no shards, on a simulated clock. */
import type { Action } from "../../node/base/action.js";
import type { Cancel, Clock } from "../../node/base/clock.js";
import { TrawlError } from "../../node/base/errors.js";
import type { Settings } from "../../node/base/settings.js";
import type { ClusterState } from "../../node/cluster/cluster-state.js";
import { etcdError, type KeyValueStore } from "../../node/cluster/etcd/key-value-store.js";
import { askMaster, type Committed, type MasterAction } from "../../node/cluster/master-actions.js";
import { startCluster, type RunningCluster } from "../../node/cluster/start-cluster.js";
import type { Peer, Transport, TransportHandler } from "../../node/transport/transport.js";
import { SimulatedEtcd } from "../simulation/world/simulated-etcd.js";
import { Random } from "./random.js";
import { SimulatedClock } from "./simulated-clock.js";
import { SimulatedDisk } from "./simulated-disk.js";

type Call = <Result>(work: () => Result) => Promise<Result>;

export function connectTo(etcd: SimulatedEtcd, call: Call = async (work) => work()): KeyValueStore {
  return {
    get: (key) => call(() => etcd.entries.get(key)),
    range: (request) => call(() => etcd.range(request)),
    transact: (conditions, writes) => call(() => etcd.transact(conditions, writes)),
    grantLease: (seconds) => call(() => etcd.grantLease(seconds)),
    renewLease: (lease) => call(() => etcd.renewLease(lease)),
    revokeLease: (lease) => call(() => etcd.revokeLease(lease)),
    close: () => undefined,
  };
}

/** One process. Its name is its id and its address; a name that starts with `m` makes it a master node. */
export class BareNode implements Transport, Clock {
  running!: RunningCluster;
  isAlive = true;
  reachesEtcd = true;
  /** Its messages, both ways, are never delivered. */
  isIsolated = false;
  readonly warnings: string[] = [];
  readonly #handlers = new Map<string, TransportHandler<never, unknown>>();
  readonly #onDeath = new Set<() => void>();
  #peers: ReadonlyMap<string, Peer> = new Map();
  #backlog: (() => void)[] | undefined;

  constructor(
    private readonly cluster: BareCluster,
    readonly localNodeId: string,
    readonly address: string,
  ) {}

  get state(): ClusterState {
    return this.running.view.state;
  }

  ask<Request>(action: MasterAction<Request>, request: Request, timeoutMillis?: number): Promise<Committed> {
    return askMaster({ cluster: this.running.view, transport: this, clock: this }, action, request, timeoutMillis);
  }

  kill(): void {
    this.isAlive = false;
    for (const disconnect of this.#onDeath) disconnect();
  }

  freeze(): void {
    this.#backlog = [];
  }

  thaw(): void {
    for (const job of this.#backlog!) this.cluster.clock.soon(job);
    this.#backlog = undefined;
  }

  now = (): number => this.cluster.clock.now();
  elapsed = (): number => this.cluster.clock.elapsed();
  soon = (job: () => void): void => void this.after(0, job);

  after(millis: number, job: () => void): Cancel {
    let isCancelled = false;
    const fire = (): void => {
      if (isCancelled || !this.isAlive) return;
      if (this.#backlog) this.#backlog.push(fire);
      else job();
    };
    const cancel = this.cluster.clock.after(millis, fire);
    return () => {
      isCancelled = true;
      cancel();
    };
  }

  handle<Request, Response>(action: Action<Request, Response>, handler: TransportHandler<Request, Response>): void {
    this.#handlers.set(action.name, handler);
  }

  setPeers(peers: ReadonlyMap<string, Peer>): void {
    this.#peers = peers;
  }

  /** The next ping finds a dead node. */
  onDisconnect(): void {}

  send: Transport["send"] = (nodeId, action, request, signal) => {
    const address = nodeId === this.localNodeId ? this.address : this.#peers.get(nodeId)?.transportAddress;
    return this.sendTo(address ?? "", action, request, signal);
  };

  sendTo: Transport["sendTo"] = (address, action, request, signal) =>
    new Promise((resolve, reject) => {
      const fail = (type: string) => (): void => this.soon(() => reject(new TrawlError(503, type, type)));
      const target = this.cluster.nodes.get(address);
      signal?.addEventListener("abort", fail("task_cancelled_exception"));
      if (!target?.isAlive) return fail("node_not_connected_exception")();
      const isCut = (): boolean => target !== this && (this.isIsolated || target.isIsolated);
      const disconnect = fail("node_disconnected_exception");
      const reply = (settle: () => void): void => {
        if (!target.isAlive || isCut()) return;
        target.#onDeath.delete(disconnect);
        this.after(1, settle);
      };
      target.#onDeath.add(disconnect);
      if (isCut()) return;
      target.after(1, () => {
        new Promise((answer) => answer(target.#handlers.get(action.name)!(request as never))).then(
          (response) => reply(() => resolve(response as never)),
          (error) => reply(() => reject(error)),
        );
      });
    });
}

export class BareCluster {
  readonly clock = new SimulatedClock();
  readonly nodes = new Map<string, BareNode>();
  readonly disks = new Map<string, SimulatedDisk>();
  etcd = new SimulatedEtcd(this.clock);
  #ids = 0;

  node(name: string): BareNode {
    return this.nodes.get(name)!;
  }

  async start(
    name: string,
    settings: Settings = {},
    id = name,
    newId = (): string => `id-${++this.#ids}`,
  ): Promise<BareNode> {
    const process = new BareNode(this, id, name);
    const disk = this.disks.get(name) ?? new SimulatedDisk(this.clock, new Random(1));
    this.nodes.set(name, process);
    this.disks.set(name, disk);
    const ignore = (): void => undefined;
    const warn = (fields: object): void => void process.warnings.push(JSON.stringify(fields));
    const pause = (): Promise<void> => new Promise((resolve) => process.after(1, resolve));
    const call: Call = async (work) => {
      await pause();
      if (!process.reachesEtcd || !this.etcd.hasQuorum) throw etcdError("unavailable", "no answer");
      const result = work();
      await pause();
      return result;
    };
    const isMaster = name.startsWith("m");
    const addresses = { host: name, transportAddress: name, httpAddress: undefined };
    process.running = await startCluster({
      node: { id, name, incarnation: newId(), roles: [isMaster ? "master" : "data"], attributes: {}, ...addresses },
      settings: { "discovery.seed_hosts": ["m0", "m1", "m2"], ...settings },
      transport: process,
      clock: process,
      logger: { debug: ignore, info: ignore, warn, error: warn },
      newId,
      disk,
      dataPaths: ["/data"],
      diskUsage: () => ({ totalBytes: 2 ** 40, availableBytes: 2 ** 39 }),
      keyValueStore: isMaster ? connectTo(this.etcd, call) : undefined,
    });
    return process;
  }

  /** Lets time pass until these nodes agree that they are the cluster, and returns how long that took. */
  async settle(...names: string[]): Promise<number> {
    const start = this.clock.elapsed();
    const isSettled = (name: string): boolean => {
      const { masterNodeId, version, nodes } = this.node(name).state;
      const isCurrent = ({ id, incarnation }: { id: string; incarnation: string }): boolean =>
        names.includes(id) && this.node(id).state.nodes.get(id)?.incarnation === incarnation;
      const isAgreed = masterNodeId !== undefined && version === this.node(names[0]).state.version;
      return isAgreed && nodes.size === names.length && [...nodes.values()].every(isCurrent);
    };
    while (!names.every(isSettled)) {
      if (this.clock.elapsed() - start > 20_000) throw new Error(`[${names.join()}] have not settled`);
      await this.clock.advance(10);
    }
    return this.clock.elapsed() - start;
  }
}
