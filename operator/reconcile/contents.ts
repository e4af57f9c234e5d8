import type { Content } from "../api/contents/content-kind.js";
import { SNAPSHOT_REPOSITORY } from "../api/contents/snapshot-repository.js";
import { SNAPSHOT_RESTORE } from "../api/contents/snapshot-restore.js";
import type { ResourceKind } from "../api/resource-kind.js";
import type { SearchCluster } from "../api/search-cluster.js";
import { CONTENT_MODULES } from "../contents/modules.js";
import { CachedApi } from "../kube/cached-api.js";
import type { Informer } from "../kube/informer.js";
import { keyOf, type ObjectName, type ResourceType } from "../kube/resource-types.js";
import { UNKNOWN, type Observed } from "../plan/observed.js";
import { childName } from "../resources/names.js";
import { ContentReconciler, type ContentSurroundings } from "./content-reconciler.js";
import { Controller, typeOfKind, type ControllerTools } from "./controller.js";

export interface ContentsOptions extends Omit<ContentSurroundings, "all"> {
  readonly tools: Omit<ControllerTools, "cache">;
  /** Of SearchClusters, and of all that `connect` and `awaitsSnapshot` read. */
  readonly clusterInformers: readonly Informer[];
  readonly watch: (type: ResourceType, onChange: (key: string) => void) => Informer<Content>;
  readonly concurrency: number;
}

/** An informer and a controller for each kind of content. Their cache is their own, so no cluster waits for their CRDs. */
export class Contents {
  readonly informers: readonly Informer<Content>[];
  readonly controllers: readonly Controller[];

  constructor({ tools, clusterInformers, watch, concurrency, ...surroundings }: ContentsOptions) {
    this.informers = CONTENT_MODULES.map(({ kind }, at) =>
      watch(typeOfKind(kind), (key) => this.controllers[at].queue.add(key)),
    );
    const ownTools = { ...tools, cache: new CachedApi(tools.api, [...clusterInformers, ...this.informers]) };
    const all: ContentSurroundings["all"] = (kind) => this.#informerOf(kind).all();
    this.controllers = CONTENT_MODULES.map(
      (module) =>
        new Controller(new ContentReconciler(module, ownTools, { ...surroundings, all }), ownTools, concurrency),
    );
  }

  /** Wakes the resources that name a cluster. */
  wake({ namespace, name }: ObjectName): void {
    for (const [at, informer] of this.informers.entries()) {
      for (const { metadata, spec } of informer.all())
        if (metadata.namespace === namespace && spec.cluster === name) this.controllers[at].queue.add(keyOf(metadata));
    }
  }

  childrenOf(cluster: SearchCluster): Observed["children"] {
    const { namespace } = cluster.metadata;
    const [repositories, restores] = [this.#informerOf(SNAPSHOT_REPOSITORY), this.#informerOf(SNAPSHOT_RESTORE)];
    if (!repositories.isLive || !restores.isLive) return UNKNOWN;
    return {
      repository: repositories.get({ namespace, name: childName(cluster, "repository") }),
      restore: restores.get({ namespace, name: childName(cluster, "restore") }),
    };
  }

  #informerOf({ kind }: Pick<ResourceKind, "kind">): Informer<Content> {
    return this.informers.find(({ type }) => type.kind === kind)!;
  }
}
