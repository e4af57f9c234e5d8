import { join } from "node:path";
import type { Disk } from "../base/disk.js";
import { corruption } from "../base/errors.js";
import { readChunks } from "./commit-transfer.js";
import { COMMIT_FILE, filesOf, readCommit, type ClosedLog } from "./commit.js";
import { DAMAGE_MARKER } from "./recovery.js";
import { translogFile } from "./translog/translog-format.js";
import { readTranslog } from "./translog/translog-reader.js";

export interface ShardVerdict {
  /** One for each file that is damaged, missing or unreadable. */
  readonly problems: string[];
  /** A running node has met damage here. If there is no problem now, the fault lay in a read and not in a file. */
  readonly isMarked: boolean;
  fileCount: number;
  sizeBytes: number;
  /** Those that only the translog has. */
  uncommittedOperations: number;
}

/** Reads every byte that a closed shard needs, against its checksums. It writes nothing. */
export function verifyShard(disk: Disk, directory: string): ShardVerdict {
  const present = disk.list(directory);
  const isMarked = present.includes(DAMAGE_MARKER);
  const verdict: ShardVerdict = { problems: [], isMarked, fileCount: 0, sizeBytes: 0, uncommittedOperations: 0 };
  const check = <Result>(file: string, read: (path: string) => Result): Result | undefined => {
    try {
      if (!present.includes(file)) throw corruption(directory, `missing file [${file}]`);
      verdict.fileCount++;
      return read(join(directory, file));
    } catch (error) {
      verdict.problems.push((error as Error).message);
      return undefined;
    }
  };
  const commit = check(COMMIT_FILE, () => readCommit(disk, directory));
  if (!commit) return verdict;
  for (const [file, sizeBytes] of new Map([...filesOf(commit), ...(commit.safe ? filesOf(commit.safe) : [])])) {
    check(file, () => {
      for (const { bytes } of readChunks(disk, directory, file, sizeBytes)) verdict.sizeBytes += bytes.length;
    });
  }
  const checkLog = (log: Pick<ClosedLog, "generation" | "firstSeqNo"> & Partial<ClosedLog>): number | undefined =>
    check(translogFile(log.generation), (path) => {
      let [next, end] = [log.firstSeqNo, 0];
      for (const batch of readTranslog(disk, path, log.sizeBytes)) {
        const [{ seqNo }] = batch.operations;
        if (seqNo !== next) throw corruption(path, `operation ${seqNo} in place of ${next}`);
        [next, end] = [next + batch.operations.length, batch.end];
      }
      verdict.sizeBytes += end;
      return next - log.firstSeqNo;
    });
  for (const log of commit.logs) checkLog(log);
  verdict.uncommittedOperations = checkLog({ generation: commit.generation, firstSeqNo: commit.maxSeqNo + 1 }) ?? 0;
  return verdict;
}
