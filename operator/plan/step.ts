/** What the planner can ask for. Each step is one request, and harmless to repeat. */
import type { KubernetesObject, PodDisruptionBudget, Service, StatefulSet } from "../api/kubernetes.js";
import type { SecretStep } from "../resources/secret-plan.js";

export type Applied = StatefulSet | Service | PodDisruptionBudget;

/** A resource that a SearchCluster owns. */
export interface Child extends KubernetesObject {
  readonly kind: "SnapshotRepository" | "SnapshotRestore";
  readonly spec: object;
}

/** An object in the cluster's namespace. Send `uid`, and `resourceVersion` if given, as preconditions. */
export interface Target {
  readonly kind: Applied["kind"] | "Secret" | "Pod" | "PersistentVolumeClaim" | "SearchCluster";
  readonly name: string;
  readonly uid: string;
  readonly resourceVersion?: string;
}

/** Requests to Kubernetes. A 404 or 409 means that the pass saw stale objects, and is no error. */
export type ObjectAction =
  /** Server-side apply, forced. */
  | { readonly kind: "apply"; readonly object: Applied }
  /** The same for a child, and its deletion. What a pass sees of children may be older than these. */
  | { readonly kind: "declare"; readonly object: Child }
  | {
      readonly kind: "withdraw";
      readonly child: { readonly kind: Child["kind"]; readonly name: string; readonly uid: string };
    }
  /** Apply what `buildSecret` makes of it. That takes randomness, which the planner has none of. */
  | { readonly kind: "writeSecret"; readonly write: Extract<SecretStep, { kind: "write-secret" }> }
  /** A JSON merge patch, in which null removes a key. Add the target's preconditions to its `metadata`. */
  | { readonly kind: "patch"; readonly target: Target; readonly patch: Readonly<Record<string, unknown>> }
  /** With `orphan`, `propagationPolicy: Orphan`. Pods get their usual grace period. */
  | { readonly kind: "delete"; readonly target: Target; readonly orphan?: boolean };

/** Requests to the admin port of the one master in `pod`. They need no elected master. */
export type NodeAction =
  /** `POST /_node/_found {node_id}` */
  | { readonly kind: "found"; readonly pod: string; readonly nodeId: string }
  /** `POST /_node/etcd/_restart` */
  | { readonly kind: "restartEtcd"; readonly pod: string }
  /** `POST /_node/etcd/_restore {id, snapshot}` */
  | { readonly kind: "restoreEtcd"; readonly pod: string; readonly id: string; readonly snapshot?: string }
  /** `POST /_node/etcd/_reset {id}` */
  | { readonly kind: "resetEtcd"; readonly pod: string; readonly id: string };

/** Requests to the admin port of any master. */
export type ClusterAction =
  /** `POST /_cluster/masters {peer_url}`, which adds a learner. */
  | { readonly kind: "addMember"; readonly pod: string; readonly peerUrl: string }
  /** `POST /_cluster/masters/{memberId}/_promote`. A 409 says that it has not caught up yet, and is no error. */
  | { readonly kind: "promoteMember"; readonly pod: string; readonly memberId: string }
  /** `DELETE /_cluster/masters/{memberId}`. etcd answers 409 for some seconds after a member has joined. */
  | { readonly kind: "removeMember"; readonly pod: string; readonly memberId: string }
  /** `PUT` and `DELETE /_cluster/nodes/{pod}/_drain` */
  | { readonly kind: "drain" | "undrain"; readonly pod: string }
  /** `PUT /_cluster/settings {persistent}`, in which null unsets. */
  | { readonly kind: "putSettings"; readonly persistent: Readonly<Record<string, string | readonly string[] | null>> };

export type Action = ObjectAction | NodeAction | ClusterAction;

export type Phase =
  | "Creating"
  | "Running"
  | "Updating"
  | "Scaling"
  | "Draining"
  | "Migrating"
  | "Upgrading"
  | "Recovering"
  | "Restoring"
  | "Paused"
  | "Invalid";

/** `reason` is one word in CamelCase, as Events and conditions want it. `message` is for people. */
export interface Explained {
  readonly reason: string;
  readonly message: string;
  /** Absent for routine work, such as renewing a certificate. */
  readonly phase?: Phase;
}

export type Step = Action & Explained;

/** Something that is not as the spec asks, and about which nothing can be done yet. */
export interface Wait extends Explained {
  readonly kind: "wait";
  /** It will not end without a person. Worth a Warning Event. */
  readonly stalled?: boolean;
}

/**
 * Each step is safe whether or not those before it succeeded. So apply them all, in order, and go on past one that fails:
 * a refused setting must not hold up a certificate. Then plan again at once if any succeeded, within about half a second
 * while there are steps or waits (a few seconds if all of those are stalled), and otherwise at the next resync. A settled
 * cluster has neither.
 */
export interface Plan {
  readonly steps: readonly Step[];
  readonly waits: readonly Wait[];
}
