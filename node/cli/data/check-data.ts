/** `trawl check`: verifies the data directories of a node that is not running. It writes nothing to them. */
import { basename, join, resolve } from "node:path";
import { localDisk as disk } from "../../base/local-disk.js";
import { formatBytes } from "../../base/units.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { findIndexByUuid } from "../../cluster/index-lookup.js";
import { FileStateStore } from "../../cluster/store/file-state-store.js";
import { readId } from "../../cluster/store/id-file.js";
import { decodeState } from "../../cluster/store/state-codec.js";
import { verifyShard } from "../../engine/verify-shard.js";
import { indexDirectory, shardDirectory, stampOf, stampPath } from "../../shards/shard-directory.js";
import { count } from "../client/count.js";
import { findLockHolder } from "./data-lock.js";
import { UsageError } from "../usage-error.js";

const [INTACT, DAMAGED, NOT_CHECKED] = [0, 1, 2];

class Report {
  shardCount = 0;
  problemCount = 0;

  intact(subject: string, details: string): void {
    console.log(`  ok       ${subject}: ${details}`);
  }

  damaged(subject: string, problems: readonly string[]): void {
    this.problemCount += problems.length;
    for (const problem of problems) console.log(`  DAMAGED  ${subject}: ${problem}`);
  }
}

/** Returns the exit status. */
export async function checkData(directories: readonly string[]): Promise<number> {
  const paths = directories.flatMap((each) => each.split(",")).map((each) => resolve(each));
  const report = new Report();
  try {
    for (const path of paths) await requireIdle(path);
    let latest: ClusterState | undefined;
    for (const path of paths) {
      console.log(path);
      checkIds(path, report);
      const state = await checkState(path, report);
      if (state && state.version > (latest?.version ?? 0)) latest = state;
      checkShards(path, latest, report);
    }
    if (latest) checkNoneMissing(paths, latest, report);
  } catch (error) {
    console.error(`trawl: ${(error as Error).message}`);
    return NOT_CHECKED;
  }
  const { shardCount, problemCount } = report;
  console.log(
    `${count(shardCount, "shard")} checked: ${problemCount > 0 ? count(problemCount, "problem") : "no damage"}`,
  );
  return problemCount > 0 ? DAMAGED : INTACT;
}

async function requireIdle(path: string): Promise<void> {
  if (!disk.list(path).some((name) => name === "node-id" || name === "indices")) {
    throw new UsageError(`[${path}] is not a data directory: it has neither [node-id] nor [indices]`);
  }
  const pid = await findLockHolder(path);
  if (pid !== undefined) throw new UsageError(`[${path}] is in use by process ${pid}: stop it first`);
}

function checkIds(path: string, report: Report): void {
  for (const kind of ["node", "cluster"] as const) {
    try {
      const id = readId(disk, path, kind);
      if (id !== undefined) report.intact(`${kind} id`, id);
      else if (kind === "node") report.damaged("node id", [`missing file [node-id] in [${path}]`]);
    } catch (error) {
      report.damaged(`${kind} id`, [(error as Error).message]);
    }
  }
}

/** Only a single node has one here. */
async function checkState(path: string, report: Report): Promise<ClusterState | undefined> {
  try {
    const stored = await new FileStateStore(disk, path).load();
    if (stored.version === 0) return undefined;
    const state = decodeState(stored);
    report.intact("cluster state", `version ${state.version}`);
    return state;
  } catch (error) {
    report.damaged("cluster state", [(error as Error).message]);
    return undefined;
  }
}

function checkShards(path: string, state: ClusterState | undefined, report: Report): void {
  for (const indexUuid of disk.list(join(path, "indices"))) {
    const name = (state && findIndexByUuid(state, indexUuid)?.name) ?? indexUuid;
    const shards = disk.list(indexDirectory(path, indexUuid)).filter((each) => /^\d+$/.test(each));
    for (const shard of shards.map(Number).sort((a, b) => a - b)) {
      const verdict = verifyShard(disk, shardDirectory(path, { indexUuid, shard }));
      const details = [
        count(verdict.fileCount, "file"),
        formatBytes(verdict.sizeBytes),
        count(verdict.uncommittedOperations, "uncommitted operation"),
        ...(verdict.isMarked ? ["though the node once met damage in it"] : []),
      ];
      report.shardCount++;
      if (verdict.problems.length > 0) report.damaged(`[${name}][${shard}]`, verdict.problems);
      else report.intact(`[${name}][${shard}]`, details.join(", "));
    }
  }
}

function checkNoneMissing(paths: readonly string[], state: ClusterState, report: Report): void {
  for (const { name, uuid: indexUuid, inSync } of state.indices.values()) {
    inSync.forEach((copies, shard) => {
      const isOn = (path: string): boolean => {
        const names = disk.list(indexDirectory(path, indexUuid));
        const stamps = copies.map((copy) => basename(stampPath(path, { indexUuid, shard }, stampOf(copy))));
        return names.includes(String(shard)) && stamps.some((stamp) => names.includes(stamp));
      };
      if (copies.length === 0 || paths.some(isOn)) return;
      report.damaged(`[${name}][${shard}]`, ["missing, unless it is in another directory of [path.data]"]);
    });
  }
}
