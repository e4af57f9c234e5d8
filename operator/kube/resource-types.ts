/** Where the API server keeps the objects of one kind. */
export interface ResourceType {
  readonly apiVersion: string;
  readonly kind: string;
  readonly plural: string;
}

export interface ObjectName {
  /** Absent for a kind that has no namespaces. */
  readonly namespace?: string;
  readonly name: string;
}

/** What the code in this folder needs of any object that it has read. */
export interface StoredObject {
  readonly metadata: ObjectName & {
    readonly uid?: string;
    readonly resourceVersion?: string;
    readonly deletionTimestamp?: string;
    readonly labels?: Readonly<Record<string, string>>;
  };
}

function builtIn(apiVersion: string, kind: string, plural = `${kind.toLowerCase()}s`): ResourceType {
  return { apiVersion, kind, plural };
}

export const BUILT_IN = {
  Event: builtIn("v1", "Event"),
  Lease: builtIn("coordination.k8s.io/v1", "Lease"),
  Node: builtIn("v1", "Node"),
  PersistentVolume: builtIn("v1", "PersistentVolume"),
  PersistentVolumeClaim: builtIn("v1", "PersistentVolumeClaim"),
  Pod: builtIn("v1", "Pod"),
  PodDisruptionBudget: builtIn("policy/v1", "PodDisruptionBudget"),
  Secret: builtIn("v1", "Secret"),
  Service: builtIn("v1", "Service"),
  StatefulSet: builtIn("apps/v1", "StatefulSet"),
  StorageClass: builtIn("storage.k8s.io/v1", "StorageClass", "storageclasses"),
} as const;

export function pathOf(type: ResourceType, { namespace, name }: Partial<ObjectName>): string {
  const parts = [type.apiVersion === "v1" ? "/api" : "/apis", type.apiVersion];
  if (namespace !== undefined) parts.push("namespaces", encodeURIComponent(namespace));
  parts.push(type.plural);
  if (name !== undefined) parts.push(encodeURIComponent(name));
  return parts.join("/");
}

export function keyOf({ namespace, name }: ObjectName): string {
  return `${namespace ?? ""}/${name}`;
}

export function nameOfKey(key: string): Required<ObjectName> {
  const [namespace, name] = key.split("/");
  return { namespace, name };
}
