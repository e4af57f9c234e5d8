import { TrawlError } from "../../node/base/errors.js";
import type { ShardCopy } from "../../node/cluster/cluster-state.js";
import { CommittedStates, type ShardView } from "./checks/committed-states.js";
import { OperationLedger } from "./checks/operation-ledger.js";
import { ETCD_HOST } from "./world/etcd-client.js";
import { Network } from "./world/network.js";
import { SimulatedEtcd } from "./world/simulated-etcd.js";
import { SimulatedNode, type Delivery, type Surroundings } from "./world/simulated-node.js";
import type { World } from "./world/world.js";

const [MASTER, DATA, BOTH, COORDINATOR] = [["master"], ["data"], ["master", "data"], []];
const LAYOUTS = [
  [BOTH, BOTH, BOTH],
  [BOTH, BOTH, BOTH, DATA],
  [MASTER, BOTH, BOTH, DATA],
  [MASTER, DATA, DATA, DATA],
  [MASTER, MASTER, DATA, DATA, DATA],
  [MASTER, MASTER, MASTER, DATA, DATA, COORDINATOR],
];
const POLL_MILLIS = 100;

/** The nodes of one run, with their network and etcd, and the checks that follow them step by step. */
export class SimulatedCluster implements Surroundings {
  readonly network: Network;
  readonly etcd: SimulatedEtcd;
  readonly nodes: SimulatedNode[] = [];
  readonly states: CommittedStates;
  readonly ledger: OperationLedger;
  /** The shard directories in which a read has failed, or has returned a wrong bit. */
  readonly misreadPaths = new Set<string>();
  readonly deliveryListeners = new Set<(delivery: Delivery) => void>();
  readonly endListeners = new Set<(node: SimulatedNode, hasLostPower: boolean) => void>();
  readonly #slowThreadShare: number;

  constructor(
    readonly world: World,
    layouts = LAYOUTS,
  ) {
    const { random, scheduler } = world;
    const slowPacketShare = random.pick([0, 0.02, 0.2]);
    this.#slowThreadShare = random.pick([0, 0.02, 0.2]);
    this.network = new Network(world, () => (random.chance(slowPacketShare) ? world.span(1, 60) : world.span(0.1, 1)));
    this.etcd = new SimulatedEtcd(scheduler, random.pick([3, 128, 128]));
    this.states = new CommittedStates(world, this.etcd, (id) => this.nodeWithId(id)?.name ?? "gone");
    this.ledger = new OperationLedger(world, this.states, this.nodes);
    const layout = random.pick(layouts);
    const seeds = layout.flatMap((roles, i) => (roles.includes("master") ? `n${i}` : []));
    const settings: Record<string, string> = { "cluster.name": "simulated", "discovery.seed_hosts": seeds.join() };
    for (const [i, roles] of layout.entries()) this.nodes.push(new SimulatedNode(this, `n${i}`, roles, settings));
    settings["cluster.found"] = this.nodes[0].id;
    settings["action.auto_create_index"] = "false";
  }

  get dataNodes(): SimulatedNode[] {
    return this.nodes.filter(({ roles }) => roles.includes("data"));
  }

  get hosts(): string[] {
    return [...this.nodes.map(({ name }) => name), ETCD_HOST];
  }

  get master(): SimulatedNode | undefined {
    return this.nodeWithId(this.states.state.masterNodeId);
  }

  nodeWithId(id: string | undefined): SimulatedNode | undefined {
    return this.nodes.find((node) => node.id === id);
  }

  nodesOf(copies: readonly ShardCopy[]): SimulatedNode[] {
    return copies.flatMap(({ nodeId }) => this.nodeWithId(nodeId) ?? []);
  }

  /** One that takes requests, if any does. */
  anyNode(): SimulatedNode | undefined {
    return this.world.random.pick(this.nodes.filter(({ services }) => services));
  }

  anyShard(): ShardView | undefined {
    return this.world.random.pick([...this.states.shards.values()]);
  }

  /** Whether the condition came true in time. */
  async until(condition: () => boolean, millis: number): Promise<boolean> {
    const { scheduler } = this.world;
    for (const end = scheduler.time + millis; !condition(); await scheduler.sleep(POLL_MILLIS)) {
      if (scheduler.time >= end) return false;
    }
    return true;
  }

  /** Settles in the very step in which such a request reaches a node, or with nothing when the time is up. */
  nextDelivery(matches: (delivery: Delivery) => boolean, millis: number): Promise<Delivery | undefined> {
    return this.#next(this.deliveryListeners, matches, millis);
  }

  /** Settles in the very step in which etcd commits a state for which the condition holds. */
  async nextState(condition: () => boolean, millis: number): Promise<boolean> {
    return (await this.#next(this.states.listeners, condition, millis)) !== undefined;
  }

  threadDelay(): number {
    return this.world.random.chance(this.#slowThreadShare) ? this.world.span(0.2, 30) : this.world.span(0.01, 0.2);
  }

  delivered(delivery: Delivery): void {
    const { process } = delivery.node;
    delivery.response.catch((error: unknown) => process?.isAlive && this.complained(delivery.node, error));
    for (const listener of this.deliveryListeners) listener(delivery);
  }

  started({ name, services }: SimulatedNode): void {
    services!.cluster.onChange((state, previous) => this.states.checkApplied(name, state, previous));
  }

  ending(node: SimulatedNode, hasLostPower: boolean): void {
    for (const listener of this.endListeners) listener(node, hasLostPower);
  }

  /** A 500 is a fault of the code, unless the simulator has caused it on that disk. */
  complained(node: SimulatedNode, thrown: unknown): void {
    for (let error: TrawlError | undefined = TrawlError.from(thrown); error; error = error.cause) {
      if (error.status !== 500 || error.message.includes("EIO")) continue;
      const { message } = error;
      const isMisread = [...this.misreadPaths].some((path) => message.includes(path));
      if (error.type === "corrupt_index_exception" && (isMisread || node === this.ledger.damagedNode)) continue;
      this.world.violate("no internal error", `on ${node.name}: ${error.stack ?? error.message}`);
    }
  }

  diskChanged({ disk }: SimulatedNode, operation: string, path: string): void {
    if (operation === "remove" && disk.durableFiles(path).size > 0) this.world.trace.reach("a node deletes a copy");
    this.ledger.diskChanged(operation, path);
  }

  #next<Event>(
    listeners: Set<(event: Event) => void>,
    matches: (event: Event) => boolean,
    millis: number,
  ): Promise<Event | undefined> {
    return new Promise((resolve) => {
      const finish = (event?: Event): void => {
        listeners.delete(listener);
        resolve(event);
      };
      const listener = (event: Event): unknown => matches(event) && finish(event);
      listeners.add(listener);
      this.world.scheduler.after(millis, finish);
    });
  }
}
