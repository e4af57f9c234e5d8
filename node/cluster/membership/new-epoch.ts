import { UNKNOWN_COPIES, type ClusterState, type IndexMetadata } from "../cluster-state.js";

/**
 * What may be kept of a state from a backup. Nobody knows how far its versions and terms have got since, perhaps after
 * an earlier restore of the same backup. But they rise more slowly than the milliseconds, so all go on from the time.
 */
export function newEpoch(backup: ClusterState, now: number): ClusterState {
  const epoch = Math.floor(now);
  if (epoch <= backup.version) throw new Error("etcd was restored, but this node's clock is behind the backup");
  const distrust = (index: IndexMetadata): IndexMetadata => ({
    ...index,
    mappingVersion: epoch,
    settingsVersion: epoch,
    primaryTerms: index.primaryTerms.map(() => epoch),
    // A shard that had not started may have done so since.
    inSync: index.inSync.map(() => UNKNOWN_COPIES),
  });
  return {
    ...backup,
    epoch,
    version: epoch,
    masterNodeId: undefined,
    nodes: new Map(),
    indices: new Map([...backup.indices].map(([name, index]) => [name, distrust(index)])),
    routing: new Map(),
  };
}
