import { basename } from "node:path";
import type { Disk } from "../../../node/base/disk.js";
import { COMMIT_FILE, filesOf, readCommit, type Commit } from "../../../node/engine/commit.js";
import { withTerm, type Terms } from "../../../node/engine/terms.js";
import { translogFile } from "../../../node/engine/translog/translog-format.js";
import { readTranslog } from "../../../node/engine/translog/translog-reader.js";
import type { SimulatedDisk } from "../../support/simulated-disk.js";

/** The operations that a copy would still have after the worst power cut. */
export interface DurableCopy {
  readonly terms: Terms;
  readonly maxSeqNo: number;
  readonly problem?: string;
}

const commits = new WeakMap<Uint8Array, Commit>();
const logs = new WeakMap<Uint8Array, DurableCopy>();

/** Reads only synced bytes, and trusts nothing that a node has in memory. */
export function readDurableCopy(disk: SimulatedDisk, directory: string): DurableCopy {
  const files = disk.durableFiles(directory);
  const contents = (path: string): Uint8Array => {
    const bytes = files.get(basename(path));
    if (!bytes) throw new Error(`no file [${basename(path)}]`);
    return bytes;
  };
  const synced = {
    open(path: string) {
      const bytes = contents(path);
      const readAt = (offset: number, target: Uint8Array): void =>
        target.set(bytes.subarray(offset, offset + target.length));
      return { size: bytes.length, readAt, close: () => undefined };
    },
  } as unknown as Disk;
  try {
    const commit = cached(commits, contents(COMMIT_FILE), () => readCommit(synced, directory));
    for (const [file, size] of filesOf(commit))
      if (contents(file).length !== size) throw new Error(`[${file}] is cut short`);
    const log = translogFile(commit.generation);
    return cached(logs, contents(log), () => {
      let { terms, maxSeqNo } = commit;
      for (const { operations } of readTranslog(synced, log)) {
        terms = withTerm(terms, operations[0].primaryTerm, operations[0].seqNo);
        maxSeqNo += operations.length;
      }
      return { terms, maxSeqNo };
    });
  } catch (error) {
    return { terms: [], maxSeqNo: -1, problem: (error as Error).message };
  }
}

function cached<Value>(cache: WeakMap<Uint8Array, Value>, bytes: Uint8Array, compute: () => Value): Value {
  if (!cache.has(bytes)) cache.set(bytes, compute());
  return cache.get(bytes)!;
}
