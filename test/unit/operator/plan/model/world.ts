/** The real planner in a model world. Every step that it takes is checked. */
import assert from "node:assert/strict";
import type { Content } from "../../../../../operator/api/contents/content-kind.js";
import { isDeepStrictEqual } from "node:util";
import type { Secret } from "../../../../../operator/api/kubernetes.js";
import { searchClusterSpec, type SearchCluster, type TierName } from "../../../../../operator/api/search-cluster.js";
import { UNKNOWN, type MasterView, type Observed } from "../../../../../operator/plan/observed.js";
import { plan } from "../../../../../operator/plan/plan.js";
import { questionsFor, type Questions } from "../../../../../operator/plan/questions.js";
import { statusOf, type Failure } from "../../../../../operator/plan/status.js";
import type { Plan, Step } from "../../../../../operator/plan/step.js";
import { digest } from "../../../../../operator/resources/pem.js";
import { buildSecret } from "../../../../../operator/resources/secret-write.js";
import { HOST_LABEL, Kubernetes, STORAGE_CLASSES } from "./kubernetes.js";
import { Safety } from "./safety.js";
import { Conflict, mergePatch, Refusal, Store, type Fields, type Kind, type Kinds } from "./store.js";
import { LOGS, Trawl } from "./trawl.js";

/** How unkind the world is. */
export interface Weather {
  /** Whether something that could happen in this tick does. */
  isTime(): boolean;
  isStale(): boolean;
  isAnswered(question: "status" | "master" | "mayStop" | "drain"): boolean;
  /** Whether a step's request arrives, and is not lost with the operator or the network. */
  arrives(position: number): boolean;
}

export const FAIR: Weather = { isTime: () => true, isStale: () => false, isAnswered: () => true, arrives: () => true };

const built = new Map<string, Secret>();

/** Signing is slow, and most worlds ask for the same Secrets on the same day. */
async function buildOnce(...[cluster, write, secrets, now]: Parameters<typeof buildSecret>): Promise<Secret> {
  const { uid, annotations } = cluster.metadata;
  const isShortLived = !cluster.spec.security.certificates.leafLifetime.endsWith("d");
  const time = isShortLived ? now : Math.floor(now / 86_400_000);
  const inputs = [uid, annotations, cluster.spec.security, write, time, secrets.map(({ data }) => data)];
  const key = digest(JSON.stringify(inputs));
  if (!built.has(key)) built.set(key, await buildSecret(cluster, write, secrets, now));
  return built.get(key)!;
}

const CHILDREN = { SnapshotRepository: "repository", SnapshotRestore: "restore" } as const;

export class World {
  /** Nothing runs them: a test writes their status. */
  readonly children: { repository?: Content; restore?: Content } = {};
  weather = FAIR;
  readonly store = new Store();
  readonly trawl = new Trawl(this.store, () => this.weather.isTime());
  readonly kubernetes = new Kubernetes(this.store, this.trawl, () => this.weather.isTime());
  readonly safety = new Safety(this.store, this.trawl);
  image = { repository: "trawl", tag: "1.0" };
  lastPlan: Plan = { steps: [], waits: [] };
  /** Steps that were carried out, and changes of the status. */
  writes = 0;
  onStep: (step: Step) => void = () => undefined;
  readonly #cache = new Map<Kind, unknown[]>();

  get cluster(): SearchCluster | undefined {
    return this.store.get("SearchCluster", "logs");
  }

  /** Creates the resource, or merges into its spec. */
  edit(patch: Fields): void {
    const { cluster } = this;
    const spec = searchClusterSpec.parse(mergePatch(cluster?.spec ?? {}, patch));
    const resource = { apiVersion: "trawl.dev/v1alpha1", kind: "SearchCluster", ...LOGS, spec };
    if (!cluster) this.#cache.clear();
    if (!isDeepStrictEqual(spec, cluster?.spec)) this.store.apply(resource);
  }

  addIndex(index: string, count: number, replicas: number, tier: TierName = "hot", bytes = 1e9): void {
    for (let number = 0; number < count; number++) {
      this.trawl.shards.all.push({ index, number, replicas, tier, bytes, copies: [], inSync: [] });
    }
  }

  /** One second, and one pass of the operator. */
  async tick(): Promise<void> {
    this.store.now += 1000;
    this.kubernetes.tick();
    this.trawl.tick();
    this.safety.checkWorld();
    if (this.cluster) await this.#reconcile();
  }

