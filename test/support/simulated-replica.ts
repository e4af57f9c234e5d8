import { CommitImport, readChunks } from "../../node/engine/commit-transfer.js";
import { filesOf, pointOf } from "../../node/engine/commit.js";
import type { Settings } from "../../node/base/settings.js";
import { DIRECTORY, SimulatedShard, type PlainDocument } from "./simulated-shard.js";

/** The engine's part of replication between simulated shards, with the test in the place of the protocol. */
export function replicatedShard(seed: number, settings: Settings = {}): SimulatedShard {
  const shard = new SimulatedShard({ seed, settings, mapping: { dynamic: false } });
  shard.isOnlyCopy = false;
  return shard;
}

/** Copies the primary's last commit, and returns the names of the files that had to be sent. */
export async function copyFiles(primary: SimulatedShard, replica: SimulatedShard): Promise<string[]> {
  const { commit, globalCheckpoint } = primary.writer.storage;
  const sizes = filesOf(commit);
  const arrival = new CommitImport(replica.disk, replica.clock, DIRECTORY, pointOf(commit));
  try {
    const missing = await replica.clock.until(arrival.prepare());
    for (const file of missing) {
      for (const chunk of readChunks(primary.disk, DIRECTORY, file, sizes.get(file)!)) {
        await replica.clock.until(arrival.write(chunk));
      }
    }
    arrival.finish(globalCheckpoint);
    return missing;
  } finally {
    arrival.close();
  }
}

export async function newReplica(primary: SimulatedShard, seed: number): Promise<SimulatedShard> {
  const replica = replicatedShard(seed, primary.schema.settings);
  await copyFiles(primary, replica);
  return replica.openAsReplica(primary.writer.storage.terms);
}

/** Sends the replica what it lacks, or only that many reads of the log. */
export async function catchUp(primary: SimulatedShard, replica: SimulatedShard, reads = Infinity): Promise<void> {
  const cursor = primary.writer.storage.openCursor(replica.writer.maxSeqNo + 1);
  if (!cursor) throw new Error("the log does not reach back that far");
  for (let i = 0; i < reads && cursor.nextSeqNo <= primary.writer.maxSeqNo; i++) {
    await replica.clock.until(replica.writer.append(cursor.read()));
  }
  cursor.close();
}

export function documentsOf(shard: SimulatedShard): PlainDocument[] {
  shard.writer.refresh();
  return shard.visible().flat();
}
