/** A policy rolls a time series up twice under a reader, while nodes are killed at the steps that the seed picks. */
import { isDeepStrictEqual } from "node:util";
import { parseJson } from "../../node/base/json.js";
import { askMaster, createIndex, updateClusterSettings, updateSettings } from "../../node/cluster/master-actions.js";
import { rowsOf } from "../../node/cluster/tables.js";
import { runBulk } from "../../node/coordinator/documents/bulk.js";
import type { NodeServices } from "../../node/coordinator/node-services.js";
import { search } from "../../node/coordinator/search/search.js";
import { putPolicy } from "../../node/lifecycle/policies/policy-changes.js";
import { PROGRESS, type PhaseDefinition } from "../../node/lifecycle/policies/tables.js";
import { ROLLUPS } from "../../node/lifecycle/rollup/jobs.js";
import { withInstruments } from "./instruments.js";
import { SimulatedCluster } from "./simulated-cluster.js";
import { World, type TraceOptions, type Violation } from "./world/world.js";

const NAME = "cpu";
const RESULT = `downsample-1h-${NAME}`;
const SAMPLES = 100;
const PATIENCE_MILLIS = 300_000;
const every = (interval: string): PhaseDefinition => ({
  min_age: "0ms",
  actions: { downsample: { fixed_interval: interval } },
});
const INDEX = {
  name: NAME,
  settings: { "index.mode": "time_series", "index.routing_path": "host", "index.number_of_shards": "2" },
  mappings: {
    properties: {
      host: { type: "keyword", time_series_dimension: true },
      load: { type: "long", time_series_metric: "gauge" },
    },
  },
};
const QUESTION = JSON.stringify({
  size: 0,
  aggs: { all: { filter: { match_all: {} }, aggs: { load: { stats: { field: "load" } } } } },
});
const SUM = (SAMPLES * (SAMPLES - 1)) / 2;
const ANSWER = {
  all: { doc_count: SAMPLES, load: { count: SAMPLES, min: 0, max: SAMPLES - 1, avg: SUM / SAMPLES, sum: SUM } },
};

async function setUp(node: NodeServices): Promise<void> {
  // With so few buckets a page is two rows, and a shard takes several slices.
  const persistent = { "indices.lifecycle.poll_interval": "300ms", "search.max_buckets": "4" };
  await askMaster(node, updateClusterSettings, { persistent, transient: {} });
  await askMaster(node, putPolicy, { name: "ages", policy: { phases: { warm: every("2m"), cold: every("1h") } } });
  await askMaster(node, createIndex, INDEX);
  const lines = Array.from({ length: SAMPLES }, (_, i) => {
    const sample = { "@timestamp": 1e12 + 20_000 * i, host: `h${i % 4}`, load: i };
    return `{"create":{}}\n${JSON.stringify(sample)}\n`;
  });
  const options = { refresh: "true", waitForActiveShards: "all", timeoutMillis: 30_000 } as const;
  await runBulk(node, Buffer.from(lines.join("")), { index: NAME, routing: undefined, modifiers: {} }, options);
  const indexUuids = [node.cluster.state.indices.get(NAME)!.uuid];
  await askMaster(node, updateSettings, { indexUuids, settings: { "index.lifecycle.name": "ages" } });
}

/** Whether every shard has answered. */
async function read(world: World, node: NodeServices): Promise<boolean> {
  const expand = { open: true, closed: false, hidden: false };
  const { summary, failures } = await search(node, {
    indices: [NAME],
    indicesOptions: { ignoreUnavailable: false, allowNoIndices: false, expand, forbidClosed: true, now: 0 },
    routing: undefined,
    preference: undefined,
    source: { api: "search", body: QUESTION, overrides: undefined },
  });
  if (failures.length > 0) return false;
  const answer = JSON.stringify(parseJson(summary.aggregations ?? "{}"));
  if (!isDeepStrictEqual(JSON.parse(answer), ANSWER)) world.violate("rolled-up answers equal the raw ones", answer);
  return true;
}

async function play(cluster: SimulatedCluster): Promise<void> {
  const { world, nodes, states } = cluster;
  const { random, scheduler } = world;
  for (const node of nodes) node.start();
  await cluster.until(() => nodes.every(({ services }) => services?.cluster.state.nodes.size === nodes.length), 30_000);
  await cluster.dataNodes[0].run(setUp);

  let isOver = false;
  const keepReading = async (): Promise<void> => {
    for (; !isOver; await scheduler.sleep(world.span(20, 1500))) {
      const node = random.pick(cluster.dataNodes);
      if (!node.services?.cluster.state.indices.size) continue;
      await node.run((services) => read(world, services)).catch((error: unknown) => cluster.complained(node, error));
    }
  };
  const reader = keepReading();
  for (let kills = random.int(1, 4); kills > 0; kills--) {
    let countdown = random.int(1, 14);
    if (!(await cluster.nextState(() => --countdown === 0, 20_000))) break;
    const victim = (random.chance(0.5) ? cluster.master : undefined) ?? random.pick(nodes);
    await scheduler.sleep(world.span(0.01, 200));
    victim.kill(random.chance(0.5));
    await scheduler.sleep(world.span(10, 8000));
    victim.start();
  }
  const isComplete = (): boolean => {
    const { state } = states;
    const isSettled = [...state.routing.values()].flat(2).every((copy) => copy.state === "started");
    return isSettled && rowsOf(state, PROGRESS).get(state.indices.get(RESULT)?.uuid ?? "")?.action === "complete";
  };
  const isDone = await cluster.until(isComplete, PATIENCE_MILLIS);
  isOver = true;
  const rows = (): string => JSON.stringify([...rowsOf(states.state, PROGRESS), ...rowsOf(states.state, ROLLUPS)]);
  if (!isDone) return world.violate("the policy ends", rows());
  await reader;
  await scheduler.sleep(1000);
  const holder = cluster.nodeWithId([...states.state.routing.values()][0][0][0].nodeId)!;
  if (!(await holder.run((node) => read(world, node)))) world.violate("the result can be read", "a shard has failed");
  if (states.state.indices.size !== 1 || rowsOf(states.state, ROLLUPS).size > 0)
    world.violate("nothing is left over", rows());
}

export function runRollupSeed(seed: number, options?: TraceOptions): Promise<Violation | undefined> {
  const world = new World(seed, options);
  return withInstruments(world, async () => {
    let isOver = false;
    const crashed = (error: unknown): void => world.violate("no internal error", String((error as Error).stack));
    void play(new SimulatedCluster(world))
      .catch(crashed)
      .then(() => (isOver = true));
    await world.scheduler.run(() => !isOver && !world.violation).catch(crashed);
    return world.violation;
  });
}
