/** Kubernetes' controllers, scheduler and kubelets. In each tick, each object may move on by one state. */
import type { PersistentVolumeClaim, Pod, StatefulSet } from "../../../../../operator/api/kubernetes.js";
import type { TierName } from "../../../../../operator/api/search-cluster.js";
import { isReady, isTerminating, troubleOf, whyUnschedulable } from "../../../../../operator/plan/object-state.js";
import * as names from "../../../../../operator/resources/names.js";
import type { Store } from "./store.js";
import type { Trawl } from "./trawl.js";

export const HOST_LABEL = "kubernetes.io/hostname";
/** A volume of class `local` is tied to a host. */
export const STORAGE_CLASSES = new Map([
  ["standard", { allowsExpansion: true }],
  ["fixed", { allowsExpansion: false }],
  ["local", { allowsExpansion: false }],
]);

export const tierOf = ({ metadata }: Pod | PersistentVolumeClaim): TierName =>
  metadata.labels![names.TIER_LABEL] as TierName;

/** A pod with a `nodeSelector` cannot be scheduled, and one of the version `broken` crashes. */
export class Kubernetes {
  readonly hosts = new Map<string, Record<string, string>>();
  /** The host of each local volume. */
  readonly volumeHosts = new Map<string, string>();
  /** Pods for which no host has room. */
  readonly noRoom = new Set<string>();
  /** Pods whose image is slow to arrive. */
  readonly slow = new Set<string>();
  readonly #revisions = new Map<string, string>();

  constructor(
    private readonly store: Store,
    private readonly trawl: Trawl,
    private readonly isTime: () => boolean,
  ) {}

  addHost(name: string, zone?: string): void {
    this.hosts.set(name, { [HOST_LABEL]: name, ...(zone && { "topology.kubernetes.io/zone": zone }) });
  }

  removeHost(name: string): void {
    this.hosts.delete(name);
    for (const pod of this.store.list("Pod")) if (pod.spec?.nodeName === name) this.killPod(pod.metadata.name);
    for (const [volume, host] of this.volumeHosts) if (host === name) this.trawl.volumes.delete(volume);
  }

  killPod(name: string): void {
    this.trawl.stop(name);
    this.store.remove("Pod", name);
  }

  tick(): void {
    const { store } = this;
    for (const pod of store.list("Pod")) if (this.isTime()) this.#runPod(pod);
    for (const claim of store.list("PersistentVolumeClaim")) if (this.isTime()) this.#runClaim(claim);
    for (const set of store.list("StatefulSet")) if (this.isTime()) this.#runSet(set);
  }

  /** Deletes the resource, and what it owns. */
  deleteResource(name: string): void {
    const { store } = this;
    const { uid } = store.get("SearchCluster", name)!.metadata;
    store.remove("SearchCluster", name);
    for (const kind of ["StatefulSet", "Service", "Secret", "PodDisruptionBudget", "PersistentVolumeClaim"] as const) {
      for (const { metadata } of store.list(kind)) {
        if (!metadata.ownerReferences?.some((owner) => owner.uid === uid)) continue;
        if (kind === "PersistentVolumeClaim") store.beginDeleting(kind, metadata.name);
        else store.remove(kind, metadata.name);
      }
    }
    for (const pod of store.list("Pod")) store.beginDeleting("Pod", pod.metadata.name);
  }

