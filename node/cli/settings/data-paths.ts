import type { Settings } from "../../base/settings.js";

/** The directories of `path.data`, once the settings are loaded. */
export function dataPaths(settings: Settings): string[] {
  return [settings["path.data"]].flat().map(String);
}

/** Where a master keeps etcd, which does not move when a disk dies. */
export function firstDataPath(settings: Settings): string {
  return dataPaths(settings)[0];
}
