/** `DIR/cluster.json`: what a later run on the same directory must know. */
import { existsSync, readFileSync, renameSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { localDisk } from "../../base/local-disk.js";
import { loadNodeId } from "../../cluster/store/node-id.js";
import { UsageError } from "../usage-error.js";
import { dataPathOf, type ClusterShape, type LocalClusterOptions } from "./layout.js";

export interface ClusterRecord extends ClusterShape {
  readonly version: typeof VERSION;
  /** From then on a member of etcd that has no data can only join or wait. */
  readonly isFounded: boolean;
}

const VERSION = 1;
const FILE_NAME = "cluster.json";
const DEFAULTS = { masters: 3, hot: 2, warm: 1, coordinators: 1, setting: [] };

function readRecord(directory: string): ClusterRecord | undefined {
  const path = join(directory, FILE_NAME);
  if (!existsSync(path)) return undefined;
  const text = readFileSync(path, "utf8");
  try {
    const record = JSON.parse(text) as ClusterRecord;
    if (record.version === VERSION) return record;
  } catch {
    // Damage is reported like an unknown version.
  }
  throw new UsageError(`[${path}] is not a record of a cluster in format ${VERSION}`);
}

/** The options, and for those that are left out, what the last run had. */
export function recordFor(directory: string, options: LocalClusterOptions): ClusterRecord {
  const last = readRecord(directory);
  const defaults = last ?? DEFAULTS;
  const { port, masters = defaults.masters, hot = defaults.hot, warm = defaults.warm } = options;
  const { coordinators = defaults.coordinators, setting = defaults.setting } = options;
  if (last && (last.port !== port || last.masters !== masters)) {
    throw new UsageError(
      `the cluster in [${directory}] needs --port ${last.port} --masters ${last.masters}, because etcd remembers its members' addresses`,
    );
  }
  const founderId = last?.founderId ?? loadNodeId(localDisk, dataPathOf(directory, "master-0"));
  const isFounded = last?.isFounded ?? false;
  return { version: VERSION, port, masters, hot, warm, coordinators, setting, founderId, isFounded };
}

export function saveRecord(directory: string, record: ClusterRecord): void {
  const path = join(directory, FILE_NAME);
  writeFileSync(`${path}.new`, `${JSON.stringify(record, undefined, 2)}\n`, { flush: true });
  renameSync(`${path}.new`, path);
  localDisk.syncDirectory(directory);
}
