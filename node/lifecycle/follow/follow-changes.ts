/** Pausing, resuming and ending. Each applies to a follower's fresh copy too. */
import { illegalArgument, indexNotFound, TrawlError } from "../../base/errors.js";
import { checkBlocks } from "../../cluster/blocks.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { DATA_STREAMS, streamsOf } from "../../cluster/data-streams.js";
import { indicesByUuid } from "../../cluster/index-lookup.js";
import { removeIndices } from "../../cluster/metadata/index-lifecycle.js";
import { withRow } from "../../cluster/tables.js";
import type { PauseRequest, TermsRequest } from "./actions.js";
import { freshCopyOf, isFollower, type Follower } from "./follower-index.js";

function requireFollower(index: IndexMetadata): Follower {
  if (!isFollower(index)) throw illegalArgument(`index [${index.name}] is not a follower index`);
  if (index.following.replaces)
    throw illegalArgument(`index [${index.name}] is the fresh copy of a follower; name that one`);
  return index;
}

function changeable(state: ClusterState, uuid: string): Follower {
  const index = requireFollower(indicesByUuid(state, [uuid])[0]);
  checkBlocks(state, index, "metadata_write");
  return index;
}

export function changePaused(state: ClusterState, { uuid, isPaused, parameters }: PauseRequest): ClusterState {
  const index = changeable(state, uuid);
  if (index.following.isPaused === isPaused) {
    if (isPaused) throw illegalArgument(`no shard follow tasks for [${index.name}]`);
    throw new TrawlError(400, "resource_already_exists_exception", `[${index.name}] is following already`);
  }
  const changed = [index, freshCopyOf(state, index) ?? []].flat().map((each) => ({
    ...each,
    // Without a digest it carries the metadata over again, and so tries an alias that it could not have.
    following: { ...each.following, isPaused, digest: "", parameters: parameters ?? each.following.parameters },
  }));
  return withIndices(state, changed);
}

export function endFollowing(
  state: ClusterState,
  { uuid, mustBePaused }: { readonly uuid: string; readonly mustBePaused: boolean },
): ClusterState {
  const index = changeable(state, uuid);
  const refusal = (why: string): TrawlError =>
    illegalArgument(`cannot convert the follower index [${index.name}] to a non-follower, because ${why}`);
  if (mustBePaused && !index.following.isPaused) throw refusal("it has not been paused");
  const uncopied = index.inSync.findIndex((copies) => copies.length === 0);
  if (uncopied >= 0) throw refusal(`shard [${uncopied}] has not been copied from the leader`);
  const fresh = freshCopyOf(state, index);
  const next = withIndices(state, [{ ...index, following: undefined, recoverySource: undefined }]);
  return fresh ? removeIndices(next, { indexUuids: [fresh.uuid] }) : next;
}

export function withPromotedStream(state: ClusterState, { name }: { readonly name: string }): ClusterState {
  const stream = streamsOf(state).get(name);
  if (!stream) throw indexNotFound(name);
  return stream.replicated ? withRow(state, DATA_STREAMS, name, { ...stream, replicated: undefined }) : state;
}

export function withLeaderTerms(state: ClusterState, { shardId, primaryTerm, terms }: TermsRequest): ClusterState {
  const [index] = indicesByUuid(state, [shardId.indexUuid]);
  if (!isFollower(index) || index.primaryTerms[shardId.shard] !== primaryTerm) {
    throw new TrawlError(409, "stale_primary_exception", `the primary of term [${primaryTerm}] no longer follows`);
  }
  const { following } = index;
  return withIndices(state, [
    { ...index, following: { ...following, terms: following.terms.with(shardId.shard, terms) } },
  ]);
}