  async #reconcile(): Promise<void> {
    const observed = this.observe();
    this.lastPlan = plan(observed);
    const failures: Failure[] = [];
    for (const [position, step] of this.lastPlan.steps.entries()) {
      if (!this.weather.arrives(position)) continue;
      try {
        const check = this.safety.watch(step);
        await this.#carryOut(step, observed);
        this.writes++;
        this.onStep(step);
        check();
      } catch (error) {
        if (error instanceof Refusal) failures.push({ step, error: error.message });
        else if (!(error instanceof Conflict)) throw error;
      }
    }
    const status = statusOf(observed, this.lastPlan, failures);
    if (JSON.stringify(status) === JSON.stringify(observed.cluster.status)) return;
    this.store.patch("SearchCluster", "logs", { status: null });
    this.store.patch("SearchCluster", "logs", { status });
    this.#cache.delete("SearchCluster");
    this.writes++;
  }

  #cached<K extends Kind>(kind: K): Kinds[K][] {
    if (!this.#cache.has(kind) || !this.weather.isStale()) this.#cache.set(kind, this.store.list(kind));
    return this.#cache.get(kind) as Kinds[K][];
  }

  observe(): Observed {
    const { trawl, kubernetes, weather } = this;
    const known: Observed = {
      now: this.store.now,
      cluster: this.#cached("SearchCluster")[0],
      image: this.image,
      objects: {
        statefulSets: this.#cached("StatefulSet"),
        services: this.#cached("Service"),
        secrets: this.#cached("Secret"),
        budgets: this.#cached("PodDisruptionBudget"),
        pods: this.#cached("Pod"),
        claims: this.#cached("PersistentVolumeClaim"),
      },
      children: { ...this.children },
      hosts: kubernetes.hosts,
      storageClasses: STORAGE_CLASSES,
      volumeAffinities: new Map(),
      nodes: new Map(),
      master: UNKNOWN,
    };
    const questions = questionsFor(known);
    const answering = known.objects.pods
      .map(({ metadata }) => metadata.name)
      .filter((name) => trawl.processes.has(name) && weather.isAnswered("status"));
    const affinities = questions.volumes.flatMap((volume) => {
      const host = kubernetes.volumeHosts.get(volume);
      return host
        ? [[volume, [{ matchExpressions: [{ key: HOST_LABEL, operator: "In", values: [host] }] }]] as const]
        : [];
    });
    return {
      ...known,
      volumeAffinities: new Map(affinities),
      nodes: new Map(answering.map((name) => [name, trawl.status(name)])),
      master: trawl.elected && weather.isAnswered("master") ? this.#askMaster(questions) : UNKNOWN,
    };
  }

  #askMaster(questions: Questions): MasterView {
    const { trawl, weather } = this;
    const { shards } = trawl;
    const stoppable = questions.mayStop.filter((name) => trawl.isJoined(name) && weather.isAnswered("mayStop"));
    const drained = questions.drains.filter(() => weather.isAnswered("drain"));
    return {
      masters: trawl.masters(),
      health: shards.health(),
      joined: new Set([...shards.nodes.values()].map(({ name }) => name)),
      settings: { ...shards.settings },
      mayStop: new Map(stoppable.map((name) => [name, trawl.mayStop(name)])),
      drains: new Map(drained.map((name) => [name, shards.drain(name)])),
      shards: shards.all.flatMap(({ index, bytes, copies }) =>
        // The writer makes every shard grow.
        copies.map(({ node }, at) => ({
          index,
          primary: at === 0,
          node: shards.nodes.get(node)?.name ?? null,
          bytes: bytes + ((this.store.now / 1000) % 1e6),
        })),
      ),
    };
  }

  async #carryOut(step: Step, { cluster, objects, now }: Observed): Promise<void> {
    const { store } = this;
    switch (step.kind) {
      case "writeSecret":
        this.#cache.delete("Secret");
        return store.apply(await buildOnce(cluster, step.write, objects.secrets, now));
      case "apply":
        this.#cache.delete(step.object.kind as Kind);
        return store.apply(step.object);
      case "patch":
      case "delete": {
        const { kind, name } = step.target;
        store.check(step.target);
        this.#cache.delete(kind as Kind);
        if (step.kind === "patch") return store.patch(kind as Kind, name, step.patch);
        const hasPods = store.list("Pod").some(({ metadata }) => metadata.name.startsWith(`${name}-`));
        assert.ok(kind !== "StatefulSet" || step.orphan || !hasPods, `${name} was deleted with its pods`);
        return store.beginDeleting(kind as Kind, name);
      }
      case "declare": {
        const child = CHILDREN[step.object.kind];
        this.children[child] = { ...this.children[child], ...JSON.parse(JSON.stringify(step.object)) };
        return;
      }
      case "withdraw":
        this.children[CHILDREN[step.child.kind]] = undefined;
        return;
      case "found":
      case "restartEtcd":
      case "restoreEtcd":
      case "resetEtcd":
        return this.trawl.askNode(step);
      default:
        return this.trawl.askMaster(step);
    }
  }

  /** Runs until nothing has changed for that many seconds. False if that does not happen. */
  async settle(quietSeconds: number, maxSeconds = 1500): Promise<boolean> {
    const fingerprint = (): string => `${this.store.version} ${this.writes} ${this.trawl.shards.copied}`;
    for (let second = 0, quiet = 0; second < maxSeconds; second++) {
      const before = fingerprint();
      await this.tick();
      quiet = fingerprint() === before ? quiet + 1 : 0;
      // Only a timeout can still change anything, so time passes faster.
      if (quiet > 3) {
        this.store.now += 14_000;
        quiet += 14;
      }
      const isIdle =
        this.lastPlan.steps.length + this.lastPlan.waits.length === 0 &&
        this.trawl.shards.health().delayed_unassigned_shards === 0;
      if (quiet >= (isIdle ? 3 : quietSeconds)) return true;
    }
    return false;
  }
}
