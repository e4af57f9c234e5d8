/** Kubernetes objects as the plain JSON that the API server sends and takes. */
import type * as models from "@kubernetes/client-node";

/** The client's models hold times as `Date`, and put `_` before names that are keywords. JSON does neither. */
type Plain<T> = T extends Date
  ? string
  : T extends readonly (infer Item)[]
    ? readonly Plain<Item>[]
    : T extends object
      ? { readonly [Key in keyof T as Key extends `_${infer Name}` ? Name : Key]: Plain<T[Key]> }
      : T;

export type ObjectMeta = Plain<models.V1ObjectMeta> & { readonly name: string };

export interface KubernetesObject {
  readonly apiVersion: string;
  readonly kind: string;
  readonly metadata: ObjectMeta;
}

type Resource<Kind, Model> = Omit<Plain<Model>, keyof KubernetesObject> & KubernetesObject & { readonly kind: Kind };

export type Event = Resource<"Event", models.CoreV1Event>;
export type Lease = Resource<"Lease", models.V1Lease>;
export type Node = Resource<"Node", models.V1Node>;
export type PersistentVolume = Resource<"PersistentVolume", models.V1PersistentVolume>;
export type PersistentVolumeClaim = Resource<"PersistentVolumeClaim", models.V1PersistentVolumeClaim>;
export type Pod = Resource<"Pod", models.V1Pod>;
export type PodDisruptionBudget = Resource<"PodDisruptionBudget", models.V1PodDisruptionBudget>;
export type Secret = Resource<"Secret", models.V1Secret>;
export type Service = Resource<"Service", models.V1Service>;
export type StatefulSet = Resource<"StatefulSet", models.V1StatefulSet>;
export type StorageClass = Resource<"StorageClass", models.V1StorageClass>;

export type Container = Plain<models.V1Container>;
export type OwnerReference = Plain<models.V1OwnerReference>;
export type PodSpec = Plain<models.V1PodSpec>;
export type PodTemplate = Plain<models.V1PodTemplateSpec>;
export type Volume = Plain<models.V1Volume>;
