import assert from "node:assert/strict";
import type { JsonObject } from "../../../../node/base/json.js";
import { allocate } from "../../../../node/cluster/allocation/allocate.js";
import { dropFromSync } from "../../../../node/cluster/allocation/copy-changes.js";
import { changeDraining } from "../../../../node/cluster/allocation/drain.js";
import type { Change } from "../../../../node/cluster/change.js";
import type { ClusterState, IndexMetadata, NodeInfo, ShardCopy } from "../../../../node/cluster/cluster-state.js";
import { changeIndexState, removeIndices } from "../../../../node/cluster/metadata/index-lifecycle.js";
import { AllocationModel, dataNode } from "../../../support/allocation-model.js";
import { Random } from "../../../support/random.js";

const SEEDS = Number(process.env.ALLOCATION_SEEDS ?? 40);

function forSeeds(run: (random: Random) => void): void {
  for (let seed = 1; seed <= SEEDS; seed++) {
    try {
      run(new Random(seed));
    } catch (error) {
      (error as Error).message = `seed ${seed}: ${(error as Error).message}`;
      throw error;
    }
  }
}

/** Each round is repeated from nothing, as a new master would, and must come out the same. */
class TwinModel extends AllocationModel {
  protected override allocate(state: ClusterState): ClusterState {
    const { ids } = this;
    const cold = allocate(state, { ...this.context, diskUsage: new Map(this.disks) });
    this.ids = ids;
    const warm = super.allocate(state);
    const text = ({ indices, routing }: ClusterState): string =>
      JSON.stringify([[...indices.values()].filter((index) => index !== state.indices.get(index.name)), [...routing]]);
    assert.equal(text(warm), text(cold));
    return warm;
  }
}

function randomNodes(random: Random): NodeInfo[] {
  return Array.from({ length: random.int(2, 8) }, (_, i) => {
    const box_type = i > 0 && random.chance(0.3) ? "warm" : "hot";
    const host = `h${random.chance(0.2) ? random.int(0, i) : i}`;
    return dataNode(`n${i}`, {
      host,
      roles: [`data_${box_type}`],
      attributes: { box_type, zone: `z${random.int(0, 2)}` },
    });
  });
}

function randomIndexSettings(random: Random): JsonObject {
  return random.pick<JsonObject>([
    { number_of_replicas: random.int(0, 3) },
    { "routing.allocation.require.box_type": random.pick(["hot", "warm", ""]) },
    { "routing.allocation.exclude._name": `n${random.int(0, 7)}` },
    { "routing.allocation.total_shards_per_node": random.pick([-1, 2, 3]) },
    { auto_expand_replicas: random.pick(["0-1", "0-all", "false"]) },
  ]);
}

function randomClusterSettings(random: Random): JsonObject {
  return random.pick<JsonObject>([
    { "awareness.attributes": random.pick(["zone", null]) },
    { "same_shard.host": random.chance(0.5) },
    { total_shards_per_node: random.pick([-1, 6]) },
    { node_concurrent_recoveries: random.int(1, 4) },
    { "balance.index": random.pick(["0", "0.55", "3"]) },
  ]);
}

interface Shard {
  readonly index: IndexMetadata;
  readonly shard: number;
  readonly copies: readonly ShardCopy[];
}

function shardsOf({ indices, routing }: ClusterState): Shard[] {
  return [...indices.values()].flatMap((index) =>
    (routing.get(index.uuid) ?? []).map((copies, shard) => ({ index, shard, copies })),
  );
}

