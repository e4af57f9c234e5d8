import type { Logger } from "pino";
import type { PersistentVolume, Secret, StorageClass } from "../api/kubernetes.js";
import type { SearchCluster } from "../api/search-cluster.js";
import type { CachedApi } from "../kube/cached-api.js";
import type { Clock } from "../kube/clock.js";
import { messageOf } from "../kube/http.js";
import type { Informer } from "../kube/informer.js";
import type { KubeApi } from "../kube/kube-api.js";
import type { AdminClient } from "../kube/node-client.js";
import { BUILT_IN, type ResourceType, type StoredObject } from "../kube/resource-types.js";
import { type MasterView, type Maybe, type Objects, type Observed, UNKNOWN } from "../plan/observed.js";
import { type Questions, questionsFor } from "../plan/questions.js";
import { findSecret, userSecretNames } from "../resources/secrets.js";
import { askEach, askMaster, askShardSizes, askStatuses } from "./ask-nodes.js";
import { ClusterAccess } from "./cluster-access.js";

const SHARD_SIZES_MILLIS = 60_000;

export const OWNED_TYPES: Readonly<Record<keyof Objects, ResourceType>> = {
  statefulSets: BUILT_IN.StatefulSet,
  services: BUILT_IN.Service,
  secrets: BUILT_IN.Secret,
  budgets: BUILT_IN.PodDisruptionBudget,
  pods: BUILT_IN.Pod,
  claims: BUILT_IN.PersistentVolumeClaim,
};

export interface Surroundings {
  readonly image: Observed["image"];
  readonly hosts: Informer;
  readonly storageClasses: Informer<StorageClass>;
  readonly childrenOf: (cluster: SearchCluster) => Observed["children"];
}

export interface ObserverTools {
  readonly api: KubeApi;
  readonly cache: CachedApi;
  readonly clock: Clock;
  readonly logger: Logger;
}

/** Gathers what the planner needs of one cluster, in the order that it relies on. */
export class Observer {
  readonly #key: string;
  readonly #tools: ObserverTools;
  readonly #surroundings: Surroundings;
  #shards: MasterView["shards"] = UNKNOWN;
  #shardsAskedAt = -Infinity;
  #masterProblem: string | undefined;

  constructor(key: string, tools: ObserverTools, surroundings: Surroundings) {
    this.#key = key;
    this.#tools = tools;
    this.#surroundings = surroundings;
  }

  async observe(cluster: SearchCluster): Promise<{ observed: Observed; access: ClusterAccess }> {
    const { cache, clock } = this.#tools;
    const { image, hosts, storageClasses, childrenOf } = this.#surroundings;
    const lists = Object.entries(OWNED_TYPES).map(([name, type]) => [name, cache.ownedBy(type, this.#key)]);
    const owned = Object.fromEntries(lists) as Objects;
    const objects = { ...owned, secrets: [...owned.secrets, ...(await this.#userSecrets(cluster, owned.secrets))] };
    const unasked: Observed = {
      now: clock.now(),
      cluster,
      image,
      objects,
      children: childrenOf(cluster),
      hosts: byName(hosts, ({ metadata }) => metadata.labels ?? {}),
      storageClasses: byName(storageClasses, (each) => ({ allowsExpansion: each.allowVolumeExpansion === true })),
      volumeAffinities: new Map(),
      nodes: new Map(),
      master: UNKNOWN,
    };
    const access = new ClusterAccess(cluster, objects);
    const questions = questionsFor(unasked);
    const volumeAffinities = await this.#volumeAffinities(questions.volumes);
    const master = await this.#askMaster(access, questions);
    return { observed: { ...unasked, volumeAffinities, master, nodes: await askStatuses(access) }, access };
  }

  /** They have none of our labels, so no informer has them. A failure ends the pass: it does not mean "missing". */
  async #userSecrets(cluster: SearchCluster, owned: readonly Secret[]): Promise<Secret[]> {
    const { namespace } = cluster.metadata;
    const names = userSecretNames(cluster).filter((name) => !findSecret(owned, name));
    const secrets = await Promise.all(
      names.map((name) => this.#tools.api.get<Secret>(BUILT_IN.Secret, { namespace, name })),
    );
    return secrets.filter((secret) => secret !== undefined);
  }

  #volumeAffinities(names: readonly string[]): Promise<Observed["volumeAffinities"]> {
    return askEach(names, async (name) => {
      const volume = await this.#tools.api.get<PersistentVolume>(BUILT_IN.PersistentVolume, { name });
      return volume?.spec?.nodeAffinity?.required?.nodeSelectorTerms;
    });
  }

  async #askMaster(access: ClusterAccess, questions: Questions): Promise<Maybe<MasterView>> {
    try {
      const admin = await access.admin();
      this.#refreshShardSizes(admin);
      const view = await askMaster(admin, questions);
      this.#masterProblem = undefined;
      return { ...view, shards: this.#shards };
    } catch (error) {
      const problem = messageOf(error);
      if (problem !== this.#masterProblem)
        this.#tools.logger.info({ resource: this.#key, problem }, "no master answers");
      this.#masterProblem = problem;
      return UNKNOWN;
    }
  }

  /** No pass waits for these: they come from every data node, and only warnings use them. */
  #refreshShardSizes(admin: AdminClient): void {
    const { clock, logger } = this.#tools;
    if (clock.elapsed() - this.#shardsAskedAt < SHARD_SIZES_MILLIS) return;
    this.#shardsAskedAt = clock.elapsed();
    askShardSizes(admin).then(
      (shards) => (this.#shards = shards),
      (error: unknown) => logger.debug({ resource: this.#key, problem: messageOf(error) }, "no sizes of shards"),
    );
  }
}

function byName<Item extends StoredObject, Value>(
  informer: Informer<Item>,
  valueOf: (item: Item) => Value,
): Maybe<Map<string, Value>> {
  return informer.isLive ? new Map(informer.all().map((item) => [item.metadata.name, valueOf(item)])) : UNKNOWN;
}
