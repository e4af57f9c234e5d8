import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, parseJson, type Json, type JsonObject } from "../../base/json.js";
import { parseDuration } from "../../base/units.js";
import type { Aggregation } from "../aggregations/aggregation.js";
import type { StoredScripts } from "../../script/script.js";
import type { Rescorer } from "../execution/rescore.js";
import type { HighlightOptions } from "../highlight/highlight-options.js";
import type { Query } from "../query/query.js";
import type { SortValue } from "../sort.js";

/**
 * A search as it travels between threads and nodes: as text, which crosses a thread several times faster than the
 * tree it parses to. Each worker that needs it parses it.
 */
export interface SearchSource {
  /** Which API it came through, which decides what its body may hold. */
  readonly api: "search" | "scroll" | "count" | "explain";
  readonly body: string;
  /** What the URL says, under the body's keys and a few of its own. It wins over the body. */
  readonly overrides: JsonObject | undefined;
  /** In place of the body's queries, if those look values up in other documents. */
  readonly resolved?: ResolvedQueries;
  /** The stored scripts that the body names. */
  readonly scripts?: StoredScripts;
  /** The groups of statistics that it counts towards. */
  readonly statsGroups?: readonly string[];
  /** Whether it asks for suggestions alone, which statistics count apart. */
  readonly onlySuggests?: boolean;
  /** The document that `_explain` is asked about. */
  readonly explainedId?: string;
  /** Makes this the search for one of a collapse's `inner_hits`, by its place in the list, within one group. */
  readonly group?: { readonly innerHits: number; readonly value: SortValue };
}

export interface SearchQueries {
  readonly query: Query;
  readonly postFilter: Query | undefined;
  readonly aggregations: readonly Aggregation[];
  readonly rescorers: readonly Rescorer[];
}

export interface ResolvedQueries extends SearchQueries {
  readonly highlight: readonly HighlightOptions[];
}

/** What a coordinator must know of a body before it asks any shard. */
export interface SearchOutline {
  readonly pointInTime: { readonly id: string; readonly keepAliveMillis: number | undefined } | undefined;
  readonly indexBoosts: readonly (readonly [expression: string, boost: number])[];
  readonly hasQuery: boolean;
  /** Whether it collapses with `inner_hits`, which take further searches of the same snapshots. */
  readonly expandsGroups: boolean;
  /** Whether the first key of the sort is a field. */
  readonly sortsByField: boolean;
  readonly statsGroups: readonly string[] | undefined;
  readonly onlySuggests: boolean;
}

/** In one search, and of one shard copy. */
export const MAX_STATS_GROUPS = 100;
const MAX_GROUP_NAME_LENGTH = 255;

export function parseBody({ body }: SearchSource): JsonObject {
  const json = body.trim() === "" ? {} : parseJson(body);
  if (!isObject(json)) throw parsingError("the request's body must be a JSON object");
  return json;
}

export function outlineSearch(source: SearchSource): SearchOutline {
  const body = parseBody(source);
  return {
    pointInTime: body.pit === undefined || body.pit === null ? undefined : parsePointInTime(body.pit),
    indexBoosts: new JsonFields(body, "search").list("indices_boost")?.flatMap(parseBoosts) ?? [],
    hasQuery: (source.overrides?.query ?? body.query) !== undefined,
    expandsGroups: isObject(body.collapse) && body.collapse.inner_hits !== undefined,
    sortsByField: startsWithField(body.sort ?? source.overrides?.sort),
    statsGroups: parseStatsGroups(source.overrides?.stats ?? body.stats),
    onlySuggests:
      (source.overrides?.suggest ?? body.suggest) !== undefined &&
      (source.overrides?.query ?? body.query ?? body.aggs ?? body.aggregations) === undefined,
  };
}

function parseStatsGroups(stats: Json | undefined): string[] | undefined {
  const groups = stats === undefined ? undefined : new JsonFields({ stats }, "search").strings("stats");
  if (groups && (groups.length > MAX_STATS_GROUPS || groups.some(({ length }) => length > MAX_GROUP_NAME_LENGTH))) {
    throw illegalArgument(
      `[stats] takes at most [${MAX_STATS_GROUPS}] names of at most [${MAX_GROUP_NAME_LENGTH}] characters`,
    );
  }
  return groups && [...new Set(groups)];
}

function startsWithField(sort: Json | undefined): boolean {
  const first = isArray(sort) ? sort.at(0) : sort;
  const name = isObject(first) ? Object.keys(first).at(0) : first;
  return typeof name === "string" && !name.startsWith("_");
}

function parsePointInTime(json: Json): SearchOutline["pointInTime"] {
  const pit = new JsonFields(json, "pit");
  const id = pit.string("id") ?? pit.missing("id");
  const keepAlive = pit.string("keep_alive");
  pit.finish();
  return { id, keepAliveMillis: keepAlive === undefined ? undefined : parseDuration(keepAlive, "keep_alive") };
}

function parseBoosts(json: Json): SearchOutline["indexBoosts"] {
  const boosts = new JsonFields(json, "indices_boost");
  return Object.keys(boosts.source).map((expression) => {
    const boost = boosts.number(expression) ?? boosts.missing(expression);
    if (boost < 0) throw illegalArgument(`[indices_boost] of [${expression}] cannot be negative`);
    return [expression, boost];
  });
}
