/** A mounted snapshot may be the only copy of an index, so the catalog says who needs it. */
import { TrawlError } from "../base/errors.js";
import { changeCatalog } from "./catalog.js";
import type { ClusterName, SnapshotInfo } from "./format.js";
import type { Repository } from "./repository.js";

/** Adds or removes the cluster's mark on each snapshot, by UUID. Returns the UUIDs of all that the repository has. */
export async function markMounts(
  repository: Repository,
  cluster: ClusterName,
  isMounted: ReadonlyMap<string, boolean>,
): Promise<Set<string>> {
  function marked(snapshot: SnapshotInfo): SnapshotInfo {
    const { uuid, mountedBy = [] } = snapshot;
    const others = mountedBy.filter((each) => each.uuid !== cluster.uuid);
    const wanted = isMounted.get(uuid);
    if (wanted === undefined || wanted === others.length < mountedBy.length) return snapshot;
    return { ...snapshot, mountedBy: wanted ? [...others, cluster] : others };
  }
  const { snapshots } = await changeCatalog(repository, (catalog) => {
    const next = catalog.snapshots.map(marked);
    return next.every((each, at) => each === catalog.snapshots[at]) ? catalog : { ...catalog, snapshots: next };
  });
  return new Set(snapshots.map(({ uuid }) => uuid));
}

/** Why this cluster may not delete the snapshot, if another has mounted it. Its own mounts are in its state. */
export function foreignMount(repository: string, snapshot: SnapshotInfo, clusterUuid: string): TrawlError | undefined {
  const other = snapshot.mountedBy?.find(({ uuid }) => uuid !== clusterUuid);
  if (!other) return undefined;
  const reason =
    `[${repository}:${snapshot.name}] cannot be deleted, as cluster [${other.name}/${other.uuid}] has mounted it; ` +
    "if that cluster is gone, delete it with [ignore_foreign_mounts]";
  return new TrawlError(400, "snapshot_in_use_deletion_exception", reason);
}
