/** Making a follower index, and keeping its metadata like its leader's. All of it is pure. */
import { isDeepStrictEqual } from "node:util";
import { buildAnalysis } from "../../analysis/index-analysis.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { aliasLookup } from "../../cluster/alias-lookup.js";
import type { ChangeContext } from "../../cluster/change.js";
import { withIndices, type AliasMetadata, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { backingIndices, holderOf, streamsOf, withHidden, withStream } from "../../cluster/data-streams.js";
import { isLater, type Following } from "../../cluster/following.js";
import { findIndexByUuid } from "../../cluster/index-lookup.js";
import { checkIndexSettings, indexSetting } from "../../cluster/index-settings.js";
import { parseAlias } from "../../cluster/metadata/alias-json.js";
import { checkAliases } from "../../cluster/metadata/aliases.js";
import { checkIndex } from "../../cluster/metadata/check-index.js";
import { checkNewName, insertIndex, newIndex } from "../../cluster/metadata/create-index.js";
import { restartShards } from "../../cluster/metadata/index-lifecycle.js";
import { changedNames } from "../../cluster/settings/flat-settings.js";
import type { FollowRequest, LeaderNews } from "./actions.js";
import { carriedSettings, firstSettings } from "./carried-settings.js";
import type { LeaderIndex, LeaderStream } from "./protocol.js";

/** The follower's term for all that it has copied as files. */
export const COPIED_TERM = 1;

export type Follower = IndexMetadata & { readonly following: Following };

export function isFollower(index: IndexMetadata | undefined): index is Follower {
  return index?.following !== undefined;
}

export function freshCopyOf(state: ClusterState, { uuid }: IndexMetadata): Follower | undefined {
  return [...state.indices.values()].filter(isFollower).find(({ following }) => following.replaces?.uuid === uuid);
}

/** It has no aliases yet. */
export function newFollower(
  name: string,
  leader: LeaderIndex,
  settings: Settings,
  following: Pick<Following, "remote" | "isPaused" | "parameters" | "replaces">,
  context: ChangeContext,
): Follower {
  const index = newIndex({ name }, [{ settings }], context);
  return {
    ...index,
    routingShards: leader.routingShards,
    mapping: leader.mapping,
    rolledOverAt: leader.rolledOverAt,
    primaryTerms: index.primaryTerms.map(() => COPIED_TERM),
    recoverySource: { type: "REMOTE" },
    following: {
      ...following,
      leaderIndex: leader.name,
      leaderUuid: leader.uuid,
      leaderClusterUuid: leader.clusterUuid,
      terms: index.primaryTerms.map(() => []),
      digest: leader.digest,
      seenAt: leader.seenAt,
      aliases: [],
    },
  };
}

export function addFollower(before: ClusterState, request: FollowRequest, context: ChangeContext): ClusterState {
  const { name, remote, leader, stream, parameters } = request;
  const settings = firstSettings(leader.settings, request.settings);
  const index = newFollower(name, leader, settings, { remote, isPaused: false, parameters }, context);
  let state = insertIndex(before, index, context);
  if (stream !== undefined && leader.stream) state = joinStream(state, stream, index, leader.stream);
  return carryAliases(state, name, leader);
}

function joinStream(state: ClusterState, name: string, index: Follower, leader: LeaderStream): ClusterState {
  const local = streamsOf(state).get(name);
  if (!local) checkNewName(state, name);
  else if (!local.replicated) {
    throw illegalArgument(
      `cannot follow backing index [${index.following.leaderIndex}], because local data stream [${name}] is no longer marked as replicated`,
    );
  }
  // Those that no longer follow, or that the leader has deleted, are the oldest.
  const rank = ({ following }: IndexMetadata): number => leader.indices.indexOf(following?.leaderIndex ?? "");
  const indices = [...backingIndices(state, name), index].sort((a, b) => rank(a) - rank(b)).map((each) => each.name);
  const { generation, hidden, allowCustomRouting, meta } = leader;
  return withStream(state, name, { indices, generation, hidden, allowCustomRouting, meta, replicated: true });
}

/** All of a stream's indices have the same aliases. */
function withAlias(state: ClusterState, name: string, alias: string, value: AliasMetadata | undefined): ClusterState {
  const index = state.indices.get(name)!;
  if (isDeepStrictEqual(index.aliases.get(alias), value)) return state;
  const aliases = new Map(index.aliases);
  if (value) aliases.set(alias, value);
  else aliases.delete(alias);
  const holders = index.dataStream === undefined ? [index] : backingIndices(state, index.dataStream);
  return withIndices(
    state,
    holders.map((holder) => ({ ...holder, aliases })),
  );
}

/** Followers hear of a rollover one at a time. Of two that claim to be an alias's write index, the later news wins. */
function withCarriedAlias(before: ClusterState, index: Follower, alias: string, value: AliasMetadata): ClusterState {
  let state = withAlias(before, index.name, alias, value);
  const rival = value.isWriteIndex
    ? aliasLookup(state)
        .get(alias)
        ?.find((member) => member.alias.isWriteIndex && holderOf(member.index) !== holderOf(index))?.index
    : undefined;
  if (
    rival?.following?.leaderClusterUuid === index.following.leaderClusterUuid &&
    rival.following.aliases.includes(alias)
  ) {
    const loser = isLater(rival.following.seenAt, index.following.seenAt) ? index.name : rival.name;
    state = withAlias(state, loser, alias, { ...state.indices.get(loser)!.aliases.get(alias), isWriteIndex: false });
  }
  checkAliases(state, [alias]);
  return state;
}

/** An alias that cannot be had here must not hold up the documents, so it is only reported. */
function carryAliases(before: ClusterState, name: string, leader: LeaderIndex): ClusterState {
  const index = before.indices.get(name) as Follower;
  const aliases: string[] = [];
  let aliasProblem: string | undefined;
  let state = before;
  for (const [alias, json] of Object.entries(leader.aliases)) {
    try {
      state = withCarriedAlias(state, index, alias, parseAlias(json, alias));
      aliases.push(alias);
    } catch (error) {
      aliasProblem ??= TrawlError.from(error).message;
    }
  }
  for (const alias of index.following.aliases)
    if (!aliases.includes(alias)) state = withAlias(state, name, alias, undefined);
  return withIndices(state, [
    { ...state.indices.get(name)!, following: { ...index.following, aliases, aliasProblem } },
  ]);
}

/** News from a node of the leader that is behind changes nothing. */
export function withLeaderMetadata(before: ClusterState, { uuid, leader }: LeaderNews): ClusterState {
  const old = findIndexByUuid(before, uuid);
  if (!isFollower(old) || old.following.leaderUuid !== leader.uuid) return before;
  const { digest, seenAt, rolledOverAt, mapping } = leader;
  if (digest === old.following.digest || isLater(old.following.seenAt, seenAt)) return before;
  let index: IndexMetadata = { ...old, settings: carriedSettings(leader.settings, old.settings) };
  if (old.following.replaces || old.dataStream !== undefined) index = withHidden(index, true);
  const changed = changedNames(old.settings, index.settings);
  const isRemapped = !isDeepStrictEqual(mapping, old.mapping);
  index = {
    ...index,
    settingsVersion: old.settingsVersion + Number(changed.length > 0),
    ...(isRemapped && { mapping, mappingVersion: old.mappingVersion + 1 }),
    rolledOverAt,
    following: { ...old.following, digest, seenAt },
  };
  checkIndexSettings(index.settings);
  buildAnalysis(index.settings);
  checkIndex(index);
  const needsRestart = changed.some((name) => indexSetting(name).scope === "static");
  const state = restartShards(withIndices(before, [index]), needsRestart ? [uuid] : []);
  return old.following.replaces ? state : carryAliases(state, old.name, leader);
}
