/** Reads what Kubernetes says about a pod or a claim. */
import type { KubernetesObject, PersistentVolumeClaim, Pod } from "../api/kubernetes.js";

/** A container that waits for one of these is on its way. Any other reason is a failure. */
const ON_ITS_WAY = ["ContainerCreating", "PodInitializing"];

export function isTerminating(object: KubernetesObject | undefined): boolean {
  return object?.metadata.deletionTimestamp !== undefined;
}

export function ageMillis(object: KubernetesObject, now: number): number {
  return now - Date.parse(object.metadata.creationTimestamp ?? "");
}

export function isReady(pod: Pod | undefined): boolean {
  const conditions = pod?.status?.conditions ?? [];
  return !isTerminating(pod) && conditions.some(({ type, status }) => type === "Ready" && status === "True");
}

/** The scheduler's reason, if it has found no Kubernetes node for the pod. */
export function whyUnschedulable(pod: Pod | undefined): string | undefined {
  const refusal = pod?.status?.conditions?.find(({ type, status }) => type === "PodScheduled" && status === "False");
  return refusal && (refusal.message ?? refusal.reason ?? "no reason given");
}

/** Why the pod will not start as it is, in words that follow its name. */
export function troubleOf(pod: Pod | undefined): string | undefined {
  if (!pod || isReady(pod)) return undefined;
  const refusal = whyUnschedulable(pod);
  if (refusal) return `cannot be scheduled: ${refusal}`;
  const containers = [...(pod.status?.initContainerStatuses ?? []), ...(pod.status?.containerStatuses ?? [])];
  for (const { name, state } of containers) {
    const reason = state?.waiting?.reason;
    if (reason && !ON_ITS_WAY.includes(reason)) return `cannot start its container ${name}: ${reason}`;
  }
  return undefined;
}

/** It has never had a volume. A claim whose status is missing may have one. */
export function isUnbound(claim: PersistentVolumeClaim): boolean {
  return claim.status?.phase === "Pending" && !claim.spec?.volumeName;
}