  #runSet(set: StatefulSet): void {
    const { store } = this;
    const { name, generation } = set.metadata;
    if (isTerminating(set)) return store.remove("StatefulSet", name);
    const { replicas = 1, template, volumeClaimTemplates = [] } = set.spec!;
    let revision = set.status?.updateRevision;
    if (set.status?.observedGeneration !== generation) {
      const text = JSON.stringify(template);
      revision = this.#revisions.get(text) ?? `revision-${this.#revisions.size}`;
      this.#revisions.set(text, revision);
      store.patch("StatefulSet", name, { status: { observedGeneration: generation, updateRevision: revision } });
    }
    for (let ordinal = 0; ordinal < replicas; ordinal++) {
      const pod = `${name}-${ordinal}`;
      if (store.get("Pod", pod)) continue;
      for (const claim of volumeClaimTemplates) {
        const metadata = { ...claim.metadata, name: names.claimName(pod, claim.metadata!.name) };
        if (store.get("PersistentVolumeClaim", metadata.name)) continue;
        const spec = { storageClassName: "standard", ...claim.spec };
        store.apply({ apiVersion: "v1", kind: "PersistentVolumeClaim", metadata, spec, status: { phase: "Pending" } });
      }
      const labels = { ...template.metadata?.labels, "controller-revision-hash": revision! };
      const metadata = { ...template.metadata, name: pod, labels };
      store.apply({ apiVersion: "v1", kind: "Pod", metadata, spec: template.spec, status: { phase: "Pending" } });
    }
    for (const pod of store.list("Pod")) {
      const isSurplus = pod.metadata.name.startsWith(`${name}-`) && names.ordinalOf(pod.metadata.name) >= replicas;
      if (isSurplus && !isTerminating(pod)) store.beginDeleting("Pod", pod.metadata.name);
    }
  }

  #runClaim(claim: PersistentVolumeClaim): void {
    const { store } = this;
    const { name } = claim.metadata;
    const storage = claim.spec?.resources?.requests?.storage;
    if (isTerminating(claim)) {
      if (store.get("Pod", name.slice(name.indexOf("-") + 1))?.spec?.nodeName) return;
      store.remove("PersistentVolumeClaim", name);
      this.trawl.volumes.delete(claim.spec?.volumeName ?? "");
    } else if (claim.spec?.volumeName && claim.status?.capacity?.storage !== storage) {
      store.patch("PersistentVolumeClaim", name, { status: { capacity: { storage } } });
    }
  }

  #runPod(pod: Pod): void {
    const { store, trawl } = this;
    const { name, annotations = {} } = pod.metadata;
    if (isTerminating(pod)) return this.killPod(name);
    const host = pod.spec?.nodeName;
    if (!host) return this.#schedule(pod);
    if (trawl.processes.has(name)) {
      const ready = trawl.isReady(name);
      const status = { conditions: [{ type: "Ready", status: ready ? "True" : "False" }] };
      if (ready !== isReady(pod)) store.patch("Pod", name, { status });
      return trawl.mountSecrets(name, annotations[names.SECRETS_ANNOTATION]);
    }
    if (annotations[names.VERSION_ANNOTATION] === "broken") {
      const containerStatuses = [{ name: "trawl", state: { waiting: { reason: "CrashLoopBackOff" } } }];
      if (!troubleOf(pod)) store.patch("Pod", name, { status: { phase: "Running", containerStatuses } });
      return;
    }
    const tier = tierOf(pod);
    const zone = annotations[names.ZONE_ANNOTATION];
    if (this.slow.has(name) || !trawl.hasSecrets() || (!zone && (tier === "hot" || tier === "warm"))) return;
    const volume = store.get("PersistentVolumeClaim", names.claimName(name))?.spec?.volumeName;
    trawl.start({ name, tier, host, zone: zone === names.NO_ZONE ? undefined : zone }, volume ?? pod.metadata.uid!);
    store.patch("Pod", name, { status: { phase: "Running" } });
  }

  #schedule(pod: Pod): void {
    const { store } = this;
    const { name } = pod.metadata;
    const claim = store.get("PersistentVolumeClaim", names.claimName(name));
    const hosts = [...this.hosts.keys()];
    const host = this.volumeHosts.get(claim?.spec?.volumeName ?? "") ?? hosts[names.ordinalOf(name) % hosts.length];
    const claims = (pod.spec?.containers[0].volumeMounts ?? [])
      .filter((mount) => /^data\d*$/.test(mount.name))
      .map((mount) => store.get("PersistentVolumeClaim", names.claimName(name, mount.name)));
    const message = claims.map((each) => this.#refusal(pod, each, host)).find(Boolean);
    if (message) {
      const conditions = [{ type: "PodScheduled", status: "False", message }];
      if (whyUnschedulable(pod) !== message) store.patch("Pod", name, { status: { conditions } });
      return;
    }
    for (const claim of claims) {
      if (!claim || claim.spec?.volumeName) continue;
      const volumeName = `volume-${store.version}`;
      if (claim.spec?.storageClassName === "local") this.volumeHosts.set(volumeName, host);
      store.patch("PersistentVolumeClaim", claim.metadata.name, { spec: { volumeName }, status: { phase: "Bound" } });
    }
    store.patch("Pod", name, { spec: { nodeName: host }, status: { conditions: [] } });
  }

  #refusal(pod: Pod, claim: PersistentVolumeClaim | undefined, host: string): string | undefined {
    if (pod.spec?.nodeSelector) return "no node matches its selector";
    if (this.noRoom.has(pod.metadata.name)) return "insufficient memory";
    if (tierOf(pod) === "coordinator") return undefined;
    if (!claim || isTerminating(claim)) return "its persistentvolumeclaim is missing";
    if (!STORAGE_CLASSES.has(claim.spec?.storageClassName ?? "")) return "it has an unbound persistentvolumeclaim";
    return this.hosts.has(host) ? undefined : "volume node affinity conflict";
  }
}
