/** Runs a scenario: lines that start with `>` are commands, and the indented ones are what the commands printed. */
import { parse } from "yaml";
import { ROTATE_CA_ANNOTATION, type TierName } from "../../../../operator/api/search-cluster.js";
import type { Step } from "../../../../operator/plan/step.js";
import { claimName } from "../../../../operator/resources/names.js";
import { selects } from "../resources/sample.js";
import type { Fields, Kind } from "./model/store.js";
import { FAIR, World } from "./model/world.js";

type Command = (world: World, words: string[], print: (line: string) => void) => unknown;

const THREE_NODES = { data: { hot: { replicas: 3, storage: { size: "20Gi" } } } };
/** Longer than a pod has to start in, and shorter than its shards wait for it. */
const QUIET_SECONDS = 35;

const fields = (words: string[]): Fields => parse(`{${words.join(" ")}}`) as Fields;

function isRoutine(step: Step): boolean {
  const isBudget = step.kind === "apply" ? step.object.kind === "PodDisruptionBudget" : step.reason === "HoldingPods";
  const isRefresh = step.kind === "patch" && step.reason === "Certificates";
  return (
    isBudget || isRefresh || step.reason === "AssigningZone" || /^Recording(Size|Settings|Restore)/.test(step.reason)
  );
}

async function settle(world: World, print: (line: string) => void, showsSteps: boolean): Promise<void> {
  world.onStep = (step) => showsSteps && !isRoutine(step) && print(step.message);
  if (!(await world.settle(QUIET_SECONDS))) print("NEVER SETTLES");
  for (const { reason, message, stalled } of world.lastPlan.waits)
    print(`${stalled ? "stalled" : "waits"} ${reason}: ${message}`);
  const { phase, health, nodes, version, clusterId, conditions = [] } = world.cluster?.status ?? {};
  const ready = conditions.find(({ type }) => type === "Ready");
  print(`= ${phase} ${health} ${nodes} ${version} ${clusterId}, Ready ${ready?.status} (${ready?.reason})`);
}

const VIEWS: Readonly<Record<string, (world: World) => string[]>> = {
  claims: ({ store }) =>
    store
      .list("PersistentVolumeClaim")
      .map(({ metadata, spec }) => `${metadata.name} ${spec?.resources?.requests?.storage} ${spec?.storageClassName}`)
      .sort(),
  members: ({ trawl }) => [trawl.members.map(({ pod, learner }) => pod + (learner ? " (learner)" : "")).join(", ")],
  shards: ({ trawl: { shards } }) =>
    shards.all.map(({ index, number, copies }) => {
      const nodes = copies
        .map(({ node }) => shards.nodes.get(node))
        .map((node) => (node ? [node.name, node.zone].join(" ").trim() : "away"));
      return `[${index}][${number}] ${nodes.join(", ")}`;
    }),
  copied: ({ trawl }) => [`${trawl.shards.copied} copies made since the start`],
  settings: ({ trawl }) => [JSON.stringify(trawl.shards.settings)],
  draining: ({ trawl: { shards } }) => [
    [...shards.draining].flatMap(([id, name]) => (shards.nodes.has(id) ? name : [])).join(", ") || "none",
  ],
  budgets: ({ store }) =>
    store.list("PodDisruptionBudget").map(({ metadata, spec }) => {
      const selected = store.list("Pod").filter((pod) => selects(spec, pod.metadata.labels));
      return `${metadata.name} keeps ${spec?.minAvailable} of [${selected
        .map((pod) => pod.metadata.name)
        .sort()
        .join(", ")}]`;
    }),
  conditions: ({ cluster }) =>
    cluster!.status!.conditions!.map(({ type, status, reason, message }) => `${type} ${status} ${reason}: ${message}`),
  generations: ({ cluster }) => [
    `spec ${cluster!.metadata.generation}, Ready ${cluster!.status!.conditions![0].observedGeneration}`,
  ],
  warnings: ({ cluster }) => cluster!.status!.warnings ?? ["none"],
  secrets: ({ store }) => [
    store
      .list("Secret")
      .map(({ metadata }) => metadata.name)
      .sort()
      .join(", ") || "none",
  ],
};

