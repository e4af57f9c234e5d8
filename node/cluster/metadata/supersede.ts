/** An index that loses its name to another is kept under a new one while it may hold the only copy of something. */
import { withIndices, type ClusterState, type IndexMetadata, type ShardId } from "../cluster-state.js";
import { findIndexByUuid } from "../index-lookup.js";
import { applyUpdate } from "../settings/flat-settings.js";
import { discardIndices } from "./index-lifecycle.js";

/** Of characters, each of which may take four of a name's 255 bytes. */
const KEPT_NAME_LENGTH = 50;

/** The prefix keeps it from the patterns that match the index, and from the privileges on them. */
export function sideName(prefix: string, { name }: IndexMetadata, id: string): string {
  return `${prefix}-${[...name].slice(0, KEPT_NAME_LENGTH).join("")}-${id.toLowerCase().slice(0, 22)}`;
}

function putAside(old: IndexMetadata): IndexMetadata {
  const update = { "index.lifecycle.name": null, "index.hidden": "true", "index.blocks.write": "true" };
  return {
    ...old,
    name: sideName(".superseded", old, old.uuid),
    settings: applyUpdate(old.settings, update),
    settingsVersion: old.settingsVersion + 1,
    aliases: new Map(),
    dataStream: undefined,
    succeeds: undefined,
    following: undefined,
    followers: undefined,
    recoverySource: old.following ? undefined : old.recoverySource,
  };
}

/** For indices whose names others have just taken. One that has never had a started shard holds nothing, and goes. */
export function keepSuperseded(state: ClusterState, old: readonly IndexMetadata[]): ClusterState {
  const holdsData = ({ inSync }: IndexMetadata): boolean => inSync.some((copies) => copies.length > 0);
  const empty = old.filter((index) => !holdsData(index)).map(({ uuid }) => uuid);
  return withIndices(discardIndices(state, empty), old.filter(holdsData).map(putAside));
}

/**
 * A primary has started between the two states. Once a restore has so read every shard, the closed indices that it
 * replaces are deleted. They stay for good if a shard was forced instead, or if someone has put them to use.
 */
export function releaseSuperseded(before: ClusterState, state: ClusterState, shardId: ShardId): ClusterState {
  const index = state === before ? undefined : findIndexByUuid(state, shardId.indexUuid);
  if (!index?.supersedes) return state;
  const wasForced = before.routing.get(index.uuid)![shardId.shard][0].forced !== undefined;
  if (!wasForced && index.inSync.some((copies) => copies.length === 0)) return state;
  const isUntouched = (uuid: string): boolean => {
    const old = findIndexByUuid(state, uuid);
    return old?.state === "close" && old.dataStream === undefined;
  };
  const unneeded = wasForced ? [] : index.supersedes.filter(isUntouched);
  return discardIndices(withIndices(state, [{ ...index, supersedes: undefined }]), unneeded);
}
