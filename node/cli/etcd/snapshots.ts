/** Copies of etcd's database in `DATA/etcd-snapshots`. Each is named for its time, so their order is that of their age. */
import { join } from "node:path";
import { resourceNotFound } from "../../base/errors.js";
import { localDisk as disk } from "../../base/local-disk.js";
import type { Settings } from "../../base/settings.js";
import { firstDataPath } from "../settings/data-paths.js";
import { tlsFiles } from "../settings/tls-files.js";
import { etcdctl } from "./etcdctl.js";

const NAME = /^(\d{4})(\d\d)(\d\d)T(\d\d)(\d\d)(\d\d\.\d{3})Z\.db$/;
const UNFINISHED = "unfinished";

const directoryOf = (settings: Settings): string => join(firstDataPath(settings), "etcd-snapshots");

export function listSnapshots(settings: Settings): string[] {
  return disk
    .list(directoryOf(settings))
    .filter((name) => NAME.test(name))
    .sort();
}

/** In milliseconds since 1970. */
export function lastSnapshotTime(settings: Settings): number | undefined {
  const name = listSnapshots(settings).at(-1);
  return name === undefined ? undefined : Date.parse(name.replace(NAME, "$1-$2-$3T$4:$5:$6Z"));
}

export function findSnapshot(settings: Settings, name: string): string {
  const names = listSnapshots(settings);
  if (names.includes(name)) return join(directoryOf(settings), name);
  const reason = `this master has no snapshot [${name}] of etcd, only [${names.join(", ")}]`;
  throw resourceNotFound(reason);
}

/** Returns the new snapshot's name, and deletes those beyond `etcd.snapshots.keep`. */
export async function takeSnapshot(settings: Settings, clientUrl: string): Promise<string> {
  const directory = directoryOf(settings);
  const name = `${new Date().toISOString().replace(/[-:]/g, "")}.db`;
  const tls = tlsFiles(settings);
  const flags = tls ? [`--cert=${tls.certificateFile}`, `--key=${tls.keyFile}`, `--cacert=${tls.authorityFile}`] : [];
  disk.makeDirectory(directory);
  // Under one name, what failed attempts leave behind does not pile up.
  await etcdctl("snapshot", "save", join(directory, UNFINISHED), `--endpoints=${clientUrl}`, ...flags);
  disk.rename(join(directory, UNFINISHED), join(directory, name));
  disk.syncDirectory(directory);
  const others = listSnapshots(settings).filter((other) => other !== name);
  const surplus = Math.max(0, others.length + 1 - Number(settings["etcd.snapshots.keep"]));
  for (const old of others.slice(0, surplus)) disk.remove(join(directory, old));
  return name;
}
