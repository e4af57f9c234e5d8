/** A stream's index rolls over, moves to warm nodes, shrinks and merges, while nodes are killed at the steps that the seed picks. */
import { TrawlError } from "../../node/base/errors.js";
import { backingIndices } from "../../node/cluster/data-streams.js";
import { askMaster, putTemplate, updateClusterSettings, type MasterAction } from "../../node/cluster/master-actions.js";
import { createDataStream } from "../../node/cluster/metadata/data-stream-actions.js";
import { rowsOf } from "../../node/cluster/tables.js";
import { broadcast } from "../../node/coordinator/admin/broadcast.js";
import { refreshCopies } from "../../node/coordinator/admin/shard-jobs.js";
import { writeDocument } from "../../node/coordinator/documents/write-document.js";
import type { NodeServices } from "../../node/coordinator/node-services.js";
import { search } from "../../node/coordinator/search/search.js";
import { putPolicy } from "../../node/lifecycle/policies/policy-changes.js";
import { PROGRESS, type PolicyDefinition } from "../../node/lifecycle/policies/tables.js";
import { withInstruments } from "./instruments.js";
import { SimulatedCluster } from "./simulated-cluster.js";
import { World, type TraceOptions, type Violation } from "./world/world.js";

const STREAM = "logs-app-default";
const EVENT = Buffer.from('{"@timestamp":0}');
const PATIENCE_MILLIS = 120_000;
const FIRST_WRITES = 4;
const BURST_READS = 10;
const [HOT, WARM] = [["master", "data_hot"], ["data_warm"]];
const LAYOUTS = [
  [HOT, HOT, HOT],
  [HOT, HOT, HOT, WARM],
  [HOT, HOT, HOT, WARM, WARM],
];
const POLICY: PolicyDefinition = {
  phases: {
    hot: { min_age: "0ms", actions: { rollover: { max_docs: FIRST_WRITES + 1 } } },
    warm: { min_age: "0ms", actions: { shrink: { number_of_shards: 1 }, forcemerge: { max_num_segments: 1 } } },
  },
};

/** Nothing if a shard has failed. */
async function count(node: NodeServices): Promise<number | undefined> {
  const expand = { open: true, closed: false, hidden: false };
  const { summary, failures } = await search(node, {
    indices: [STREAM],
    indicesOptions: { ignoreUnavailable: false, allowNoIndices: false, expand, forbidClosed: true, now: 0 },
    routing: undefined,
    preference: undefined,
    source: { api: "count", body: "", overrides: undefined },
  });
  return failures.length === 0 ? summary.total : undefined;
}

class Life {
  #sent = 0;
  #acknowledged = 0;
  /** A node may be behind with the cluster state, but it knows of the index that its own writes went to. */
  readonly #acknowledgedBy = new Map<NodeServices, number>();
  #hasKilled = false;
  #isOver = false;

  constructor(private readonly cluster: SimulatedCluster) {}

  async play(): Promise<void> {
    const { cluster } = this;
    const { world } = cluster;
    await this.#setUp();
    for (let i = 0; i < FIRST_WRITES; i++) await cluster.anyNode()!.run((node) => this.#write(node));
    this.#acknowledgedBy.clear();
    const clients = [this.#repeat((node) => this.#write(node)), this.#repeat((node) => this.#read(node))];
    void this.#readAcrossSwap();
    for (let kills = world.random.int(0, 3); kills > 0; kills--) await this.#killAtSomeStep();
    const isDone = await cluster.until(() => this.#isComplete(), PATIENCE_MILLIS);
    this.#isOver = true;
    if (!isDone) return world.violate("the policy ends", JSON.stringify([...rowsOf(cluster.states.state, PROGRESS)]));
    await Promise.all(clients);
    await world.scheduler.sleep(1000);
    const total = await cluster.master!.run(async (node) => {
      await broadcast(node, backingIndices(node.cluster.state, STREAM), refreshCopies, {});
      return count(node);
    });
    this.#expect(total, this.#acknowledged);
    const { indices } = cluster.states.state;
    if (indices.size !== 2) world.violate("no index is left over", [...indices.keys()].join());
  }

  async #setUp(): Promise<void> {
    const { cluster } = this;
    for (const node of cluster.nodes) node.start();
    const { length } = cluster.nodes;
    await cluster.until(
      () => cluster.nodes.every(({ services }) => services?.cluster.state.nodes.size === length),
      30_000,
    );
    const ask = <Request>(action: MasterAction<Request>, request: Request): Promise<unknown> =>
      cluster.anyNode()!.run((node) => askMaster(node, action, request));
    const useForNewIndices = (policy: string): Promise<unknown> => {
      const settings = { "index.number_of_shards": "2", "index.lifecycle.name": policy };
      const template = { definition: { settings } };
      return ask(putTemplate, { kind: "componentTemplates", name: "logs@custom", createOnly: false, template });
    };
    await cluster.until(() => cluster.states.state.indexTemplates.size > 0, 5000);
    await ask(updateClusterSettings, { persistent: { "indices.lifecycle.poll_interval": "300ms" }, transient: {} });
    await ask(putPolicy, { name: "ages", policy: POLICY });
    await useForNewIndices("ages");
    await ask(createDataStream, { name: STREAM });
    await useForNewIndices("");
  }

  async #killAtSomeStep(): Promise<void> {
    const { cluster } = this;
    const { random, scheduler } = cluster.world;
    let countdown = random.int(1, 14);
    if (!(await cluster.nextState(() => --countdown === 0, 5000))) return;
    const victim = (random.chance(0.6) ? cluster.master : undefined) ?? random.pick(cluster.nodes);
    await scheduler.sleep(cluster.world.span(0.01, 20));
    this.#hasKilled = true;
    victim.kill(random.chance(0.5));
    await scheduler.sleep(cluster.world.span(10, 8000));
    victim.start();
  }

  #isComplete(): boolean {
    const { state } = this.cluster.states;
    const [first] = backingIndices(state, STREAM);
    const copies = [...state.routing.values()].flat(2);
    const isSettled = copies.every(({ primary, state }) => (primary ? state === "started" : state !== "initializing"));
    const warm = this.cluster.nodes.filter(({ roles }) => roles === WARM);
    const holders = this.cluster.nodesOf(state.routing.get(first.uuid)!.flat());
    const isPlaced = warm.length === 0 || holders.some((node) => warm.includes(node));
    const { phase, action } = rowsOf(state, PROGRESS).get(first.uuid) ?? {};
    return isSettled && isPlaced && first.numberOfShards === 1 && phase === "warm" && action === "complete";
  }

