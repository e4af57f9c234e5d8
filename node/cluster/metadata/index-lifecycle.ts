import { illegalArgument } from "../../base/errors.js";
import { checkBlocks } from "../blocks.js";
import type { ChangeContext } from "../change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { DATA_STREAMS, isWriteIndex, streamsOf } from "../data-streams.js";
import { indicesByUuid } from "../index-lookup.js";
import type { IndicesRequest } from "../master-actions.js";
import { withRow } from "../tables.js";
import { checkNotInSnapshot } from "../snapshot-jobs.js";
import { checkShardLimit } from "./shard-limit.js";

const REMEMBERED_DELETIONS = 500;

export function removeIndices(state: ClusterState, { indexUuids }: IndicesRequest): ClusterState {
  if (indexUuids.length === 0) return state;
  checkNotInSnapshot(state, indexUuids, "delete");
  const indices = new Map(state.indices);
  const routing = new Map(state.routing);
  for (const index of indicesByUuid(state, indexUuids)) {
    checkBlocks(state, index, "metadata_write");
    indices.delete(index.name);
    routing.delete(index.uuid);
    state = leaveStream(state, index);
  }
  return { ...state, indices, routing, deletedIndices: [...state.deletedIndices, ...new Set(indexUuids)] };
}

function leaveStream(state: ClusterState, index: IndexMetadata): ClusterState {
  const { name, dataStream = "" } = index;
  const stream = streamsOf(state).get(dataStream);
  if (!stream) return state;
  if (isWriteIndex(state, index)) {
    throw illegalArgument(`index [${name}] is the write index for data stream [${dataStream}] and cannot be deleted`);
  }
  const indices = stream.indices.filter((each) => each !== name);
  return withRow(state, DATA_STREAMS, dataStream, { ...stream, indices });
}

/** Applied only to a committed state, so that every deletion is published at least once. */
export function forgetOldDeletions(state: ClusterState): ClusterState {
  if (state.deletedIndices.length <= REMEMBERED_DELETIONS) return state;
  return { ...state, deletedIndices: state.deletedIndices.slice(-REMEMBERED_DELETIONS) };
}

export function changeIndexState(
  state: ClusterState,
  request: IndicesRequest & { readonly state: "open" | "close" },
  context: ChangeContext,
): ClusterState {
  const indices = indicesByUuid(state, request.indexUuids);
  for (const index of indices) checkBlocks(state, index, "metadata_write");
  if (request.state === "close") checkNotInSnapshot(state, request.indexUuids, "close");
  const changed = indices.flatMap((index) => (index.state === request.state ? [] : { ...index, state: request.state }));
  if (changed.length === 0) return state;
  const next = stopShards(
    withIndices(state, changed),
    changed.map((index) => index.uuid),
  );
  checkShardLimit(state, next, context);
  return next;
}

/** Allocation starts them anew if their index is open. */
export function stopShards(state: ClusterState, indexUuids: readonly string[]): ClusterState {
  if (indexUuids.length === 0) return state;
  const routing = new Map(state.routing);
  for (const uuid of indexUuids) routing.delete(uuid);
  return { ...state, routing };
}
