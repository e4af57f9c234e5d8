/** One seed: random edits and faults in foul weather, then fair weather, in which the cluster must become its spec. */
import assert from "node:assert/strict";
import { ROTATE_CA_ANNOTATION, tierSpec } from "../../../../operator/api/search-cluster.js";
import { TIERS } from "../../../../operator/api/tier.js";
import { isReady, isTerminating } from "../../../../operator/plan/object-state.js";
import { claimName, VERSION_ANNOTATION } from "../../../../operator/resources/names.js";
import { Random } from "../../../support/random.js";
import type { Fields } from "./model/store.js";
import { FAIR, World } from "./model/world.js";

const PERSONS_SETTING = "cluster.set_by_a_person";
const EVENTS = 7;

type Event = (world: World, random: Random) => Fields | string | false;

const storage = (random: Random): Fields => ({
  size: random.pick(["10Gi", "20Gi", "30Gi"]),
  className: random.pick(["standard", "standard", "standard", "fixed", "misspelt"]),
});

/** Each returns an edit of the spec, or says what it did, or is false if it cannot happen now. */
const EVENT_KINDS: readonly Event[] = [
  (_, random) => ({ version: random.pick(["2.0", "3.0", "broken"]) }),
  (_, random) => ({ masters: { replicas: random.pick([3, 5]) } }),
  (_, random) => ({ masters: { storage: storage(random) } }),
  (_, random) => ({ data: { hot: { replicas: random.int(1, 4) } } }),
  (_, random) => ({ data: { hot: { storage: storage(random) } } }),
  (_, random) => ({
    data: { warm: random.chance(0.5) ? { replicas: random.int(0, 2), storage: storage(random) } : null },
  }),
  (_, random) => ({ coordinators: { replicas: random.int(1, 3) } }),
  (_, random) => ({
    data: { hot: { podTemplate: random.chance(0.5) ? { spec: { nodeSelector: { a: "b" } } } : null } },
  }),
  (_, random) => ({ settings: { [random.pick(["cluster.a", "cluster.b", "nonsense"])]: random.pick([1, 2, null]) } }),
  (_, random) => (random.chance(0.5) ? { paused: random.chance(0.3) } : { rollout: { paused: random.chance(0.3) } }),
  ({ store }, random) => {
    store.patch("SearchCluster", "logs", {
      metadata: { annotations: { [ROTATE_CA_ANNOTATION]: random.pick(["first", "second"]) } },
    });
    return "rotate the authority";
  },
  ({ store }, random) => {
    const kind = random.pick(["StatefulSet", "Service", "PodDisruptionBudget"] as const);
    const name = store.list(kind).length > 0 && random.pick(store.list(kind)).metadata.name;
    if (name) store.remove(kind, name);
    return name && `remove ${kind} ${name}`;
  },
  (world, random) => {
    if (isGivingUpVolume(world)) return false;
    const share = random.pick([0.15, 0.15, 1]);
    const names = world.store
      .list("Pod")
      .map(({ metadata }) => metadata.name)
      .filter(() => random.chance(share));
    for (const name of names) world.kubernetes.killPod(name);
    return `kill ${names.join(" ")}`;
  },
  loseVolume,
  (world, random) => {
    if (isGivingUpVolume(world)) return false;
    const { spec } = world.cluster!;
    world.kubernetes.deleteResource("logs");
    for (let second = random.int(0, 3); second > 0; second--) world.kubernetes.tick();
    world.edit({ ...spec, data: { ...spec.data, hot: { ...spec.data.hot, replicas: random.int(1, 4) } } });
    return "delete the resource, and apply it again";
  },
];

/** Between a claim's deletion and its pod's, the other copies must not all fail: no order of steps survives that. */
function isGivingUpVolume({ store }: World): boolean {
  return store.list("PersistentVolumeClaim").some(isTerminating);
}

/** Only a loss that the cluster is built to survive. */
function loseVolume(world: World, random: Random): string | false {
  const { trawl, store, kubernetes } = world;
  const candidates = [...trawl.processes.values()].filter(({ tier }) => tier !== "coordinator");
  if (candidates.length === 0 || isGivingUpVolume(world) || store.list("Pod").some(isTerminating)) return false;
  const { id, name, tier } = random.pick(candidates);
  const isUnfounded = trawl.clusterId === undefined;
  const isSpared = tier !== "master" || isUnfounded || (trawl.voters.length > 2 && trawl.hasQuorum(name));
  if (!isSpared || trawl.shards.all.some(({ inSync }) => inSync.length === 1 && inSync[0] === id)) return false;
  if (trawl.shards.all.some(({ inSync }) => inSync.some((volume) => !trawl.volumes.has(volume)))) return false;
  kubernetes.killPod(name);
  trawl.volumes.delete(id);
  store.remove("PersistentVolumeClaim", claimName(name));
  return `lose the volume of ${name}`;
}

