import { illegalArgument } from "../../base/errors.js";
import { checkBlocks } from "../blocks.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { DATA_STREAMS, isWriteIndex, streamsOf } from "../data-streams.js";
import { findIndexByUuid, indicesByUuid } from "../index-lookup.js";
import { without } from "../layered-map.js";
import type { IndicesRequest } from "../master-actions.js";
import { withRow } from "../tables.js";
import { checkNotInSnapshot } from "../snapshot-jobs.js";

const REMEMBERED_DELETIONS = 500;

export function removeIndices(state: ClusterState, { indexUuids }: IndicesRequest): ClusterState {
  if (indexUuids.length === 0) return state;
  checkNotInSnapshot(state, indexUuids, "delete");
  const indices = indicesByUuid(state, indexUuids);
  for (const index of indices) checkBlocks(state, index, "metadata_write");
  return discardIndices(indices.reduce(leaveStream, state), indexUuids);
}

/** Has the nodes delete their data. It checks nothing, and an index need not have a name any more. */
export function discardIndices(state: ClusterState, indexUuids: readonly string[]): ClusterState {
  if (indexUuids.length === 0) return state;
  const doomed = [...new Set(indexUuids)];
  const names = doomed.flatMap((uuid) => findIndexByUuid(state, uuid)?.name ?? []);
  return {
    ...state,
    indices: without(state.indices, names),
    routing: without(state.routing, doomed),
    deletedIndices: [...state.deletedIndices, ...doomed],
  };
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
): ClusterState {
  const indices = indicesByUuid(state, request.indexUuids);
  for (const index of indices) checkBlocks(state, index, "metadata_write");
  if (request.state === "close") checkNotInSnapshot(state, request.indexUuids, "close");
  // A new version is compiled anew, with the word lists as their files now have them.
  const changed = indices
    .filter((index) => index.state !== request.state)
    .map((index) => ({ ...index, state: request.state, settingsVersion: index.settingsVersion + 1 }));
  if (changed.length === 0) return state;
  // A restart on closing ends the writes under way and frees the buffers; on opening, it reads new static settings.
  return restartShards(
    withIndices(state, changed),
    changed.map((index) => index.uuid),
  );
}

/** Without its routing, allocation starts an index anew from its in-sync copies. */
export function restartShards(state: ClusterState, indexUuids: readonly string[]): ClusterState {
  if (indexUuids.length === 0) return state;
  return { ...state, routing: without(state.routing, indexUuids) };
}
