import type { Drain, Masters, NodeStatus } from "../../node/http/admin-api.js";
import type { PersistentVolumeClaim, Pod } from "../api/kubernetes.js";
import type { TierName } from "../api/search-cluster.js";
import { claimName, peerUrl, podName } from "../resources/names.js";
import { isReady, isTerminating, troubleOf } from "./object-state.js";
import { UNKNOWN, type Maybe, type Observed } from "./observed.js";
import { annotation, DRAINING } from "./records.js";

export type Member = Masters["members"][number];

/** One ordinal of a tier, with all that is known about it. Its pod and its claim come and go. */
export interface Slot {
  readonly tier: TierName;
  readonly ordinal: number;
  /** Of its pod and its node. */
  readonly name: string;
  readonly pod?: Pod;
  /** Of its first volume, which bears the records. */
  readonly claim?: PersistentVolumeClaim;
  /** Of all its volumes. The first comes last, as it must when they are deleted. */
  readonly claims: readonly PersistentVolumeClaim[];
  /** Absent if it did not answer. */
  readonly node?: NodeStatus;
  /** Whether the master counts it among the cluster's nodes. */
  readonly joined: Maybe<boolean>;
  /** Absent too while the master is unknown. */
  readonly member?: Member;
  /** Of the volume that it has now: the master also remembers drains of earlier volumes under the same name. */
  readonly drain?: Drain;
}

/** Returns a function that describes any slot of the cluster. */
export function slotReader({ cluster, objects, nodes, master }: Observed): (tier: TierName, ordinal: number) => Slot {
  const pods = new Map(objects.pods.map((pod) => [pod.metadata.name, pod]));
  const claims = new Map(objects.claims.map((claim) => [claim.metadata.name, claim]));
  const others = new Map<string, PersistentVolumeClaim[]>();
  for (const [name, claim] of claims) {
    const pod = /^data\d+-(.+)$/.exec(name)?.[1];
    if (pod) others.set(pod, [...(others.get(pod) ?? []), claim]);
  }
  const view = master === UNKNOWN ? undefined : master;
  return (tier, ordinal) => {
    const name = podName(cluster, tier, ordinal);
    const claim = claims.get(claimName(name));
    const node = nodes.get(name);
    const drain = view?.drains.get(name);
    return {
      tier,
      ordinal,
      name,
      pod: pods.get(name),
      claim,
      claims: [...(others.get(name) ?? []), ...(claim ? [claim] : [])],
      // A pod's address may have gone to another pod since it was read.
      node: node?.node_name === name ? node : undefined,
      joined: view ? view.joined.has(name) : UNKNOWN,
      member: view?.masters.members.find(({ peer_urls }) => peer_urls.includes(peerUrl(cluster, name))),
      drain: typeof drain === "object" && drain.node_id === annotation(claim, DRAINING) ? drain : undefined,
    };
  };
}

export function isData(tier: TierName): boolean {
  return tier === "hot" || tier === "warm";
}

export function isVoting(member: Member | undefined): boolean {
  return member !== undefined && !member.learner && member.serving;
}

/** Kubernetes and the master agree that it is at work. */
export function isAvailable({ tier, pod, joined, member }: Slot): boolean {
  return isReady(pod) && joined === true && (tier !== "master" || isVoting(member));
}

/** Why a slot is not available. */
export function describeAbsence({ name, pod, joined }: Slot): string {
  if (!pod) return `${name} has no pod yet`;
  if (isTerminating(pod)) return `${name} is stopping`;
  const trouble = troubleOf(pod);
  if (trouble) return `${name} ${trouble}`;
  if (!isReady(pod)) return `${name} is not ready`;
  return joined === true ? `the etcd member of ${name} does not serve` : `${name} has not joined the cluster`;
}

export function isDrained({ drain, node }: Slot): boolean {
  return drain?.status === "complete" && (node === undefined || node.node_id === drain.node_id);
}
