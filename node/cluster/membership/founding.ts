import type { Disk } from "../../base/disk.js";
import { TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { readId, writeId } from "../store/id-file.js";

/**
 * Whether a node may found a cluster. `cluster.found` is `true`, or the id of the one data directory that may, which an
 * empty volume never has; `permitFounding` stores such an id in the directory itself. A directory that has belonged to
 * a cluster founds no other.
 */
export function mayFound(settings: Settings, nodeId: string, disk: Disk, dataPath: string): boolean {
  const given = settings["cluster.found"];
  const isPermitted = given === "true" || given === nodeId || readId(disk, dataPath, "founder") === nodeId;
  return isPermitted && readId(disk, dataPath, "cluster") === undefined;
}

/** `nodeId` is the node that the caller has decided on. The volume may have been replaced since. */
export function permitFounding(nodeId: string, disk: Disk, dataPath: string): void {
  const refusal = (reason: string): TrawlError => new TrawlError(409, "illegal_state_exception", reason);
  const [ownId, clusterUuid] = [readId(disk, dataPath, "node"), readId(disk, dataPath, "cluster")];
  if (nodeId !== ownId) throw refusal(`this node's id is [${ownId}], not [${nodeId}]`);
  if (clusterUuid !== undefined) throw refusal(`this node belongs to cluster [${clusterUuid}], and founds no other`);
  writeId(disk, dataPath, "founder", nodeId);
}
