import { sumBy } from "../../base/sum.js";
import { isMounted, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { streamsOf } from "../../cluster/data-streams.js";
import { renderAliases } from "../../cluster/metadata/alias-json.js";
import type { CreateJob } from "../../cluster/snapshot-jobs.js";
import { forEachLimited } from "../../coordinator/search/for-each-limited.js";
import { readRecord, writeRecord } from "../../repository/format.js";
import type { ShardFailure, StoredIndex, StoredShard } from "../../repository/format.js";
import type { Repository } from "../../repository/repository.js";
import { blobsOfIndex, finishSnapshot } from "../../repository/write-snapshot.js";
import { captureGlobalState } from "./global-state.js";
import { resultOf } from "./records.js";

const INDICES_AT_ONCE = 8;

/** Once every shard has a result. Mappings only grow, so those of `state` cover every document that was uploaded. */
export async function completeSnapshot(
  repository: Repository,
  state: ClusterState,
  id: string,
  job: CreateJob,
): Promise<void> {
  const { claimId } = job.claimed!;
  const present = job.indices.flatMap(({ name, uuid }) => {
    const index = state.indices.get(name);
    return index?.uuid === uuid ? index : [];
  });
  const indices: [name: string, blob: string][] = [];
  const blobs: string[][] = [];
  const failures: ShardFailure[] = [];
  const shardRecords: string[] = [];

  async function storeIndex(index: IndexMetadata, position: number): Promise<void> {
    const { name, uuid, routingShards, settings, mapping, dataStream, rolledOverAt } = index;
    const shards: (StoredShard | null)[] = [];
    for (let shard = 0; shard < index.numberOfShards; shard++) {
      const result = resultOf(state, id, uuid, shard)!;
      if (result.failure === undefined) shardRecords.push(result.blob);
      else failures.push({ index: name, indexUuid: uuid, shard, nodeId: result.nodeId, reason: result.failure });
      shards.push(result.failure === undefined ? await readRecord<StoredShard>(repository, result.blob) : null);
    }
    const aliases = renderAliases(index.aliases);
    const stored: StoredIndex = {
      name,
      uuid,
      routingShards,
      settings,
      mapping,
      aliases,
      dataStream,
      rolledOverAt,
      isMounted: isMounted(index),
      shards,
    };
    const blob = await writeRecord(repository, claimId, "index", stored);
    indices[position] = [name, blob];
    blobs.push([blob], blobsOfIndex(stored));
  }

  await forEachLimited(present, INDICES_AT_ONCE, storeIndex);
  const { name, startedAt, includeGlobalState, metadata } = job;
  const global = includeGlobalState
    ? await writeRecord(repository, claimId, "global", captureGlobalState(state))
    : undefined;
  if (global) blobs.push([global]);
  // A stream may have rolled over meanwhile.
  const held = new Set(present.map((index) => index.name));
  const dataStreams = job.dataStreams.flatMap((each) => {
    const stream = streamsOf(state).get(each);
    const kept = stream?.indices.filter((index) => held.has(index)) ?? [];
    return kept.length > 0 ? [[each, { ...stream, indices: kept }] as const] : [];
  });
  const info = {
    name,
    uuid: id,
    startedAt,
    indices: [...held],
    dataStreams: dataStreams.map(([each]) => each),
    includeGlobalState,
    metadata,
    shardCount: sumBy(present, (index) => index.numberOfShards),
    failures,
  };
  await finishSnapshot(repository, claimId, info, { indices, dataStreams, global, blobs: blobs.flat() });
  await repository.store.delete(shardRecords);
}