/** Random events, with reports that come late, twice or never, and writes whose holders are tracked. */
function shake(model: AllocationModel, nodes: readonly NodeInfo[], random: Random): void {
  const mail: Change[] = [];
  const holders = new Map<string, string[]>();
  const withIndex = (act: (index: IndexMetadata) => unknown) => (): unknown =>
    model.state.indices.size > 0 && act(random.pick([...model.state.indices.values()]));
  const withShard = (act: (shard: Shard) => unknown) => (): unknown => {
    const shards = shardsOf(model.state).filter(({ copies }) => copies[0].nodeId);
    return shards.length > 0 && act(random.pick(shards));
  };
  const withNode = (act: (id: string) => unknown) => (): unknown =>
    model.state.nodes.size > 0 && act(random.pick([...model.state.nodes.keys()]));
  const rejoin = (node = random.pick(nodes)): unknown => model.state.nodes.has(node.id) || model.join(node);
  const write = withShard(({ index, shard, copies }) => {
    if (copies[0].state !== "started") return;
    const reached = copies.filter((copy) => copy.primary || (copy.nodeId && random.chance(0.9)));
    const missed = [...index.inSync[shard], ...copies].flatMap(({ allocationId: id }) =>
      id && !reached.some((copy) => copy.allocationId === id) ? id : [],
    );
    const request = { ...model.asPrimary(index.name, shard), copies: missed, reason: "missed a write" };
    model.apply((state, context) => dropFromSync(state, request, context));
    holders.set(
      `${index.uuid}/${shard}`,
      reached.map((copy) => copy.nodeId!),
    );
  });
  const events = [
    () => model.step(),
    () => model.step(),
    () => mail.push(...model.reports()),
    () => mail.length > 0 && model.deliver(random.pick(mail)),
    () => model.pass(random.pick([100, 1000, 70_000])),
    () => model.create(`i${model.ids}`, random.int(1, 4), random.int(0, 2)),
    () => model.setCluster(randomClusterSettings(random)),
    rejoin,
    rejoin,
    write,
    write,
    withNode((id) => (random.chance(0.3) ? model.markStopping(id) : model.leave(id))),
    withNode((id) => model.fillDisk(id, random.pick([10, 10, 87, 92, 97]))),
    withNode((node) => model.apply((state) => changeDraining(state, { node, draining: random.chance(0.2) }))),
    withShard(({ index, shard, copies }) =>
      model.fail(index.name, random.pick(copies.filter((copy) => copy.nodeId)).nodeId!, shard),
    ),
    withIndex(({ name }) => model.setIndex(name, randomIndexSettings(random))),
    withIndex(({ uuid }) => {
      const request = { indexUuids: [uuid], state: random.pick(["close", "open", "open"] as const) };
      model.apply((state) => (random.chance(0.2) ? removeIndices(state, request) : changeIndexState(state, request)));
    }),
  ];
  for (let step = 0; step < 120; step++) {
    const before = model.state;
    random.pick(events)();
    for (const { index, shard } of shardsOf(model.state)) {
      const known = holders.get(`${index.uuid}/${shard}`);
      if (!known) continue;
      // A copy gets the write by recovering, and in no other way.
      const recovered = before.routing
        .get(index.uuid)
        ?.[shard].filter((copy) => !copy.primary && copy.state === "initializing");
      for (const { nodeId, allocationId } of index.inSync[shard]) {
        if (recovered?.some((copy) => copy.allocationId === allocationId)) known.push(nodeId);
        assert.ok(known.includes(nodeId), "an in-sync copy lacks an acknowledged write");
      }
    }
  }
}

function heal(model: AllocationModel, nodes: readonly NodeInfo[]): void {
  for (const node of nodes) {
    if (model.state.nodes.get(node.id)?.stopping) model.leave(node.id);
    model.join(node).fillDisk(node.id, 10);
    model.apply((state) => changeDraining(state, { node: node.id, draining: false }));
  }
  model.pass(70_000).settle();
}

/** The rules once more, the slow and obvious way: may `node` hold `copy`, given where all the others are? */
function fits(state: ClusterState, { index, copies }: Shard, copy: ShardCopy, node: NodeInfo): boolean {
  const own = (name: string): string => String(index.settings[`index.routing.allocation.${name}`] ?? "");
  const cluster = (name: string): string =>
    String(state.persistentSettings[`cluster.routing.allocation.${name}`] ?? "");
  const named = [...state.nodes.values()].filter(({ name }) => name !== own("exclude._name"));
  const boxed = named.filter(({ attributes }) => attributes.box_type === (own("require.box_type") || "hot"));
  const eligible = boxed.length > 0 || own("require.box_type") ? boxed : named;
  const others = copies.flatMap((other) => (other !== copy && state.nodes.get(other.nodeId ?? "")) || []);
  const zones = new Set(eligible.map(({ attributes }) => attributes.zone)).size;
  const inZone = others.filter(({ attributes }) => attributes.zone === node.attributes.zone).length;
  const isUnder = (limit: string, all: readonly ShardCopy[]): boolean =>
    !(Number(limit) > 0) || all.filter((other) => other !== copy && other.nodeId === node.id).length < Number(limit);
  return (
    eligible.includes(node) &&
    !others.includes(node) &&
    (cluster("same_shard.host") === "false" || others.every(({ host }) => host !== node.host)) &&
    (!cluster("awareness.attributes") || inZone < Math.ceil(copies.length / zones)) &&
    isUnder(own("total_shards_per_node"), state.routing.get(index.uuid)!.flat()) &&
    isUnder(cluster("total_shards_per_node"), [...state.routing.values()].flat(2))
  );
}

