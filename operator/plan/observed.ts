/**
 * All that the planner knows in one pass. What could not be learned is absent or `UNKNOWN`, and never empty.
 *
 * The planner relies on three things:
 *
 * 1. Kubernetes objects may be stale, but never older than the operator's own writes: after a step, the next pass sees
 *    its result (a deleted pod is gone, terminating or has a new uid). A new leader starts from a fresh list.
 * 2. What nodes and the master say is asked afresh in each pass, after the objects were read.
 * 3. The `/status` of a master is read after `MasterView.masters`. In the other order, a member that had just joined would
 *    seem to have lost its data.
 */
import type { Drain, Masters, MayStop, NodeStatus } from "../../node/http/admin-api.js";
import type { Content } from "../api/contents/content-kind.js";
import type {
  PersistentVolumeClaim,
  Pod,
  PodDisruptionBudget,
  Secret,
  Service,
  StatefulSet,
} from "../api/kubernetes.js";
import type { SearchCluster } from "../api/search-cluster.js";
import type { Image } from "../resources/pod-template.js";

export const UNKNOWN = "unknown";

export type Maybe<T> = T | typeof UNKNOWN;

export interface Observed {
  /** Milliseconds since 1970. */
  readonly now: number;
  /** With defaults applied, and with its stored status. It may have a `deletionTimestamp`. */
  readonly cluster: SearchCluster;
  /** The operator's own image. Its tag is the version of a cluster that names none. */
  readonly image: Image;
  readonly objects: Objects;
  /** The resources that have the names of its own, whoever made them. */
  readonly children: Maybe<{ readonly repository?: Content; readonly restore?: Content }>;
  /** The labels of every Kubernetes node, by its name. Unknown if the operator may not list them. */
  readonly hosts: Maybe<ReadonlyMap<string, Readonly<Record<string, string>>>>;
  /** Every StorageClass, by its name. Unknown if the operator may not list them. */
  readonly storageClasses: Maybe<ReadonlyMap<string, { readonly allowsExpansion: boolean }>>;
  /** `spec.nodeAffinity.required.nodeSelectorTerms` of the PersistentVolumes in `questionsFor().volumes` that could be read. */
  readonly volumeAffinities: ReadonlyMap<string, readonly NodeSelectorTerm[]>;
  /** `GET /status` of each pod that answered, by the pod's name. */
  readonly nodes: ReadonlyMap<string, NodeStatus>;
  /** Unknown unless all of the requests for its plain fields were answered. */
  readonly master: Maybe<MasterView>;
}

/** Those in the cluster's namespace that have its `trawl.dev/cluster` label, terminating ones included. */
export interface Objects {
  readonly statefulSets: readonly StatefulSet[];
  readonly services: readonly Service[];
  /** With those that `userSecretNames` lists. */
  readonly secrets: readonly Secret[];
  readonly budgets: readonly PodDisruptionBudget[];
  readonly pods: readonly Pod[];
  readonly claims: readonly PersistentVolumeClaim[];
}

/** Asked of any master's admin port. None of it may come from a node's local view (`local=true`). */
export interface MasterView {
  /** `GET /_cluster/masters` */
  readonly masters: Masters;
  /** `GET /_cluster/health` */
  readonly health: ClusterHealth;
  /** The names of the nodes in the cluster: `GET /_cat/nodes?h=name`. */
  readonly joined: ReadonlySet<string>;
  /** `persistent` of `GET /_cluster/settings?flat_settings=true`. */
  readonly settings: Readonly<Record<string, string | readonly string[]>>;
  /** `GET /_cluster/nodes/{pod}/_may_stop`, without `allow_unreplicated`, for `questionsFor().mayStop`. */
  readonly mayStop: ReadonlyMap<string, MayStop>;
  /** `GET /_cluster/nodes/{pod}/_drain` for `questionsFor().drains`. A 404 is `"no_such_node"`; a failure, no entry. */
  readonly drains: ReadonlyMap<string, Drain | "no_such_node">;
  /** `GET /_cat/shards?bytes=b`. Only warnings use it, so it may be minutes old. */
  readonly shards: Maybe<readonly ShardSize[]>;
}

export interface ClusterHealth {
  readonly status: "green" | "yellow" | "red";
  readonly initializing_shards: number;
  readonly unassigned_shards: number;
  readonly delayed_unassigned_shards: number;
}

export interface NodeSelectorTerm {
  readonly matchExpressions?: readonly {
    readonly key: string;
    readonly operator: string;
    readonly values?: readonly string[];
  }[];
}

/** One copy of a shard. */
export interface ShardSize {
  readonly index: string;
  readonly primary: boolean;
  /** Both are null while the copy is unassigned. */
  readonly node: string | null;
  readonly bytes: number | null;
}
