import type { AliasMetadata, ClusterState, IndexMetadata } from "./cluster-state.js";
import { holderOf } from "./data-streams.js";

export interface AliasMember {
  readonly index: IndexMetadata;
  readonly alias: AliasMetadata;
}

export type AliasLookup = ReadonlyMap<string, readonly AliasMember[]>;

const lookups = new WeakMap<ClusterState["indices"], AliasLookup>();

/** The indices behind each alias. Built once for each version of the indices. */
export function aliasLookup({ indices }: ClusterState): AliasLookup {
  const known = lookups.get(indices);
  if (known) return known;
  const lookup = new Map<string, AliasMember[]>();
  for (const index of indices.values()) {
    for (const [name, alias] of index.aliases) {
      const members = lookup.get(name);
      if (members) members.push({ index, alias });
      else lookup.set(name, [{ index, alias }]);
    }
  }
  lookups.set(indices, lookup);
  return lookup;
}

/** The member that takes writes. If it backs a stream, they go to that stream's write index. */
export function writeMember(members: readonly AliasMember[]): AliasMember | undefined {
  const first = holderOf(members[0].index);
  const isAlone = members.every(({ index }) => holderOf(index) === first);
  return members.find(({ alias }) => alias.isWriteIndex ?? isAlone);
}
