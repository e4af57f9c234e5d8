import type { Disk } from "../../base/disk.js";
import type { Settings } from "../../base/settings.js";
import { readId } from "../store/id-file.js";

/**
 * Whether a node may found a cluster. `cluster.found` is `true`, or the id of the one data directory that may, which an
 * empty volume never has. A directory that has belonged to a cluster founds no other.
 */
export function mayFound(settings: Settings, nodeId: string, disk: Disk, dataPath: string): boolean {
  const permission = settings["cluster.found"];
  return (permission === "true" || permission === nodeId) && readId(disk, dataPath, "cluster") === undefined;
}
