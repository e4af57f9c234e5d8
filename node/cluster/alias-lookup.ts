import type { AliasMetadata, ClusterState, IndexMetadata } from "./cluster-state.js";
import { holderOf } from "./data-streams.js";
import { edited, summarize } from "./layered-map.js";

export interface AliasMember {
  readonly index: IndexMetadata;
  readonly alias: AliasMetadata;
}

export type AliasLookup = ReadonlyMap<string, readonly AliasMember[]>;

const lookupOf = summarize<IndexMetadata, AliasLookup>(new Map(), (lookup, changes) => {
  const touched = new Map<string, Map<string, AliasMember>>();
  const membersOf = (name: string): Map<string, AliasMember> => {
    if (!touched.has(name)) touched.set(name, new Map(lookup.get(name)?.map((each) => [each.index.name, each])));
    return touched.get(name)!;
  };
  for (const { key, before, after } of changes) {
    for (const name of before?.aliases.keys() ?? []) if (!after?.aliases.has(name)) membersOf(name).delete(key);
    after?.aliases.forEach((alias, name) => membersOf(name).set(key, { index: after, alias }));
  }
  return edited(
    lookup,
    Array.from(touched, ([name, members]) => [name, members.size > 0 ? [...members.values()] : undefined]),
  );
});

/** The indices behind each alias. */
export function aliasLookup({ indices }: ClusterState): AliasLookup {
  return lookupOf(indices);
}

/** The member that takes writes. If it backs a stream, they go to that stream's write index. */
export function writeMember(members: readonly AliasMember[]): AliasMember | undefined {
  const first = holderOf(members[0].index);
  const isAlone = members.every(({ index }) => holderOf(index) === first);
  return members.find(({ alias }) => alias.isWriteIndex ?? isAlone);
}