function checkNothingIsLeftToDo(state: ClusterState): void {
  const indexBalance = Number(state.persistentSettings["cluster.routing.allocation.balance.index"] ?? 0.55);
  const all = [...state.routing.values()].flat(2);
  const count = (copies: readonly ShardCopy[], id: string): number =>
    copies.filter((copy) => copy.nodeId === id).length;
  for (const shard of shardsOf(state)) {
    const { index, copies } = shard;
    const ofIndex = state.routing.get(index.uuid)!.flat();
    const weight = (id: string): number =>
      (indexBalance * count(ofIndex, id) + 0.45 * count(all, id)) / (indexBalance + 0.45);
    assert.equal(copies.length, index.numberOfReplicas + 1);
    assert.ok(copies[0].state === "started" || index.inSync[shard.shard].length === 0, "a shard with data is down");
    for (const copy of copies[0].state === "started" ? copies : [copies[0]]) {
      const current = state.nodes.get(copy.nodeId ?? "");
      const options = [...state.nodes.values()].filter((node) => node !== current && fits(state, shard, copy, node));
      if (current && fits(state, shard, copy, current)) {
        assert.ok(
          options.every(({ id }) => weight(current.id) - weight(id) < 1.001),
          "a move would improve the balance",
        );
      } else assert.deepEqual(options, [], "a copy is not where it could be");
    }
  }
}

test("whatever happens, no acknowledged write is lost, and what is remembered between rounds changes nothing", () => {
  forSeeds((random) => {
    const nodes = randomNodes(random);
    shake(new TwinModel(...nodes), nodes, random);
  });
});

test("once the faults end it settles with every rule met that can be, and stays still", () => {
  forSeeds((random) => {
    const nodes = randomNodes(random);
    const model = new AllocationModel(...nodes);
    shake(model, nodes, random);
    heal(model, nodes);
    checkNothingIsLeftToDo(model.state);
    const { state } = model;
    expect(model.pass(1e7).state).toBe(state);
    expect(allocate({ ...state, nodes: new Map(state.nodes) }, model.context).routing).toBe(state.routing);
  });
});

test("a rolling restart moves nothing, whether nodes stop politely or are killed", () => {
  forSeeds((random) => {
    const nodes = randomNodes(random);
    const model = new AllocationModel(...nodes).setCluster(randomClusterSettings(random));
    for (let i = random.int(2, 6); i > 0; i--) {
      model.create(`i${i}`, random.int(1, 6), random.int(0, 2), randomIndexSettings(random)).settle();
      // A copy that a zone or a limit keeps unassigned may well find a node while the cluster is different.
      const { persistentSettings, indices } = model.state;
      const names = Object.keys({ ...persistentSettings, ...indices.get(`i${i}`)!.settings });
      const isCrowded = model.health.status !== "green" && names.some((name) => /awareness|per_node/.test(name));
      const indexUuids = isCrowded || model.health.status === "red" ? [model.uuid(`i${i}`)] : [];
      model.apply((state) => removeIndices(state, { indexUuids })).settle();
    }
    const places = (): string[] =>
      shardsOf(model.state).map(({ copies }) =>
        copies
          .map((copy) => copy.nodeId)
          .sort()
          .join(),
      );
    const before = { places: places(), moves: model.moves };
    for (const node of nodes) {
      if (random.chance(0.5)) model.markStopping(node.id).settle();
      model.leave(node.id).settle().pass(30_000).settle().join(node).settle();
    }
    expect({ places: places(), moves: model.moves }).toEqual(before);
  });
});
