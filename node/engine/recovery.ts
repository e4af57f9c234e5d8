import { join } from "node:path";
import type { Disk } from "../base/disk.js";
import { corruption } from "../base/errors.js";
import { ParsedDocument } from "../mapping/parsed-document.js";
import { COMMIT_FILE, readCommit, type Commit } from "./commit.js";
import { CompiledIndex } from "./compiled-index.js";
import { filesOf } from "./segment-store.js";
import type { ShardContents } from "./shard-contents.js";
import { translogFile } from "./translog/translog-format.js";
import { readTranslog } from "./translog/translog-reader.js";

/** The last commit, if the shard has ever had one, with every file that it does not need removed. */
export function recoverCommit(disk: Disk, directory: string, mayCreate: boolean): Commit | undefined {
  const present = disk.list(directory);
  const exists = present.includes(COMMIT_FILE);
  if (!exists && !mayCreate) throw corruption(directory, "this shard has held data, but there is no commit");
  if (!exists) disk.makeDirectory(directory);
  const commit = exists ? readCommit(disk, directory) : undefined;
  const needed = new Set(commit ? [COMMIT_FILE, translogFile(commit.generation), ...filesOf(commit)] : []);
  const missing = [...needed].find((file) => !present.includes(file));
  if (missing !== undefined) throw corruption(directory, `missing file [${missing}]`);
  const orphans = present.filter((file) => !needed.has(file));
  // After a crash of the process alone, a power cut could still bring back the commit before, which needs them.
  if (orphans.length > 0) disk.syncDirectory(directory);
  for (const file of orphans) disk.remove(join(directory, file));
  return commit;
}

/**
 * Applies a log to the contents of its commit. Each batch is indexed with the mapping that first accepted it, which
 * today's might not.
 */
export function replayTranslog(
  disk: Disk,
  path: string,
  contents: ShardContents,
  now: number,
  bufferLimit: number,
): void {
  const parsed = new ParsedDocument();
  let index: CompiledIndex | undefined;
  for (const { schema, operations } of readTranslog(disk, path)) {
    if (index?.schema !== schema) index = new CompiledIndex(schema);
    for (const operation of operations) {
      const expected = contents.maxSeqNo + 1;
      if (operation.seqNo !== expected) throw corruption(path, `operation ${operation.seqNo} in place of ${expected}`);
      if (operation.kind === "delete") {
        contents.delete(operation, contents.find(operation.id), now);
      } else {
        if (index.mapping.parseDocument(operation, parsed)) throw corruption(path, "a document outside its mapping");
        contents.index(operation, parsed, operation.replaces ? contents.find(operation.id) : undefined);
      }
    }
    if (contents.bufferBytes > bufferLimit) contents.writeBuffer(index.settings.segment);
  }
}
