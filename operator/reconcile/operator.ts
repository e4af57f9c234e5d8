import type { Logger } from "pino";
import type { PersistentVolumeClaim, StorageClass } from "../api/kubernetes.js";
import { SEARCH_CLUSTER, type SearchCluster } from "../api/search-cluster.js";
import { CachedApi } from "../kube/cached-api.js";
import type { Clock } from "../kube/clock.js";
import { messageOf } from "../kube/http.js";
import { Informer } from "../kube/informer.js";
import type { KubeApi, Selection } from "../kube/kube-api.js";
import { BUILT_IN, keyOf, nameOfKey, type ResourceType, type StoredObject } from "../kube/resource-types.js";
import type { Observed } from "../plan/observed.js";
import { annotation, AWAITS_SNAPSHOT } from "../plan/records.js";
import { CLUSTER_LABEL } from "../resources/names.js";
import { ClusterAccess } from "./cluster-access.js";
import { addClusterGauges } from "./cluster-gauges.js";
import { ClusterReconciler } from "./cluster-reconciler.js";
import { Contents } from "./contents.js";
import { Controller, typeOfKind } from "./controller.js";
import { Events } from "./events.js";
import type { Metrics } from "./metrics.js";
import { OWNED_TYPES } from "./observe.js";

export interface OperatorOptions {
  readonly api: KubeApi;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly metrics: Metrics;
  readonly image: Observed["image"];
  /** Every namespace, if absent. */
  readonly namespace?: string;
  readonly concurrency: number;
  readonly isLeader: () => boolean;
}

/** The informers and controllers. They run only in the leader, which so begins with fresh caches. */
export class Operator {
  readonly #options: OperatorOptions;
  readonly #stopped = new AbortController();
  readonly #controllers: readonly Controller[];
  readonly #namespaced: readonly Informer[];
  /** The operator may have no right to read these, and works without them. */
  readonly #optional: readonly Informer[];

  constructor(options: OperatorOptions) {
    this.#options = options;
    const { api, clock, logger, metrics, image, namespace, concurrency, isLeader } = options;

    const wakeCluster = (key: string): void => clusterController.queue.add(key);
    const ownKey = ({ metadata }: StoredObject): string => keyOf(metadata);
    const clusterKey = ({ metadata }: StoredObject): string =>
      keyOf({ namespace: metadata.namespace, name: metadata.labels![CLUSTER_LABEL] });
    const clusters: Informer<SearchCluster> = this.#informer(
      typeOfKind(SEARCH_CLUSTER),
      { namespace },
      ownKey,
      (key) => {
        wakeCluster(key);
        if (!clusters.get(nameOfKey(key))) contents.wake(nameOfKey(key));
      },
    );
    const owned = Object.values(OWNED_TYPES).map((type) =>
      this.#informer(type, { namespace, labelSelector: CLUSTER_LABEL }, clusterKey, wakeCluster),
    );
    const hosts = this.#informer(BUILT_IN.Node, { metadataOnly: true }, ownKey);
    const storageClasses = this.#informer<StorageClass>(BUILT_IN.StorageClass, {}, ownKey);
    this.#namespaced = [clusters, ...owned];

    const cache = new CachedApi(api, this.#namespaced);
    const tools = { api, cache, clock, logger, metrics, events: new Events(api, clock, logger) };
    const mayAct = (): boolean => isLeader() && !this.#stopped.signal.aborted;
    const contents = new Contents({
      tools,
      concurrency,
      mayAct,
      clusterInformers: this.#namespaced,
      watch: (type, onChange) => this.#informer(type, { namespace }, ownKey, onChange),
      connect(cluster) {
        const key = ownKey(cluster);
        return new ClusterAccess(cluster, {
          pods: cache.ownedBy(BUILT_IN.Pod, key),
          secrets: cache.ownedBy(BUILT_IN.Secret, key),
        }).admin();
      },
      awaitsSnapshot: (cluster) =>
        cache
          .ownedBy<PersistentVolumeClaim>(BUILT_IN.PersistentVolumeClaim, ownKey(cluster))
          .some((claim) => annotation(claim, AWAITS_SNAPSHOT)),
    });
    this.#optional = [hosts, storageClasses, ...contents.informers];

    const childrenOf = (cluster: SearchCluster): Observed["children"] => contents.childrenOf(cluster);
    const reconciler = new ClusterReconciler(tools, { image, hosts, storageClasses, childrenOf }, mayAct);
    const clusterController = new Controller(reconciler, tools, concurrency);
    this.#controllers = [clusterController, ...contents.controllers];

    addClusterGauges(metrics, cache, () => clusters.all());
    this.#addGauges();
  }

  async start(): Promise<void> {
    const { signal } = this.#stopped;
    // These go first, so that no pass takes "not read yet" for "may not be read".
    await Promise.all(this.#optional.map((informer) => informer.start(signal)));
    await Promise.all(this.#namespaced.map((informer) => informer.start(signal)));
  }

  /** Resolves when no step is under way. */
  async stop(): Promise<void> {
    this.#stopped.abort();
    await Promise.all(this.#controllers.map(({ queue }) => queue.stop()));
  }

  #informer<Item extends StoredObject>(
    type: ResourceType,
    selection: Selection,
    ownerOf: (object: StoredObject) => string,
    onChange: (owner: string) => void = () => {},
  ): Informer<Item> {
    const { api, clock, logger } = this.#options;
    const onError = (error: unknown): void => logger.warn({ error: messageOf(error) }, `cannot watch ${type.plural}`);
    return new Informer({ api, clock, type, selection, ownerOf, onChange, onError });
  }

  #addGauges(): void {
    const { metrics } = this.#options;
    metrics.gauge("queue_depth", "Resources that are due, and wait for a free slot.", ["kind"], () =>
      this.#controllers.map(({ type: { kind }, queue }) => [{ kind }, queue.depth]),
    );
    metrics.gauge("reconciles_running", "Reconciles under way.", ["kind"], () =>
      this.#controllers.map(({ type: { kind }, queue }) => [{ kind }, queue.running]),
    );
    metrics.gauge("cache_age_seconds", "The time since the API server last confirmed a cache.", ["resource"], () =>
      this.#namespaced.map(({ type, ageMillis }) => [{ resource: type.plural }, ageMillis / 1000]),
    );
  }
}
