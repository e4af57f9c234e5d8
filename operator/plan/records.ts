/** What the operator remembers. It is kept on the claims, so it lasts exactly as long as the data that it is about. */
import type { KubernetesObject } from "../api/kubernetes.js";
import { GROUP } from "../api/resource-kind.js";
import type { Action, Target } from "./step.js";

/** On a data claim: the id of the node that the operator has asked, or is about to ask, the master to drain. */
export const DRAINING = `${GROUP}/draining`;
/** On a claim: the size that the spec asked for. A claim that someone has grown beyond that is left alone. */
export const REQUESTED_SIZE = `${GROUP}/requested-size`;
/** On a master's claim: the names of the cluster settings that the operator has set, separated by spaces. */
export const MANAGED_SETTINGS = `${GROUP}/settings`;
/** On a master's claim: the id of the last `masters.restore` that was carried out. */
export const RESTORED = `${GROUP}/restored`;
/** On the founder's claim, from before it founds the cluster until `startFrom` has been restored. */
export const AWAITS_SNAPSHOT = `${GROUP}/awaits-snapshot`;

export function annotation(object: KubernetesObject | undefined, name: string): string | undefined {
  return object?.metadata.annotations?.[name];
}

export function targetOf(kind: Target["kind"], { metadata }: KubernetesObject): Target {
  return { kind, name: metadata.name, uid: metadata.uid ?? "" };
}

/** For a step that rests on the object's state, and must fail if that has changed. */
export function unchanged(kind: Target["kind"], object: KubernetesObject): Target {
  return { ...targetOf(kind, object), resourceVersion: object.metadata.resourceVersion };
}

export function annotate(target: Target, annotations: Readonly<Record<string, string | null>>): Action {
  return { kind: "patch", target, patch: { metadata: { annotations } } };
}

export function record(claim: KubernetesObject, name: string, value: string | null): Action {
  return annotate(targetOf("PersistentVolumeClaim", claim), { [name]: value });
}
