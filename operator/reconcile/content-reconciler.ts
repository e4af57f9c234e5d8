/** What comes before and after `converge` for every kind: the cluster, the claim to a name, and deletion. */
import { nameInCluster, type Content, type ContentSpec, type ContentStatus } from "../api/contents/content-kind.js";
import type { Secret } from "../api/kubernetes.js";
import { GROUP, type ResourceKind } from "../api/resource-kind.js";
import { SEARCH_CLUSTER, type SearchCluster } from "../api/search-cluster.js";
import { waiting, type ContentModule, type Obstacle, type Subject } from "../contents/content-module.js";
import { contentStatusOf } from "../contents/content-status.js";
import { converge, obstacleOf, type Result, type Target } from "../contents/converge.js";
import { hasStatus } from "../kube/http.js";
import type { AdminClient } from "../kube/node-client.js";
import { BUILT_IN } from "../kube/resource-types.js";
import { isTerminating } from "../plan/object-state.js";
import { typeOfKind, type ControllerTools, type Outcome, type Reconciler } from "./controller.js";

const FINALIZER = `${GROUP}/contents`;
const AGAIN_MILLIS = { waiting: 2000, stalled: 10_000, settled: 30_000, finished: 3_600_000 };
/** Registering a repository has every node write there. */
const REQUEST_MILLIS = 40_000;
/** Long enough for the resources that were deleted with it, and that use it, to go first. */
const IN_USE_MILLIS = 30_000;

export interface ContentSurroundings {
  /** In every namespace. */
  readonly all: (kind: Pick<ResourceKind, "kind">) => readonly Content[];
  readonly connect: (cluster: SearchCluster) => Promise<Pick<AdminClient, "request">>;
  readonly awaitsSnapshot: (cluster: SearchCluster) => boolean;
  readonly mayAct: () => boolean;
}

export class ContentReconciler implements Reconciler<ContentSpec, ContentStatus> {
  readonly kind: ContentModule["kind"];
  readonly #module: ContentModule;
  readonly #tools: ControllerTools;
  readonly #surroundings: ContentSurroundings;
  /** A new status wakes the resource, and an error may be worded differently each time. */
  readonly #retries = new Map<string, { readonly version: string; readonly at: number }>();

  constructor(module: ContentModule, tools: ControllerTools, surroundings: ContentSurroundings) {
    this.kind = module.kind;
    this.#module = module;
    this.#tools = tools;
    this.#surroundings = surroundings;
  }

  async reconcile(resource: Content, key: string): Promise<Outcome<ContentStatus>> {
    const { clock } = this.#tools;
    const { status = {}, metadata } = resource;
    if (this.#module.isFinished?.(status)) {
      const observedGeneration = metadata.generation;
      const conditions = status.conditions?.map((condition) => ({ ...condition, observedGeneration }));
      return {
        result: "done",
        status: { ...status, observedGeneration, conditions },
        againMillis: AGAIN_MILLIS.finished,
      };
    }
    const version = `${metadata.uid} ${metadata.generation}`;
    const retry = this.#retries.get(key);
    if (retry?.version === version && retry.at > clock.elapsed())
      return { result: "waiting", status, againMillis: retry.at - clock.elapsed() };

    const result = isTerminating(resource) ? await this.#remove(resource, key) : await this.#keep(resource, key);
    if (!result) return { result: "acted", status, againMillis: AGAIN_MILLIS.waiting };
    await this.#announce(resource, result);
    const { obstacle, made = [] } = result;
    const pace = !obstacle ? "settled" : isPassing(obstacle) ? "waiting" : "stalled";
    if (obstacle) this.#retries.set(key, { version, at: clock.elapsed() + AGAIN_MILLIS[pace] });
    return {
      result: obstacle?.phase === "Failed" ? "error" : made.length > 0 ? "acted" : obstacle ? "waiting" : "done",
      status: contentStatusOf(resource, result, clock.now()),
      againMillis: AGAIN_MILLIS[pace],
    };
  }

  forget(key: string): void {
    this.#retries.delete(key);
  }

