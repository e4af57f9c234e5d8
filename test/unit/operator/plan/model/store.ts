/** An API server: objects with uids, versions, preconditions, defaults and immutable fields. */
import assert from "node:assert/strict";
import type * as k8s from "../../../../../operator/api/kubernetes.js";
import type { SearchCluster } from "../../../../../operator/api/search-cluster.js";
import type { Target } from "../../../../../operator/plan/step.js";

export interface Kinds {
  SearchCluster: SearchCluster;
  StatefulSet: k8s.StatefulSet;
  Service: k8s.Service;
  Secret: k8s.Secret;
  PodDisruptionBudget: k8s.PodDisruptionBudget;
  Pod: k8s.Pod;
  PersistentVolumeClaim: k8s.PersistentVolumeClaim;
}

export type Kind = keyof Kinds;
export type Fields = Readonly<Record<string, unknown>>;

/** A 404 or a 409. */
export class Conflict extends Error {}
/** A 400. */
export class Refusal extends Error {}

const isFields = (value: unknown): value is Fields => typeof value === "object" && !!value && !Array.isArray(value);

export function mergePatch<T>(base: T, patch: unknown): T {
  if (!isFields(patch)) return patch as T;
  const merged: Record<string, unknown> = isFields(base) ? { ...base } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete merged[key];
    else merged[key] = mergePatch(merged[key], value);
  }
  return merged as T;
}

export class Store {
  now = Date.UTC(2030, 0, 1);
  /** Grows with every write. */
  version = 0;
  #resources = 0;
  readonly #kinds = new Map<Kind, Map<string, k8s.KubernetesObject>>();

  list<K extends Kind>(kind: K): Kinds[K][] {
    return [...this.#of(kind).values()] as Kinds[K][];
  }

  get<K extends Kind>(kind: K, name: string): Kinds[K] | undefined {
    return this.#of(kind).get(name) as Kinds[K] | undefined;
  }

  /** Creates it, or replaces what its author wrote before. */
  apply<T extends k8s.KubernetesObject>(object: T): void {
    const kind = object.kind as Kind;
    const live = this.get(kind, object.metadata.name);
    if (kind === "StatefulSet" && live) {
      const templates = (set: unknown): unknown => (set as k8s.StatefulSet).spec?.volumeClaimTemplates;
      assert.deepEqual(templates(object), templates(live), "a claim template cannot be changed");
    }
    const metadata = {
      uid: kind === "SearchCluster" ? `resource-${(this.#resources += Number(!live))}` : `uid-${this.version}`,
      creationTimestamp: new Date(this.now).toISOString(),
      ...live?.metadata,
      ...object.metadata,
      generation: (live?.metadata.generation ?? 0) + 1,
    };
    const defaults = kind === "Service" ? { spec: { sessionAffinity: "None" } } : {};
    this.#put({ ...live, ...mergePatch(object, defaults), metadata });
  }

  patch(kind: Kind, name: string, patch: Fields): void {
    const live = this.get(kind, name)!;
    const generation = (live.metadata.generation ?? 0) + Number("spec" in patch);
    this.#put(mergePatch(mergePatch(live, patch), { metadata: { generation } }));
  }

  check({ kind, name, uid, resourceVersion }: Target): void {
    const metadata = this.get(kind, name)?.metadata;
    const isSame = metadata?.uid === uid && (resourceVersion ?? metadata.resourceVersion) === metadata.resourceVersion;
    if (!isSame) throw new Conflict(`${kind} ${name} has changed`);
  }

  /** The controllers finish it. */
  beginDeleting(kind: Kind, name: string): void {
    this.patch(kind, name, { metadata: { deletionTimestamp: new Date(this.now).toISOString() } });
  }

  remove(kind: Kind, name: string): void {
    if (this.#of(kind).delete(name)) this.version++;
  }

  #put(object: k8s.KubernetesObject): void {
    const metadata = { ...object.metadata, resourceVersion: String(++this.version) };
    this.#of(object.kind as Kind).set(metadata.name, { ...object, metadata });
  }

  #of(kind: Kind): Map<string, k8s.KubernetesObject> {
    if (!this.#kinds.has(kind)) this.#kinds.set(kind, new Map());
    return this.#kinds.get(kind)!;
  }
}
