/** An alias passes the privileges on its name to its indices, so whoever makes one must manage both. */
import { matchesWildcard } from "../base/wildcard.js";
import type { ClusterState, IndexDefinition } from "../cluster/cluster-state.js";
import { holderOf } from "../cluster/data-streams.js";
import { indicesByUuid } from "../cluster/index-lookup.js";
import type { AliasChange, PutTemplate } from "../cluster/master-actions.js";
import type { Caller } from "./caller.js";

/** Both may be patterns. */
export function requireLinks(caller: Caller, aliases: readonly string[], indices: readonly string[]): void {
  if (aliases.length === 0) return;
  for (const name of [...aliases, ...indices]) caller.requireIndex("manage", name);
  // Otherwise the caller could open for itself an index that it may only manage.
  for (const privilege of ["read", "create_doc", "delete"] as const) {
    if (!aliases.some((alias) => caller.allowsIndex(privilege, alias))) continue;
    for (const name of indices) caller.requireIndex(privilege, name);
  }
}

function aliasNames(definitions: readonly (IndexDefinition | undefined)[], indexName: string): string[] {
  return definitions
    .flatMap((each) => Object.keys(each?.aliases ?? {}))
    .map((name) => name.split("{index}").join(indexName));
}

export function requireNewIndex(caller: Caller, name: string, definition: IndexDefinition): void {
  caller.requireIndex("create_index", name);
  requireLinks(caller, aliasNames([definition], name), [name]);
}

/** For a new index that is filled from `source`. The caller must not come to read in it what it may not read there. */
export function requireCopy(caller: Caller, source: string, name: string, aliases?: IndexDefinition["aliases"]): void {
  caller.requireIndex("manage", source);
  requireNewIndex(caller, name, { aliases });
  const mayReadCopy = [name, ...aliasNames([{ aliases }], name)].some((each) => caller.allowsIndex("read", each));
  if (mayReadCopy) caller.requireIndex("read", source);
}

/** A component template may come to be part of any index. */
export function requireTemplateAliases(caller: Caller, state: ClusterState, put: PutTemplate): void {
  const components = put.kind === "indexTemplates" ? put.template.composedOf : [];
  const definitions = [
    put.template.definition,
    ...components.map((name) => state.componentTemplates.get(name)?.definition),
  ];
  for (const pattern of put.kind === "componentTemplates" ? ["*"] : put.template.patterns) {
    requireLinks(caller, aliasNames(definitions, pattern), [pattern]);
  }
}

/** The change, with the wildcards of a removal narrowed to the aliases that the caller manages. */
export function permittedAliasChange(caller: Caller, state: ClusterState, change: AliasChange): AliasChange {
  if (change.kind === "remove_index" || !caller.isRestricted) return change;
  const indices = indicesByUuid(state, change.indexUuids);
  if (change.kind === "add") {
    requireLinks(caller, change.names, indices.map(holderOf));
    return change;
  }
  const managed = indices
    .flatMap(({ aliases }) => [...aliases.keys()])
    .filter((name) => caller.allowsIndex("manage", name));
  const patterns = change.patterns.flatMap((written) => {
    const pattern = written === "_all" ? "*" : written;
    const matches = pattern.includes("*") ? managed.filter((name) => matchesWildcard(pattern, name)) : [];
    if (matches.length > 0) return matches;
    caller.requireIndex("manage", pattern);
    return [written];
  });
  return { ...change, patterns: [...new Set(patterns)] };
}