  /** Nothing if the resource has changed meanwhile. */
  async #keep(resource: Content, key: string): Promise<Result | undefined> {
    const known = resource.status ?? {};
    const holder = [resource, ...this.#rivals(resource)].sort(byClaim)[0];
    const cluster = this.#clusterOf(resource);
    // Without a cluster there is nothing to delete, and the operator may be the next to go.
    const deletes = cluster !== undefined && holder === resource && resource.spec.onDelete === "Delete";
    if (!(await this.#setFinalizer(resource, key, deletes))) return undefined;
    if (holder !== resource) {
      const message = `${this.kind.kind} ${holder.metadata.name} holds the name ${nameInCluster(resource)}`;
      return { known: {}, obstacle: { phase: "Conflict", reason: "NameClaimed", message } };
    }
    if (!cluster) {
      const message = `There is no SearchCluster ${resource.spec.cluster} in this namespace`;
      return { known, obstacle: waiting("NoSuchCluster", message) };
    }
    const obstacle = this.#whyNotAct(cluster);
    if (obstacle) return { known, obstacle };
    const subject = this.#subject(resource, cluster);
    const result = await converge(this.#module, subject, this.#target(cluster));
    const hasActed = result.known.appliedGeneration !== undefined || Boolean(result.made?.length);
    return hasActed ? { ...result, known: { ...result.known, clusterId: cluster.status!.clusterId } } : result;
  }

  /** Nothing once the resource is free to go. */
  async #remove(resource: Content, key: string): Promise<Result | undefined> {
    const { clock, events } = this.#tools;
    const { status: known = {}, spec, metadata } = resource;
    const cluster = this.#clusterOf(resource);
    const holdsName = known.clusterId !== undefined && known.clusterId === cluster?.status?.clusterId;
    // A resource that has only been renamed leaves what it declared to its successor.
    const deletes = spec.onDelete === "Delete" && holdsName && this.#rivals(resource).length === 0;
    if (deletes && cluster && metadata.finalizers?.includes(FINALIZER)) {
      const obstacle = this.#whyNotAct(cluster) ?? (await this.#delete(resource, cluster).catch(obstacleOf));
      if (obstacle) {
        const hasWaited = clock.now() - Date.parse(metadata.deletionTimestamp!) > IN_USE_MILLIS;
        if (!(this.#module.mayStayInUse && obstacle.phase === "Refused" && hasWaited))
          return { known, obstacle: { ...obstacle, phase: "Deleting" } };
        await events.record(resource, { type: "Warning", reason: "LeftInPlace", message: obstacle.message });
      }
    }
    await this.#setFinalizer(resource, key, false);
    return undefined;
  }

  async #delete(resource: Content, cluster: SearchCluster): Promise<undefined> {
    const [subject, target] = [this.#subject(resource, cluster), this.#target(cluster)];
    for (const path of this.#module.removals(subject, await this.#module.observe(subject, target))) {
      await target.write({ request: { method: "DELETE", path } }).catch(unlessMissing);
    }
    return undefined;
  }

  /** False if the resource has changed since it was read. */
  async #setFinalizer({ metadata }: Content, key: string, isWanted: boolean): Promise<boolean> {
    const { finalizers: present = [], resourceVersion } = metadata;
    if (present.includes(FINALIZER) === isWanted) return true;
    const finalizers = isWanted ? [...present, FINALIZER] : present.filter((each) => each !== FINALIZER);
    const [type, patch] = [typeOfKind(this.kind), { metadata: { finalizers, resourceVersion } }];
    try {
      // An object that goes with its last finalizer leaves no version for the cache to reach.
      if (metadata.deletionTimestamp) await this.#tools.api.patch(type, metadata, patch);
      else await this.#tools.cache.patch(key, type, metadata, patch);
      return true;
    } catch (error) {
      if (hasStatus(error, 404, 409)) return false;
      throw error;
    }
  }

  #clusterOf({ metadata: { namespace }, spec }: Content): SearchCluster | undefined {
    const cluster = this.#tools.cache.get<SearchCluster>(typeOfKind(SEARCH_CLUSTER), { namespace, name: spec.cluster });
    return isTerminating(cluster) ? undefined : cluster;
  }

  #whyNotAct(cluster: SearchCluster): Obstacle | undefined {
    const { name } = cluster.metadata;
    if (cluster.spec.paused) return waiting("ClusterPaused", `SearchCluster ${name} is paused`);
    if (!cluster.status?.clusterId) return waiting("ClusterStarting", `SearchCluster ${name} is not founded yet`);
    if (this.#module.isNeededToStart || !this.#surroundings.awaitsSnapshot(cluster)) return undefined;
    return waiting("ClusterStarting", `SearchCluster ${name} restores its snapshot first`);
  }

  /** The others of a kind that are for the same cluster. */
  #neighbours({ metadata, spec }: Content, kind: Pick<ResourceKind, "kind">): Content[] {
    return this.#surroundings
      .all(kind)
      .filter((other) => other.metadata.namespace === metadata.namespace && other.spec.cluster === spec.cluster)
      .filter((other) => other.metadata.uid !== metadata.uid && !isTerminating(other));
  }

  #rivals(resource: Content): Content[] {
    return this.#neighbours(resource, this.kind).filter((other) => nameInCluster(other) === nameInCluster(resource));
  }

