import { illegalArgument, indexNotFound, TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { matchesWildcard } from "../base/wildcard.js";
import { aliasLookup, writeMember } from "./alias-lookup.js";
import type { AliasMetadata, ClusterState, IndexMetadata } from "./cluster-state.js";
import { backingIndices, streamsOf, writeIndexOf, type DataStream } from "./data-streams.js";
import { resolveDateMathName } from "./date-math-name.js";
import { invalidIndexName } from "./names.js";

export interface IndicesOptions {
  /** Skips a named index that is missing, or closed where that is forbidden. */
  readonly ignoreUnavailable: boolean;
  readonly allowNoIndices: boolean;
  /** What wildcards match. */
  readonly expand: { readonly open: boolean; readonly closed: boolean; readonly hidden: boolean };
  readonly forbidClosed: boolean;
  /** For requests that must name the indices themselves. */
  readonly forbidAliases?: boolean;
  /** Whether a data stream may stand for its indices. By default, where an alias may. */
  readonly allowStreams?: boolean;
  /** For names such as `<logs-{now/d}>`. */
  readonly now: number;
}

export interface ResolvedIndex {
  readonly index: IndexMetadata;
  /** The aliases through which the expressions reached it. */
  readonly aliases: readonly string[];
  /** The union of those aliases' filters, unless some expression reached the whole index. */
  readonly filter: JsonObject | undefined;
  /** Likewise their search routing. */
  readonly routing: readonly string[] | undefined;
}

/** The one index that a document request addresses. */
export interface DocumentTarget {
  readonly index: IndexMetadata;
  /** Set if the name was an alias. */
  readonly alias?: AliasMetadata & { readonly name: string };
  /** Set if the name was a data stream, or an alias of one. */
  readonly stream?: Pick<DataStream, "allowCustomRouting">;
}

export function indexClosed(index: IndexMetadata): TrawlError {
  return new TrawlError(400, "index_closed_exception", "closed", { index_uuid: index.uuid, index: index.name });
}

export function isHidden(index: IndexMetadata): boolean {
  return index.settings["index.hidden"] === "true";
}

/** The indices meant by names, aliases, data streams, wildcards and `-exclusions`, sorted by name. No expression means all. */
export function resolveIndices(
  state: ClusterState,
  expressions: readonly string[] | undefined,
  options: IndicesOptions,
): ResolvedIndex[] {
  const only = expressions?.length === 1 && !state.guard ? state.indices.get(expressions[0]) : undefined;
  if (only?.state === "open") return [{ index: only, aliases: [], filter: undefined, routing: undefined }];
  const reached = new Map<IndexMetadata, { whole: boolean; aliases: string[] }>();
  const reach = (index: IndexMetadata, named: boolean, alias?: string): void => {
    if (!named && !expandsTo(index, options)) return;
    if (index.state === "close" && options.forbidClosed) {
      if (options.ignoreUnavailable) return;
      throw indexClosed(index);
    }
    const ways = reached.get(index) ?? { whole: false, aliases: [] };
    if (alias === undefined) ways.whole = true;
    else ways.aliases.push(alias);
    reached.set(index, ways);
  };
  // "Everything" is every index in its own right: a visible alias does not draw a hidden index into it.
  const everything = !expressions?.length || (expressions.length === 1 && ["*", "_all"].includes(expressions[0]));
  for (const [name, named] of resolveNames(
    state,
    expressions,
    // But an alias may be a caller's only way to an index.
    everything && !state.guard ? { ...options, forbidAliases: true, allowStreams: allowsStreams(options) } : options,
  )) {
    const index = state.indices.get(name);
    if (index) reach(index, named);
    else if (streamsOf(state).has(name)) for (const backing of backingIndices(state, name)) reach(backing, named);
    else for (const member of aliasLookup(state).get(name) ?? []) reach(member.index, named, name);
  }
  if (reached.size === 0 && !options.allowNoIndices) throw indexNotFound(expressions?.join(",") || "_all");
  return Array.from(reached, ([index, { whole, aliases }]) => {
    const views = whole ? [] : aliases.flatMap((name) => index.aliases.get(name) ?? []);
    return { index, aliases, filter: unionOfFilters(views), routing: unionOfRouting(views) };
  }).sort((a, b) => (a.index.name < b.index.name ? -1 : 1));
}

/** The names of indices, aliases and data streams that the expressions select, each with whether it was spelt out. */
export function resolveNames(
  state: ClusterState,
  expressions: readonly string[] | undefined,
  options: IndicesOptions,
): Map<string, boolean> {
  const names = new Map<string, boolean>();
  let wildcardSeen = false;
  for (const written of expressions?.length ? expressions : ["*"]) {
    const excludes: boolean = wildcardSeen && written.startsWith("-");
    const expression = written === "_all" ? "*" : resolveDateMathName(written.slice(Number(excludes)), options.now);
    if (expression.startsWith("_")) throw invalidIndexName(expression, "must not start with '_'.");
    if (excludes) {
      for (const name of names.keys()) if (matchesWildcard(expression, name)) names.delete(name);
    } else if (expression.includes("*")) {
      wildcardSeen = true;
      const matches = expandWildcard(state, expression, options).filter((name) => state.guard?.allows(name) ?? true);
      if (matches.length === 0 && !options.allowNoIndices) throw indexNotFound(written);
      for (const name of matches) if (!names.has(name)) names.set(name, false);
    } else if (isAvailable(state, expression, options)) {
      names.set(expression, true);
    }
  }
  return names;
}

function allowsStreams({ allowStreams, forbidAliases }: IndicesOptions): boolean {
  return allowStreams ?? !forbidAliases;
}

function isAvailable(state: ClusterState, name: string, options: IndicesOptions): boolean {
  if (options.ignoreUnavailable && state.guard?.allows(name) === false) return false;
  state.guard?.require(name);
  if (state.indices.has(name)) return true;
  const isAlias = aliasLookup(state).has(name);
  if (isAlias && !options.forbidAliases) return true;
  const isStream = streamsOf(state).has(name);
  if (isStream && allowsStreams(options)) return true;
  if (options.ignoreUnavailable) return false;
  if (!isAlias && !isStream) throw indexNotFound(name);
  const kind = isStream ? "a data stream" : "an alias";
  throw illegalArgument(
    `The provided expression [${name}] matches ${kind}, specify the corresponding concrete indices instead.`,
  );
}

function expandWildcard(state: ClusterState, pattern: string, options: IndicesOptions): string[] {
  const seesHidden = options.expand.hidden || pattern.startsWith(".");
  const names: string[] = [];
  for (const index of state.indices.values()) {
    if (!expandsTo(index, options) || (isHidden(index) && !seesHidden)) continue;
    if (matchesWildcard(pattern, index.name)) names.push(index.name);
  }
  for (const [name, { hidden }] of allowsStreams(options) ? streamsOf(state) : []) {
    if ((seesHidden || !hidden) && matchesWildcard(pattern, name)) names.push(name);
  }
  if (options.forbidAliases) return names;
  for (const [name, members] of aliasLookup(state)) {
    if (members[0].alias.isHidden && !seesHidden) continue;
    if (matchesWildcard(pattern, name) && members.some(({ index }) => expandsTo(index, options))) names.push(name);
  }
  return names;
}

function expandsTo(index: IndexMetadata, { expand }: IndicesOptions): boolean {
  return index.state === "open" ? expand.open : expand.closed;
}

function unionOfFilters(aliases: readonly AliasMetadata[]): JsonObject | undefined {
  const filters = aliases.map((alias) => alias.filter).filter((filter) => filter !== undefined);
  if (filters.length < aliases.length) return undefined;
  return filters.length > 1 ? { bool: { should: filters } } : filters.at(0);
}

function unionOfRouting(aliases: readonly AliasMetadata[]): string[] | undefined {
  if (aliases.length === 0 || aliases.some((alias) => !alias.searchRouting)) return undefined;
  return aliases.flatMap((alias) => alias.searchRouting?.split(",") ?? []);
}

/**
 * Where a write to `name` goes, or nothing if there is no such name yet. Pass a name that may hold date math
 * through `resolveDateMathName` first.
 */
export function resolveWriteIndex(state: ClusterState, name: string): DocumentTarget | undefined {
  state.guard?.require(name);
  const index = state.indices.get(name);
  if (index) return openTarget({ index });
  const members = aliasLookup(state).get(name);
  if (!members) return streamTarget(state, name);
  const member = writeMember(members);
  if (member) {
    const { index, alias } = member;
    const target = index.dataStream === undefined ? openTarget({ index }) : streamTarget(state, index.dataStream)!;
    return { ...target, alias: { ...alias, name } };
  }
  throw illegalArgument(
    `no write index is defined for alias [${name}]. The write index may be explicitly disabled using ` +
      "is_write_index=false or the alias points to multiple indices without one being designated as a write index",
  );
}

function streamTarget(state: ClusterState, name: string): DocumentTarget | undefined {
  const index = writeIndexOf(state, name);
  return index && openTarget({ index, stream: { allowCustomRouting: streamsOf(state).get(name)!.allowCustomRouting } });
}

/** Where a get from `name` goes. Date math is treated as for `resolveWriteIndex`. */
export function resolveSingleIndex(state: ClusterState, name: string): DocumentTarget {
  state.guard?.require(name);
  const index = state.indices.get(name);
  if (index) return openTarget({ index });
  const members = aliasLookup(state).get(name);
  if (streamsOf(state).has(name) || members?.[0].index.dataStream !== undefined) {
    throw illegalArgument(`[${name}] stands for a data stream; specify one of its backing indices instead`);
  }
  if (!members) throw indexNotFound(name);
  if (members.length > 1) {
    const names = members.map((member) => member.index.name).join(", ");
    throw illegalArgument(
      `alias [${name}] has more than one index associated with it [${names}], can't execute a single index op`,
    );
  }
  return openTarget({ index: members[0].index, alias: { ...members[0].alias, name } });
}

function openTarget(target: DocumentTarget): DocumentTarget {
  if (target.index.state === "close") throw indexClosed(target.index);
  return target;
}

/** A document's routing value: its alias's, which the request may only repeat, or else the request's. */
export function documentRouting({ alias }: DocumentTarget, requested: string | undefined): string | undefined {
  if (!alias?.indexRouting) return requested || undefined;
  if (!requested || requested === alias.indexRouting) return alias.indexRouting;
  throw illegalArgument(
    `Alias [${alias.name}] has index routing associated with it [${alias.indexRouting}], ` +
      `and was provided with routing value [${requested}], rejecting operation`,
  );
}