const COMMANDS: Readonly<Record<string, Command>> = {
  /** Three hot nodes unless the words say otherwise, settled, with an index of 3 shards and 1 replica. */
  async start(world, words, print) {
    world.edit(THREE_NODES);
    world.edit(fields(words));
    await world.settle(QUIET_SECONDS);
    world.addIndex("orders", 3, 1);
    await settle(world, print, false);
    world.trawl.shards.copied = 0;
  },
  apply: (world, words) => world.edit(fields(words)),
  settle: (world, [how], print) => settle(world, print, how !== "quietly"),
  async run(world, [seconds], print) {
    const { writes } = world;
    world.onStep = (step) => isRoutine(step) || print(step.message);
    for (let second = 0; second < Number(seconds); second++) await world.tick();
    if (world.writes === writes) print("no writes");
  },
  skip: ({ store }, [days]) => (store.now += Number(days) * 86_400_000),
  show: (world, [view], print) => VIEWS[view](world).forEach((line) => print(line)),
  index: (world, [name, shards, replicas, tier = "hot", gib = "1"]) =>
    world.addIndex(name, Number(shards), Number(replicas), tier as TierName, Number(gib) * 1024 ** 3),
  "move-index": ({ trawl }, [name, tier]) =>
    trawl.shards.all.filter(({ index }) => index === name).forEach((shard) => (shard.tier = tier as TierName)),
  "user-sets": ({ trawl }, [name, value]) => (trawl.shards.settings[name] = value),
  "user-drains": ({ trawl }, [pod]) => trawl.askMaster({ kind: "drain", pod }),
  recoveries: ({ trawl }, [state]) => (trawl.shards.isFrozen = state === "hang"),
  unanswered: (world, questions) => (world.weather = { ...FAIR, isAnswered: (asked) => !questions.includes(asked) }),
  "kill-operator-after-each-step": (world) => (world.weather = { ...FAIR, arrives: (position) => position === 0 }),
  "upgrade-operator": (world, [tag]) => (world.image = { ...world.image, tag }),
  "rotate-ca": ({ store }) =>
    store.patch("SearchCluster", "logs", { metadata: { annotations: { [ROTATE_CA_ANNOTATION]: "now" } } }),
  zones: ({ kubernetes }, zones) =>
    [...kubernetes.hosts.keys()].forEach((host, at) => kubernetes.addHost(host, zones[at % zones.length])),
  "remove-hosts": ({ kubernetes }, hosts) => hosts.forEach((host) => kubernetes.removeHost(host)),
  "no-room-for": ({ kubernetes }, [pod]) => kubernetes.noRoom.add(pod),
  slow: ({ kubernetes }, [pod]) => kubernetes.slow.add(pod),
  hurry: ({ kubernetes }) => kubernetes.slow.clear(),
  "cut-off": ({ trawl }, [pod]) => trawl.cutOff.add(pod),
  reconnect: ({ trawl }) => trawl.cutOff.clear(),
  "kill-all": ({ store, kubernetes }) => store.list("Pod").forEach(({ metadata }) => kubernetes.killPod(metadata.name)),
  "lose-volumes"({ store, kubernetes }, pods) {
    for (const pod of pods) store.beginDeleting("PersistentVolumeClaim", claimName(pod));
    for (const pod of pods) kubernetes.killPod(pod);
  },
  "delete-claim": ({ store }, [pod, volume]) => store.beginDeleting("PersistentVolumeClaim", claimName(pod, volume)),
  "expect-data-loss": ({ safety }) => (safety.expectsAllData = false),
  remove: ({ store }, [kind, name]) => store.remove(kind as Kind, name),
  patch: ({ store }, [kind, name, ...words]) => store.patch(kind as Kind, name, fields(words)),
  async "delete-resource"(world) {
    world.kubernetes.deleteResource("logs");
    for (let second = 0; second < 3; second++) await world.tick();
  },
};

/** The same text, with what the commands print now. */
export async function runScenario(text: string): Promise<string> {
  const world = new World();
  for (const host of ["a", "b", "c", "d", "e", "f"]) world.kubernetes.addHost(host);
  const output: string[] = [];
  for (const line of text.trimEnd().split(/\r?\n/)) {
    if (line.startsWith("  ")) continue;
    output.push(line);
    if (!line.startsWith(">")) continue;
    const [name, ...words] = line.slice(1).trim().split(" ");
    await COMMANDS[name](world, words, (printed) => void output.push(`  ${printed}`));
  }
  return `${output.join("\n")}\n`;
}
