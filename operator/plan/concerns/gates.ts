/** Reasons to do nothing else in this pass. */
import { SEARCH_CLUSTER } from "../../api/search-cluster.js";
import { listed, stalled, step, wait, type Finding } from "../finding.js";
import { isTerminating } from "../object-state.js";
import { unchanged } from "../records.js";
import type { Situation } from "../situation.js";

export function standBack({ cluster, spec, objects }: Situation): Finding[] {
  if (isTerminating(cluster)) return [wait("Deleting", "The resource is being deleted")];
  if (spec.paused) return [stalled("Paused", "spec.paused is set")];
  const doomed = objects.claims.filter(({ metadata }) =>
    metadata.ownerReferences?.some(({ kind, uid }) => kind === SEARCH_CLUSTER.kind && uid !== cluster.metadata.uid),
  );
  const names = listed(doomed.map(({ metadata }) => metadata.name));
  return doomed.length > 0
    ? [wait("OldClusterLeaving", `An earlier resource of this name takes ${names} with it`)]
    : [];
}

/** A cluster never follows the operator's version, even if someone removes the field again. */
export function pinVersion({ cluster, spec, image }: Situation): Finding[] {
  if (spec.version !== undefined) return [];
  const version = cluster.status?.version ?? image.tag;
  const action = { kind: "patch", target: unchanged("SearchCluster", cluster), patch: { spec: { version } } } as const;
  return [step(action, "PinningVersion", `Setting spec.version to ${version}`)];
}

/** Nothing that moves or deletes is safe while it is unclear whose data is whose. */
export function refuseTwoClusters({ clusterIds, clusterId }: Situation): Finding[] {
  if (clusterIds.length < 2 || clusterId === undefined) return [];
  return [stalled("ClusterIdConflict", `The volumes or nodes belong to different clusters: ${listed(clusterIds)}`)];
}
