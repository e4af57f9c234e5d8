// What changes cost one master of 1,000 nodes, with 1,000 shards and with 100,000:  npm run bench:master
// Times are the process's CPU, garbage collection included. See docs/scale.md.
import assert from "node:assert/strict";
import { collectGarbage } from "../../node/base/collect-garbage.js";
import { sumBy } from "../../node/base/sum.js";
import { KIB, MIB } from "../../node/base/units.js";
import { EMPTY_STATE } from "../../node/cluster/cluster-state.js";
import { healthOf } from "../../node/cluster/health.js";
import { changedIndices } from "../../node/cluster/index-lookup.js";
import { publicationOf, readPublication } from "../../node/cluster/membership/publication.js";
import { PUBLISH_BATCH_MILLIS } from "../../node/cluster/membership/publisher.js";
import { report } from "./lib/targets.mjs";
import { LargeCluster, newNode } from "./scale/large-cluster.js";

const NODES = 1000;
const [FEW_SHARDS, MANY_SHARDS] = [1000, 100_000];
/** Enough for the tables of the larger state to be folded, which happens once in some 140 changed indices. */
const CREATIONS = 150;
/** The smaller cluster goes first, and must not seem costlier for running colder code. */
const [FIRST_WARM_UPS, WARM_UPS] = [250, 20];

async function cpuMillis(work: () => Promise<unknown>): Promise<number> {
  const before = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

function liveHeapBytes(): number {
  collectGarbage();
  return process.memoryUsage().heapUsed;
}

interface Cost {
  /** From the request until the index is green. */
  greenMillis: number;
  /** And until every node knows, with the pings that fall into that time. */
  wholeMillis: number;
  bystanders: number;
}

async function create(cluster: LargeCluster, name: string, cost: Cost): Promise<void> {
  cluster.sent.to.clear();
  let answered: Promise<unknown> | undefined;
  const greenMillis = await cpuMillis(async () => ({ answered } = await cluster.createIndex(name)));
  const copies = cluster.state.routing.get(cluster.state.indices.get(name)!.uuid)!.flat();
  assert.ok(copies.every(({ state, nodeId }) => state === "started" && cluster.sent.to.has(nodeId!)));
  cost.bystanders += cluster.sent.to.size - new Set(copies.map(({ nodeId }) => nodeId)).size;
  cost.greenMillis += greenMillis;
  cost.wholeMillis +=
    greenMillis + (await cpuMillis(() => Promise.all([cluster.pass(PUBLISH_BATCH_MILLIS), answered])));
  assert.equal(cluster.sent.to.size, NODES);
}

const noCost = (): Cost => ({ greenMillis: 0, wholeMillis: 0, bystanders: 0 });

async function warmUp(cluster: LargeCluster, creations: number): Promise<void> {
  for (let i = 0; i < creations; i++) await create(cluster, `warm-up-${i}`, noCost());
}

async function measureCreation(cluster: LargeCluster, label: string): Promise<Cost> {
  await warmUp(cluster, WARM_UPS);
  const cost = noCost();
  const [written, sent] = [cluster.stored.writtenBytes, cluster.sent.bytes];
  for (let i = 0; i < CREATIONS; i++) await create(cluster, `new-${i}`, cost);
  report(`${label}: creating an index, until it is green`, cost.greenMillis / CREATIONS, "ms");
  report("  and until every node knows", cost.wholeMillis / CREATIONS, "ms");
  report("  nodes told at once that get no copy of it", cost.bystanders, "", 0);
  report("  written to etcd", (cluster.stored.writtenBytes - written) / CREATIONS / KIB, "KiB");
  report("  sent to each node", (cluster.sent.bytes - sent) / CREATIONS / NODES / KIB, "KiB");
  return cost;
}

async function measureLoss(cluster: LargeCluster): Promise<void> {
  const [before, sent] = [cluster.state, cluster.sent.bytes];
  const victim = [...before.nodes.keys()][NODES / 2];
  const promoting = await cpuMillis(() => cluster.kill(victim));
  const names = [...changedIndices(before, cluster.state)].map(({ name }) => name);
  const health = (): ReturnType<typeof healthOf> =>
    healthOf(
      cluster.state,
      names.map((name) => cluster.state.indices.get(name)!),
    );
  assert.equal(health().status, "yellow");
  report("a node is lost: copies that it held", health().unassigned_shards, "");
  report("  noticing, promoting replicas, committing and telling all", promoting, "ms");
  report("  sent to each node", (cluster.sent.bytes - sent) / NODES / KIB, "KiB");
  await cluster.pass(59_000);
  assert.equal(health().initializing_shards, 0);
  const placing = await cpuMillis(() => cluster.pass(1000 + PUBLISH_BATCH_MILLIS));
  report("  a minute later, finding nodes for its copies", placing, "ms");
  report("  copies that start to recover at once, within the throttles", health().initializing_shards, "");
  report("  replanned in", promoting + placing, "ms", 1000);
  while (await cluster.startCopies(names));
  assert.equal(health().status, "green");
}

await warmUp(await LargeCluster.start(NODES, FEW_SHARDS), FIRST_WARM_UPS);
const few = await measureCreation(await LargeCluster.start(NODES, FEW_SHARDS), "1,000 shards");
const cluster = await LargeCluster.start(NODES, MANY_SHARDS);
const many = await measureCreation(cluster, "100,000 shards");
report("  as a multiple of the cost with 1,000 shards, until it is green", many.greenMillis / few.greenMillis, "", 2);
report("  and until every node knows", many.wholeMillis / few.wholeMillis, "", 2);
await measureLoss(cluster);
report("a second of pings", (await cpuMillis(() => cluster.pass(10_000))) / 10, "ms");

const node = newNode(NODES);
const join = (): Promise<void> =>
  cluster.submit((state) => ({ ...state, nodes: new Map(state.nodes).set(node.id, node) }));
report("a node joins, is sent the whole state, and balancing starts", await cpuMillis(join), "ms");
const whole = publicationOf(cluster.state, undefined);
report("  the whole state as a message", whole.contents.length / MIB, "MiB");
const heapBefore = liveHeapBytes();
const received = readPublication(whole, EMPTY_STATE);
report("  and on the heap of a node that has read it", (liveHeapBytes() - heapBefore) / MIB, "MiB");
assert.equal(received.indices.size, cluster.state.indices.size);
const live = [...cluster.stored.sizes].filter(([key]) => key.startsWith("trawl/state/"));
report("the state in etcd", sumBy(live, ([, bytes]) => bytes) / MIB, "MiB");
report("  of which the list of nodes", cluster.stored.sizes.get("trawl/state/nodes")! / KIB, "KiB");
