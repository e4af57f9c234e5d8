/** What each kind of content supplies to the one loop that serves them all. */
import type { Content, ContentSpec, ContentStatus } from "../api/contents/content-kind.js";
import type { Secret } from "../api/kubernetes.js";
import type { ResourceKind } from "../api/resource-kind.js";
import type { SearchCluster } from "../api/search-cluster.js";
import type { AdminRequest } from "../kube/node-client.js";

export type JsonObject = Readonly<Record<string, unknown>>;

/** The ways to look. Each resolves to nothing for what does not exist, and fails if it cannot tell. */
export interface Lookups {
  readonly read: <Reply>(path: string) => Promise<Reply | undefined>;
  /** In the resource's namespace. */
  readonly readSecret: (name: string) => Promise<Secret | undefined>;
}

export interface Subject<Spec, Status> {
  readonly resource: Content<Spec, Status>;
  readonly cluster: SearchCluster;
  /** In the cluster. */
  readonly name: string;
  /** The status so far. It is empty if it was about an earlier cluster of the same name. */
  readonly known: Partial<Status>;
  readonly now: number;
  /** The resources of a kind for the same cluster, which have yet to reach it. */
  readonly pending: <Other extends ContentSpec>(kind: ResourceKind<Other, ContentStatus>) => Content<Other>[];
}

/** A Secret with a `resourceVersion` is changed, and one without is created. */
export type Write = { readonly request: AdminRequest } | { readonly secret: Secret };

export type Change<Status = unknown> = Write & {
  /** What differs, as in "the index is missing". It quotes no value. */
  readonly difference: string;
  /** It follows from something besides the spec, such as a new password, and so is no drift. */
  readonly isRoutine?: boolean;
  /** The cluster may store this in other words. If it is asked for again right after it was made, it is settled. */
  readonly digest?: string;
  /** For the status, once it has been made. */
  readonly notes?: Partial<Status>;
};

/** Why a resource is not ready. */
export interface Obstacle {
  readonly phase: "Waiting" | "Restoring" | "Refused" | "Failed" | "Conflict" | "Drifted" | "Deleting";
  readonly reason: string;
  readonly message: string;
}

export interface ContentPlan<Status> {
  /** In order. The first that fails ends the pass. */
  readonly changes?: readonly Change<Status>[];
  /** Without `changes`, it keeps the spec from being applied. With them, even none, it is trouble besides. */
  readonly obstacle?: Obstacle;
  /** Says that others have their hand in it now, so differences from a spec that has been applied are no drift. */
  readonly handedOver?: string;
  /** For the status, once there are no changes left. */
  readonly notes?: Partial<Status>;
}

export interface ContentModule<
  Spec extends ContentSpec = ContentSpec,
  Status extends ContentStatus = ContentStatus,
  Live = unknown,
> {
  readonly kind: ResourceKind<Spec, Status>;
  /** It acts while a new cluster still waits for its snapshot. */
  readonly isNeededToStart?: true;
  /** Only reads. */
  observe(subject: Subject<Spec, Status>, lookups: Lookups): Promise<Live>;
  plan(subject: Subject<Spec, Status>, live: Live): ContentPlan<Status>;
  /** The paths to delete for `onDelete: Delete`, in order. */
  removals(subject: Subject<Spec, Status>, live: Live): string[];
  /** If the cluster goes on refusing those, the resource may go without them. */
  readonly mayStayInUse?: true;
  isFinished?(status: Partial<Status>): boolean;
}

/** Infers the types. */
export function contentModule<Spec extends ContentSpec, Status extends ContentStatus, Live>(
  module: ContentModule<Spec, Status, Live>,
): ContentModule<Spec, Status, Live> {
  return module;
}

export function waiting(reason: string, message: string): Obstacle {
  return { phase: "Waiting", reason, message };
}

export function refused(reason: string, message: string): Obstacle {
  return { phase: "Refused", reason, message };
}