/** Throws if the operator did harm or did not finish. `log` gets each event and step. */
export async function simulate(seed: number, log: (line: string) => void = () => undefined): Promise<void> {
  const random = new Random(seed);
  const world = new World();
  const hasZones = random.chance(0.5);
  for (const name of ["a", "b", "c", "d", "e"]) world.kubernetes.addHost(name, hasZones ? `zone-${name}` : undefined);
  world.onStep = (step) => log(`  ${step.message}`);
  world.trawl.shards.settings[PERSONS_SETTING] = "kept";
  world.edit({
    masters: { replicas: random.pick([1, 3, 3]) },
    data: { hot: { replicas: random.int(2, 3), storage: { size: "20Gi", className: "standard" } } },
    coordinators: { replicas: random.int(1, 2) },
  });
  const [speed, staleness, silence, loss] = [
    [1, 0.7],
    [0, 0.4, 0.8],
    [0, 0.05, 0.2],
    [0, 0.2],
  ].map((list) => random.pick(list));
  world.weather = {
    isTime: () => random.chance(speed),
    isStale: () => random.chance(staleness),
    isAnswered: () => !random.chance(silence),
    arrives: () => !random.chance(loss),
  };

  for (let event = 0; event < EVENTS; event++) {
    const seconds = event === 0 ? random.pick([8, 20, 20]) : random.int(1, 12);
    for (let second = 0; second < seconds; second++) await tick(world, random);
    const outcome = random.pick(EVENT_KINDS)(world, random);
    if (typeof outcome === "object") world.edit(outcome);
    log(JSON.stringify(outcome));
  }

  world.weather = FAIR;
  world.edit(corrections(world));
  log(`finally ${JSON.stringify(world.cluster!.spec)}`);
  // A node that does not return is waited for this long.
  if (await world.settle(15, 600)) world.store.now += 600_000;
  assert.ok(await world.settle(15, 600), "it never comes to rest");
  await checkConverged(world);
}

async function tick(world: World, random: Random): Promise<void> {
  const { trawl, store } = world;
  const isServing = store.list("Pod").some((pod) => pod.metadata.name.includes("coordinator") && isReady(pod));
  if (isServing && trawl.elected && trawl.shards.all.length < 7 && random.chance(0.3)) {
    const isWarm = world.cluster?.spec.data.warm?.replicas && random.chance(0.5);
    world.addIndex(`index-${trawl.shards.all.length}`, 2, random.pick([0, 1, 1]), isWarm ? "warm" : "hot");
  }
  await world.tick();
}

/** Takes back what no operator could carry out. */
function corrections({ cluster, trawl }: World): Fields {
  const { version, masters, data } = cluster!.spec;
  const fixed = (tier: { storage: { className?: string } }): Fields =>
    tier.storage.className === "misspelt" ? { storage: { className: "standard" } } : {};
  for (const shard of trawl.shards.all) if ((data.warm?.replicas ?? 0) < 2) shard.tier = "hot";
  return {
    ...(version === "broken" && { version: "4.0" }),
    paused: false,
    rollout: { paused: false },
    settings: { nonsense: null },
    masters: {
      ...fixed(masters),
      replicas:
        masters.storage.className || masters.storage.size !== "10Gi" ? Math.max(3, masters.replicas) : masters.replicas,
    },
    data: {
      hot: { ...fixed(data.hot), podTemplate: null, replicas: Math.max(2, data.hot.replicas) },
      ...(data.warm && { warm: fixed(data.warm) }),
    },
  };
}

async function checkConverged(world: World): Promise<void> {
  const { store, trawl } = world;
  const { spec, status, metadata } = world.cluster!;
  assert.deepEqual(
    [...world.lastPlan.steps, ...world.lastPlan.waits].map(({ message }) => message),
    [],
  );
  const ready = status?.conditions?.find(({ type }) => type === "Ready");
  assert.deepEqual([ready?.status, ready?.observedGeneration, status?.health], ["True", metadata.generation, "green"]);

  const wanted = TIERS.flatMap((tier) =>
    Array.from({ length: tierSpec(spec, tier)?.replicas ?? 0 }, (_, ordinal) => ({
      tier,
      name: `logs-${tier}-${ordinal}`,
    })),
  );
  const pods = store
    .list("Pod")
    .map(({ metadata }) => `${metadata.name} ${metadata.annotations?.[VERSION_ANNOTATION]}`);
  assert.deepEqual(pods.sort(), wanted.map(({ name }) => `${name} ${spec.version}`).sort());
  const claims = store.list("PersistentVolumeClaim");
  assert.equal(claims.length, wanted.filter(({ tier }) => tier !== "coordinator").length);
  for (const { tier, name } of wanted.filter((slot) => slot.tier !== "coordinator")) {
    const { size, className } = tierSpec(spec, tier)!.storage!;
    const claim = store.get("PersistentVolumeClaim", claimName(name))?.spec;
    assert.deepEqual([claim?.resources?.requests?.storage, claim?.storageClassName], [size, className ?? "standard"]);
  }
  assert.deepEqual([trawl.voters.length, trawl.members.length], [spec.masters.replicas, spec.masters.replicas]);
  assert.ok(
    [...trawl.shards.draining.keys()].every((id) => !trawl.shards.nodes.has(id)),
    "a node is still draining",
  );
  const settings = Object.entries(trawl.shards.settings).filter(([name]) => !name.includes("awareness"));
  const specified = Object.entries(spec.settings ?? {}).map(([name, value]) => [name, String(value)]);
  assert.deepEqual(settings.sort(), [...specified, [PERSONS_SETTING, "kept"]].sort());

  const { writes } = world;
  for (let pass = 0; pass < 3; pass++) await world.tick();
  assert.equal(world.writes, writes, "a settled cluster was written to");
}
