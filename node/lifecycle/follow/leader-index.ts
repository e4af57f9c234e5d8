/** What a leader tells of its indices. */
import { createHash } from "node:crypto";
import { illegalArgument, indexNotFound } from "../../base/errors.js";
import { stringifyJson } from "../../base/json.js";
import { checkBlocks } from "../../cluster/blocks.js";
import { isMounted, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import { streamsOf } from "../../cluster/data-streams.js";
import { indexClosed, isHidden } from "../../cluster/index-resolver.js";
import { renderAliases } from "../../cluster/metadata/alias-json.js";
import { rowsOf } from "../../cluster/tables.js";
import { PROGRESS } from "../policies/tables.js";
import type { LeaderIndex } from "./protocol.js";

const digests = new WeakMap<IndexMetadata, string>();

export function digestOf(index: IndexMetadata): string {
  let digest = digests.get(index);
  if (digest === undefined) {
    const { uuid, mappingVersion, settings, aliases, rolledOverAt = 0 } = index;
    const parts = stringifyJson([uuid, mappingVersion, settings, renderAliases(aliases), rolledOverAt]);
    digests.set(index, (digest = createHash("sha256").update(parts).digest("base64url").slice(0, 22)));
  }
  return digest;
}

/** No alias stands for it: one that a lifecycle action has left behind leads to other shards. */
export function leaderIndex(state: ClusterState, name: string): IndexMetadata {
  const index = state.indices.get(name);
  if (!index && streamsOf(state).has(name))
    throw illegalArgument(
      `cannot follow [${name}], because it is a data stream; follow its indices, or use an auto-follow pattern`,
    );
  if (!index) throw indexNotFound(name);
  if (index.state === "close") throw indexClosed(index);
  if (isMounted(index)) throw illegalArgument(`cannot follow [${name}], because it is a searchable snapshot index`);
  checkBlocks(state, index, "read");
  return index;
}

export function describeLeader(state: ClusterState, index: IndexMetadata): LeaderIndex {
  const { name, uuid, routingShards, settings, mapping, rolledOverAt, dataStream = "" } = index;
  const stream = streamsOf(state).get(dataStream);
  return {
    name,
    uuid,
    clusterUuid: state.clusterUuid,
    routingShards,
    settings,
    mapping,
    aliases: renderAliases(index.aliases),
    rolledOverAt,
    stream: stream && { ...stream, name: dataStream },
    digest: digestOf(index),
    seenAt: [state.epoch, state.version],
  };
}

/** What a lifecycle action has made of another index is left out, or a follower would have those documents twice. */
export function isListed(state: ClusterState, index: IndexMetadata): boolean {
  const isSuccessor =
    index.succeeds !== undefined || (rowsOf(state, PROGRESS).get(index.uuid)?.origin ?? index.name) !== index.name;
  const isVisible = index.dataStream !== undefined || !isHidden(index);
  return index.state === "open" && isVisible && !isSuccessor && !isMounted(index);
}
