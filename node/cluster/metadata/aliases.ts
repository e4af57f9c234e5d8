import { illegalArgument, TrawlError } from "../../base/errors.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { aliasLookup, type AliasMember } from "../alias-lookup.js";
import { checkBlocks } from "../blocks.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { backingIndices, holderOf, streamsOf } from "../data-streams.js";
import { indicesByUuid } from "../index-lookup.js";
import type { AliasChange } from "../master-actions.js";
import { checkAliasName, invalidAliasName } from "../names.js";
import { removeIndices } from "./index-lifecycle.js";

type Removal = Extract<AliasChange, { kind: "remove" }>;

/** All of the changes or none. Indices are removed first, so that an alias can take over the name of one. */
export function changeAliases(before: ClusterState, changes: readonly AliasChange[]): ClusterState {
  const doomed = changes.flatMap((change) => (change.kind === "remove_index" ? change.indexUuids : []));
  let state = removeIndices(before, { indexUuids: doomed });
  for (const change of changes) {
    if (change.kind === "remove_index") continue;
    const indices = withWholeStreams(state, indicesByUuid(state, change.indexUuids));
    for (const index of indices) checkBlocks(state, index, "metadata_write");
    if (change.kind === "remove") {
      state = withIndices(state, withoutAliases(indices, change));
    } else {
      const added = change.names.map((name) => [name, change.alias] as const);
      const changed = indices.map((index) => ({ ...index, aliases: new Map([...index.aliases, ...added]) }));
      state = withIndices(state, changed);
    }
  }
  const unmet = changes.flatMap((change) =>
    change.kind === "remove" && change.mustExist !== false ? change.patterns : [],
  );
  if (state === before && unmet.length > 0) throw aliasesMissing(unmet);
  checkAliases(
    state,
    changes.flatMap((change) => (change.kind === "add" ? change.names : [])),
  );
  return state;
}

/** A stream's indices have the same aliases, and it may have rolled over since the request was made. */
function withWholeStreams(state: ClusterState, indices: readonly IndexMetadata[]): IndexMetadata[] {
  return [...new Set(indices.map(holderOf))].flatMap((name) => state.indices.get(name) ?? backingIndices(state, name));
}

function withoutAliases(indices: readonly IndexMetadata[], { patterns, mustExist }: Removal): IndexMetadata[] {
  const matches = (pattern: string, name: string): boolean => pattern === "_all" || matchesWildcard(pattern, name);
  if (mustExist) {
    const names = indices.flatMap((index) => [...index.aliases.keys()]);
    const missing = patterns.filter((pattern) => !names.some((name) => matches(pattern, name)));
    if (missing.length > 0) throw aliasesMissing(missing);
  }
  return indices.map((index) => {
    const kept = [...index.aliases].filter(([name]) => !patterns.some((pattern) => matches(pattern, name)));
    return kept.length === index.aliases.size ? index : { ...index, aliases: new Map(kept) };
  });
}

function aliasesMissing(names: readonly string[]): TrawlError {
  const details = { "resource.type": "aliases", "resource.id": names.join(",") };
  return new TrawlError(404, "aliases_not_found_exception", `aliases [${names.join(", ")}] missing`, details);
}

/** Checks the rules that span indices, for aliases that `state` has just gained. */
export function checkAliases(state: ClusterState, names: Iterable<string>): void {
  for (const name of names) {
    checkAliasName(name);
    if (state.indices.has(name)) throw invalidAliasName(name, "an index exists with the same name as the alias");
    if (streamsOf(state).has(name))
      throw invalidAliasName(name, "a data stream exists with the same name as the alias");
    const all = aliasLookup(state).get(name) ?? [];
    const members = [...new Map(all.map((member) => [holderOf(member.index), member])).values()];
    checkStreamAlias(name, members);
    const writers = members.filter(({ alias }) => alias.isWriteIndex);
    if (writers.length > 1) throw illegalArgument(`alias [${name}] has more than one write index [${list(writers)}]`);
    const hidden = members.filter(({ alias }) => alias.isHidden);
    if (hidden.length > 0 && hidden.length < members.length) {
      throw illegalArgument(
        `alias [${name}] has is_hidden set to true only on indices [${list(hidden)}]; ` +
          "alias must have the same is_hidden setting on all indices",
      );
    }
  }
}

function checkStreamAlias(name: string, members: readonly AliasMember[]): void {
  const streams = members.filter(({ index }) => index.dataStream !== undefined);
  if (streams.length > 0 && streams.length < members.length) {
    throw illegalArgument(`alias [${name}] cannot point to both data streams and indices`);
  }
  if (streams.some(({ alias }) => alias.indexRouting ?? alias.searchRouting)) {
    throw illegalArgument(`alias [${name}] points to data streams, so it does not support routing`);
  }
}

function list(members: readonly AliasMember[]): string {
  return members.map(({ index }) => holderOf(index)).join(",");
}
