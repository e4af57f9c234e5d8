import { join } from "node:path";
import type { Disk } from "../base/disk.js";
import { corruption, TrawlError } from "../base/errors.js";
import { COMMIT_FILE, filesOf, readCommit, type ClosedLog, type Commit, type CommitPoint } from "./commit.js";
import { agrees, termAt, type Terms } from "./terms.js";
import { translogFile } from "./translog/translog-format.js";
import { readTranslog, type LoggedBatch } from "./translog/translog-reader.js";

/** An empty file. It says that a reader has met damage, which opening the shard may not notice. */
export const DAMAGE_MARKER = "damaged";

export function markDamaged(disk: Disk, directory: string): void {
  disk.create(join(directory, DAMAGE_MARKER)).close();
  disk.syncDirectory(directory);
}

/** The last commit, if the shard has ever had one, with every file that it does not need removed. */
export function recoverCommit(disk: Disk, directory: string, mayCreate: boolean): Commit | undefined {
  const present = disk.list(directory);
  const exists = present.includes(COMMIT_FILE);
  if (!exists && !mayCreate) throw corruption(directory, "this shard has held data, but there is no commit");
  if (!exists) disk.makeDirectory(directory);
  const commit = exists ? readCommit(disk, directory) : undefined;
  const needed = commit ? requireFiles(directory, commit, present) : [];
  const kept = new Set([...needed, ...(commit ? [DAMAGE_MARKER, ...historyFiles(commit)] : [])]);
  const orphans = present.filter((file) => !kept.has(file));
  // After a crash of the process alone, a power cut could still bring back the commit before, which needs them.
  if (orphans.length > 0) disk.syncDirectory(directory);
  for (const file of orphans) disk.remove(join(directory, file));
  return commit;
}

/** The files without which a commit cannot be opened. Throws unless all are present. */
function requireFiles(directory: string, commit: Commit, present: readonly string[]): string[] {
  const needed = [COMMIT_FILE, translogFile(commit.generation), ...filesOf(commit).keys()];
  const missing = needed.find((file) => !present.includes(file));
  if (missing !== undefined) throw corruption(directory, `missing file [${missing}]`);
  return needed;
}

/** Term 0 and number -1 for a copy that has no operation. */
export interface LastOperation {
  readonly primaryTerm: number;
  readonly seqNo: number;
}

/** Where a closed copy would end if it were opened, even after a power cut. Nothing if there is no copy. */
export function findLastOperation(disk: Disk, directory: string): LastOperation | undefined {
  const present = disk.list(directory);
  if (!present.includes(COMMIT_FILE)) return undefined;
  if (present.includes(DAMAGE_MARKER)) throw corruption(directory, "damage was found earlier");
  const commit = readCommit(disk, directory);
  requireFiles(directory, commit, present);
  const log = join(directory, translogFile(commit.generation));
  disk.syncFile(log);
  disk.syncDirectory(directory);
  let last = { primaryTerm: termAt(commit.terms, commit.maxSeqNo) ?? 0, seqNo: commit.maxSeqNo };
  for (const { operations } of readTranslog(disk, log)) {
    last = { primaryTerm: operations[0].primaryTerm, seqNo: last.seqNo + operations.length };
  }
  return last;
}

function historyFiles({ safe, logs }: Commit): string[] {
  return [...(safe ? filesOf(safe).keys() : []), ...logs.map(({ generation }) => translogFile(generation))];
}

/** The latest point of a replica's commit that holds no operation which its primary lacks. */
export function agreedPoint(disk: Disk, directory: string, commit: Commit, primary: Terms): CommitPoint {
  if (disk.list(directory).includes(DAMAGE_MARKER)) throw corruption(directory, "damage was found earlier");
  const point = [commit, commit.safe].find((candidate) => candidate && agrees(candidate, primary));
  if (point) return point;
  throw new TrawlError(500, "illegal_state_exception", "no commit of this copy agrees with its primary");
}

/**
 * Applies the batches after `start`, up to the end of the log or to the first that `primary` does not have. Returns the
 * files of the log, cut off there.
 */
export function replayLog(
  disk: Disk,
  directory: string,
  commit: Commit,
  start: CommitPoint,
  primary: Terms | undefined,
  now: number,
  apply: (batch: LoggedBatch) => void,
): ClosedLog[] {
  const logs = commit.logs.filter(({ generation }) => generation < start.generation);
  const growing = { generation: commit.generation, sizeBytes: undefined, closedAt: now };
  let lastSeqNo = start.maxSeqNo;
  let hasDiverged = false;
  for (const { generation, sizeBytes, closedAt } of [...commit.logs.slice(logs.length), growing]) {
    const firstSeqNo = lastSeqNo + 1;
    let end = 0;
    for (const batch of readTranslog(disk, join(directory, translogFile(generation)), sizeBytes)) {
      const [{ seqNo, primaryTerm }] = batch.operations;
      hasDiverged = primary !== undefined && termAt(primary, seqNo) !== primaryTerm;
      if (hasDiverged) break;
      apply(batch);
      lastSeqNo += batch.operations.length;
      end = batch.end;
    }
    if (end > 0) logs.push({ generation, firstSeqNo, lastSeqNo, sizeBytes: end, closedAt });
    if (hasDiverged) break;
  }
  return logs;
}