  #subject(resource: Content, cluster: SearchCluster): Subject<ContentSpec, ContentStatus> {
    const { clusterId } = cluster.status!;
    const isPending = ({ status = {}, metadata }: Content): boolean => {
      const isApplied = status.clusterId === clusterId && status.appliedGeneration === metadata.generation;
      return !isApplied && status.phase !== "Conflict" && !("isFinished" in status);
    };
    return {
      resource,
      cluster,
      name: nameInCluster(resource),
      known: resource.status?.clusterId === clusterId ? resource.status! : {},
      now: this.#tools.clock.now(),
      pending: <Other>(kind: ResourceKind<Other>) =>
        this.#neighbours(resource, kind).filter(isPending) as Content<Other>[],
    };
  }

  #target(cluster: SearchCluster): Target {
    const { api } = this.#tools;
    const { namespace } = cluster.metadata;
    let connection: ReturnType<ContentSurroundings["connect"]> | undefined;
    const admin = (): NonNullable<typeof connection> => (connection ??= this.#surroundings.connect(cluster));
    return {
      read: async <Reply>(path: string) =>
        (await admin()).request<Reply>({ method: "GET", path, timeoutMillis: REQUEST_MILLIS }).catch(unlessMissing),
      readSecret: (name) => api.get<Secret>(BUILT_IN.Secret, { namespace, name }),
      write: async (write) => {
        if (!this.#surroundings.mayAct()) throw new Error("this operator is stopping");
        if ("request" in write) await (await admin()).request({ ...write.request, timeoutMillis: REQUEST_MILLIS });
        else if (write.secret.metadata.resourceVersion)
          await api.patch(BUILT_IN.Secret, write.secret.metadata, write.secret);
        else await api.create(BUILT_IN.Secret, write.secret);
      },
    };
  }

  async #announce(resource: Content, { made = [], drift, obstacle }: Result): Promise<void> {
    const { events } = this.#tools;
    if (drift !== undefined) await events.record(resource, { type: "Warning", reason: "Drifted", message: drift });
    if (made.length > 0) {
      const message = `Applied the spec, as ${made[0].difference}`;
      await events.record(resource, { type: "Normal", reason: "Applied", message });
    }
    if (obstacle && !isPassing(obstacle))
      await events.record(resource, { type: "Warning", ...obstacle, isProgress: true });
  }
}

function unlessMissing(error: unknown): undefined {
  if (hasStatus(error, 404)) return undefined;
  throw error;
}

function isPassing({ phase }: Obstacle): boolean {
  return phase === "Waiting" || phase === "Restoring" || phase === "Deleting";
}

/** Whoever has acted keeps the name, and otherwise the oldest gets it. */
function byClaim(one: Content, other: Content): number {
  const rank = ({ status, metadata }: Content): string =>
    `${status?.clusterId ? 0 : 1} ${metadata.creationTimestamp} ${metadata.name}`;
  return rank(one) < rank(other) ? -1 : 1;
}