  async #repeat(job: (node: NodeServices) => Promise<void>): Promise<void> {
    const { world } = this.cluster;
    while (!this.#isOver) {
      await this.#request(job);
      await world.scheduler.sleep(world.span(2, 400));
    }
  }

  /** The swap is over in a few milliseconds, so chance alone would put no search across it. */
  async #readAcrossSwap(): Promise<void> {
    const { cluster } = this;
    const isSwapping = (): boolean =>
      [...rowsOf(cluster.states.state, PROGRESS).values()].some(({ step }) => step === "swap-for-successor");
    if (!(await cluster.nextState(isSwapping, PATIENCE_MILLIS))) return;
    if (!(await cluster.nextState(() => !isSwapping(), PATIENCE_MILLIS))) return;
    for (let i = 0; i < BURST_READS; i++) {
      cluster.world.scheduler.after(cluster.world.span(0.01, 5), () => void this.#request((node) => this.#read(node)));
    }
  }

  async #request(job: (node: NodeServices) => Promise<void>): Promise<void> {
    const { cluster } = this;
    const node = cluster.anyNode();
    if (!node?.services?.cluster.state.masterNodeId) return;
    await node.run(job).catch((error: unknown) => {
      if (this.#hasKilled) cluster.complained(node, error);
      else cluster.world.violate("no request fails without a fault", TrawlError.from(error).message);
    });
  }

  async #write(node: NodeServices): Promise<void> {
    this.#sent++;
    const action = { kind: "create", index: STREAM, id: undefined, routing: undefined, modifiers: {} } as const;
    const options = { refresh: "true", waitForActiveShards: undefined, timeoutMillis: 10_000 } as const;
    await node.coordinatingWrites.during(EVENT.length, () => writeDocument(node, action, EVENT, options));
    this.#acknowledged++;
    this.#acknowledgedBy.set(node, (this.#acknowledgedBy.get(node) ?? 0) + 1);
  }

  async #read(node: NodeServices): Promise<void> {
    const least = FIRST_WRITES + (this.#acknowledgedBy.get(node) ?? 0);
    const total = await count(node);
    if (total !== undefined || !this.#hasKilled) this.#expect(total, least);
  }

  #expect(total: number | undefined, least: number): void {
    if (total !== undefined && total >= least && total <= this.#sent) return;
    this.cluster.world.violate("counts are right", `[${total}] where [${least}] to [${this.#sent}] were due`);
  }
}

export function runLifecycleSeed(seed: number, options?: TraceOptions): Promise<Violation | undefined> {
  const world = new World(seed, options);
  return withInstruments(world, async () => {
    let isOver = false;
    const crashed = (error: unknown): void => world.violate("no internal error", String((error as Error).stack));
    void new Life(new SimulatedCluster(world, LAYOUTS))
      .play()
      .catch(crashed)
      .then(() => (isOver = true));
    await world.scheduler.run(() => !isOver && !world.violation).catch(crashed);
    return world.violation;
  });
}
