import { SNAPSHOT_REPOSITORY } from "../api/contents/snapshot-repository.js";
import { SNAPSHOT_RESTORE } from "../api/contents/snapshot-restore.js";
import type { KubernetesObject } from "../api/kubernetes.js";
import { SEARCH_CLUSTER } from "../api/search-cluster.js";
import type { CachedApi } from "../kube/cached-api.js";
import { HttpError } from "../kube/http.js";
import type { KubeApi } from "../kube/kube-api.js";
import type { AdminRequest } from "../kube/node-client.js";
import { BUILT_IN, type ResourceType, type StoredObject } from "../kube/resource-types.js";
import type { Observed } from "../plan/observed.js";
import type { Step } from "../plan/step.js";
import { CLUSTER_LABEL } from "../resources/names.js";
import { buildSecret } from "../resources/secret-write.js";
import { userSecretNames } from "../resources/secrets.js";
import { nodePath } from "./ask-nodes.js";
import type { ClusterAccess } from "./cluster-access.js";
import { typeOfKind } from "./controller.js";

/** Restoring copies etcd's database. */
const ETCD_MILLIS = 60_000;

const TYPES: Readonly<Record<string, ResourceType>> = { ...BUILT_IN, SearchCluster: typeOfKind(SEARCH_CLUSTER) };

const CHILD_TYPES = {
  SnapshotRepository: typeOfKind(SNAPSHOT_REPOSITORY),
  SnapshotRestore: typeOfKind(SNAPSHOT_RESTORE),
};

export interface StepContext {
  /** The cluster's key. */
  readonly owner: string;
  readonly observed: Observed;
  readonly api: Pick<KubeApi, "get" | "apply" | "delete">;
  readonly cache: CachedApi;
  readonly access: ClusterAccess;
}

type StepOf<Kind> = Step & { readonly kind: Kind };
type Applier<Kind> = (step: StepOf<Kind>, context: StepContext) => Promise<unknown>;

/** A forced apply would take over any object of that name, so the first one looks at what is there. */
async function applyObject(object: KubernetesObject, { owner, observed, api, cache }: StepContext): Promise<void> {
  const { kind, metadata } = object;
  const type = TYPES[kind];
  const isOurs = (stored?: StoredObject): boolean =>
    stored?.metadata.labels?.[CLUSTER_LABEL] === observed.cluster.metadata.name;
  const isLent = kind === "Secret" && userSecretNames(observed.cluster).includes(metadata.name);
  const unseen = isLent || isOurs(cache.get(type, metadata)) ? undefined : await api.get<StoredObject>(type, metadata);
  if (isOurs(unseen)) throw new HttpError(409, `the cache lacks the ${kind} ${metadata.name}`);
  if (unseen) throw new Error(`a ${kind} named ${metadata.name} exists, and is not this cluster's`);
  await cache.apply(owner, type, object);
}

function toItsPod(pod: string, { access }: StepContext, path: string, body?: object): Promise<unknown> {
  return access.adminOf(pod).request({ method: "POST", path, body, timeoutMillis: ETCD_MILLIS });
}

async function toMaster(
  { access }: StepContext,
  method: AdminRequest["method"],
  path: string,
  body?: object,
): Promise<unknown> {
  return (await access.admin()).request({ method, path, body });
}

const APPLIERS: { readonly [Kind in Step["kind"]]: Applier<Kind> } = {
  apply: ({ object }, context) => applyObject(object, context),
  declare: ({ object }, { api }) => api.apply(CHILD_TYPES[object.kind], object),
  withdraw: ({ child: { kind, name, uid } }, { api, observed }) =>
    api.delete(CHILD_TYPES[kind], { namespace: observed.cluster.metadata.namespace, name }, { preconditions: { uid } }),
  async writeSecret({ write }, context) {
    const { cluster, objects, now } = context.observed;
    await applyObject(await buildSecret(cluster, write, objects.secrets, now), context);
  },
  patch({ target: { kind, name, uid, resourceVersion }, patch }, { cache, owner, observed }) {
    const { namespace } = observed.cluster.metadata;
    const metadata = { ...(patch.metadata as object | undefined), uid, resourceVersion };
    return cache.patch(owner, TYPES[kind], { namespace, name }, { ...patch, metadata });
  },
  delete({ target: { kind, name, uid, resourceVersion }, orphan }, { cache, owner, observed }) {
    const { namespace } = observed.cluster.metadata;
    const propagationPolicy = orphan ? "Orphan" : "Background";
    const preconditions = { uid, resourceVersion };
    return cache.delete(owner, TYPES[kind], { namespace, name }, { preconditions, propagationPolicy });
  },

  found: ({ pod, nodeId }, context) => toItsPod(pod, context, "/_node/_found", { node_id: nodeId }),
  restartEtcd: ({ pod }, context) => toItsPod(pod, context, "/_node/etcd/_restart"),
  restoreEtcd: ({ pod, id, snapshot }, context) => toItsPod(pod, context, "/_node/etcd/_restore", { id, snapshot }),
  resetEtcd: ({ pod, id }, context) => toItsPod(pod, context, "/_node/etcd/_reset", { id }),

  addMember: ({ peerUrl }, context) => toMaster(context, "POST", "/_cluster/masters", { peer_url: peerUrl }),
  promoteMember: ({ memberId }, context) => toMaster(context, "POST", `/_cluster/masters/${memberId}/_promote`),
  removeMember: ({ memberId }, context) => toMaster(context, "DELETE", `/_cluster/masters/${memberId}`),
  drain: ({ pod }, context) => toMaster(context, "PUT", nodePath(pod, "_drain")),
  undrain: ({ pod }, context) => toMaster(context, "DELETE", nodePath(pod, "_drain")),
  putSettings: ({ persistent }, context) => toMaster(context, "PUT", "/_cluster/settings", { persistent }),
};

export async function applyStep(step: Step, context: StepContext): Promise<void> {
  await (APPLIERS[step.kind] as Applier<Step["kind"]>)(step, context);
}
