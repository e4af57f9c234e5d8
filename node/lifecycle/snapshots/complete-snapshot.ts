import { sumBy } from "../../base/sum.js";
import { isMounted, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { streamsOf } from "../../cluster/data-streams.js";
import { renderAliases } from "../../cluster/metadata/alias-json.js";
import type { CreateJob } from "../../cluster/snapshot-jobs.js";
import { forEachLimited } from "../../coordinator/search/for-each-limited.js";
import { readRecord, writeRecord, type SnapshotContents } from "../../repository/format.js";
import type { ShardFailure, StoredIndex, StoredShard } from "../../repository/format.js";
import type { Repository } from "../../repository/repository.js";
import { blobsOfIndex, finishSnapshot } from "../../repository/write-snapshot.js";
import { captureGlobalState } from "./global-state.js";
import { resultOf, type ShardResult } from "./records.js";

const INDICES_AT_ONCE = 8;

interface WrittenIndex {
  readonly stored: StoredIndex;
  readonly blob: string;
  readonly results: readonly ShardResult[];
}

async function writeIndex(
  repository: Repository,
  claimId: string,
  index: IndexMetadata,
  results: readonly ShardResult[],
): Promise<WrittenIndex> {
  const shards: (StoredShard | null)[] = [];
  for (const result of results) {
    shards.push(result.failure === undefined ? await readRecord<StoredShard>(repository, result.blob) : null);
  }
  const { name, uuid, routingShards, settings, mapping, dataStream, rolledOverAt } = index;
  const metadata = { name, uuid, routingShards, settings, mapping, dataStream, rolledOverAt };
  const stored = { ...metadata, aliases: renderAliases(index.aliases), isMounted: isMounted(index), shards };
  return { stored, results, blob: await writeRecord(repository, claimId, "index", stored) };
}

function failuresOf({ stored, results }: WrittenIndex): ShardFailure[] {
  return results.flatMap(({ nodeId, failure: reason }, shard) =>
    reason === undefined ? [] : { index: stored.name, indexUuid: stored.uuid, shard, nodeId, reason },
  );
}

/** A stream may have rolled over since the job began, so each keeps only the indices that the snapshot holds. */
function streamsWithin(
  state: ClusterState,
  job: CreateJob,
  held: ReadonlySet<string>,
): SnapshotContents["dataStreams"] {
  return job.dataStreams.flatMap((name) => {
    const stream = streamsOf(state).get(name);
    const indices = stream?.indices.filter((index) => held.has(index)) ?? [];
    return indices.length > 0 ? [[name, { ...stream, indices }] as const] : [];
  });
}

/** Once every shard has a result. Mappings only grow, so those of `state` cover every document that was uploaded. */
export async function completeSnapshot(
  repository: Repository,
  state: ClusterState,
  id: string,
  job: CreateJob,
): Promise<void> {
  const { claimId } = job.claimed!;
  const { name, startedAt, includeGlobalState, metadata } = job;
  const present = job.indices.flatMap(({ name, uuid }) => {
    const index = state.indices.get(name);
    return index?.uuid === uuid ? index : [];
  });
  const written: WrittenIndex[] = [];
  await forEachLimited(present, INDICES_AT_ONCE, async (index, position) => {
    const results = index.inSync.map((_, shard) => resultOf(state, id, index.uuid, shard)!);
    written[position] = await writeIndex(repository, claimId, index, results);
  });
  const global = includeGlobalState
    ? await writeRecord(repository, claimId, "global", captureGlobalState(state))
    : undefined;

  const indices = present.map((index) => index.name);
  const contents: SnapshotContents = {
    indices: written.map(({ stored, blob }) => [stored.name, blob]),
    dataStreams: streamsWithin(state, job, new Set(indices)),
    global,
    blobs: [...written.flatMap(({ stored, blob }) => [blob, ...blobsOfIndex(stored)]), ...(global ? [global] : [])],
  };
  const info = {
    ...{ name, uuid: id, startedAt, indices, includeGlobalState, metadata },
    dataStreams: contents.dataStreams.map(([stream]) => stream),
    shardCount: sumBy(present, (index) => index.numberOfShards),
    failures: written.flatMap(failuresOf),
  };
  await finishSnapshot(repository, claimId, info, contents);
  // The indices' records now hold what these did.
  const results = written.flatMap((index) => index.results);
  await repository.store.delete(results.flatMap((result) => (result.failure === undefined ? result.blob : [])));
}
