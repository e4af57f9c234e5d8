/** What the URL, or a header line of `_msearch`, says about a search. */
import { illegalArgument } from "../../../base/errors.js";
import type { Json, JsonObject } from "../../../base/json.js";
import type { Search } from "../../../coordinator/search/search.js";
import type { ShardSelection } from "../../../coordinator/search/targets.js";
import { positiveParameter } from "../../checked-parameters.js";
import { INDICES_PARAMS, indicesOptions } from "../../indices-options.js";
import type { Parameters } from "../../route.js";
import { SOURCE_PARAMETERS, sourceParameters } from "../../source-parameters.js";

export const SELECTION_PARAMS = [...INDICES_PARAMS, "routing", "preference"];
export const QUERY_STRING_PARAMS = ["q", "df", "default_operator", "analyzer", "analyze_wildcard", "lenient"];

/** There is no request cache and no search of remote clusters, so these change nothing. */
export const INERT_PARAMS = ["request_cache", "ccs_minimize_roundtrips"];

export const EXECUTION_PARAMS = [
  "search_type",
  "allow_partial_search_results",
  "batched_reduce_size",
  "max_concurrent_shard_requests",
  "pre_filter_shard_size",
];

/** The parameters that stand for the body's key of the same name, and how each is read. */
const BODY_PARAMS: readonly (readonly [name: string, form: "integer" | "boolean" | "string" | "list"])[] = [
  ["from", "integer"],
  ["size", "integer"],
  ["terminate_after", "integer"],
  ["timeout", "string"],
  ["min_score", "string"],
  ["stats", "list"],
  ["stored_fields", "list"],
  ["docvalue_fields", "list"],
  ["track_scores", "boolean"],
  ["version", "boolean"],
  ["seq_no_primary_term", "boolean"],
  ["explain", "boolean"],
  ["include_named_queries_score", "boolean"],
  ["profile", "boolean"],
  ["typed_keys", "boolean"],
  ["rest_total_hits_as_int", "boolean"],
];

export const OVERRIDE_PARAMS = [
  ...BODY_PARAMS.map(([name]) => name),
  ...QUERY_STRING_PARAMS,
  ...SOURCE_PARAMETERS,
  "sort",
  "track_total_hits",
  ...["field", "text", "mode", "size"].map((name) => `suggest_${name}`),
];

export function shardSelection(params: Parameters, now: number): ShardSelection {
  return {
    indices: params.list("index"),
    indicesOptions: indicesOptions(params, now),
    routing: params.list("routing"),
    preference: params.string("preference"),
  };
}

export function executionOptions(
  params: Parameters,
): Pick<Search, "globalStatistics" | "allowPartial" | "reduceBatchSize" | "concurrency" | "preFilterThreshold"> {
  const type = params.string("search_type") ?? "query_then_fetch";
  if (type !== "query_then_fetch" && type !== "dfs_query_then_fetch") {
    throw illegalArgument(`Unsupported search type [${type}]`);
  }
  const reduceBatchSize = params.integer("batched_reduce_size");
  if (reduceBatchSize !== undefined && reduceBatchSize < 2) throw illegalArgument("batchedReduceSize must be >= 2");
  const preFilterThreshold = params.integer("pre_filter_shard_size");
  if (preFilterThreshold !== undefined && preFilterThreshold < 1)
    throw illegalArgument("preFilterShardSize must be >= 1");
  return {
    preFilterThreshold,
    globalStatistics: type === "dfs_query_then_fetch",
    allowPartial: params.boolean("allow_partial_search_results"),
    reduceBatchSize,
    concurrency: positiveParameter(params, "max_concurrent_shard_requests"),
  };
}

/** Written out, because spreading these costs a small search more than all its parameters do. */
export function searchByUrl(
  params: Parameters,
  now: number,
  { source, scrollMillis, task }: Pick<Search, "source" | "scrollMillis" | "task">,
): Search {
  const { indices, indicesOptions, routing, preference } = shardSelection(params, now);
  const { globalStatistics, allowPartial, reduceBatchSize, concurrency, preFilterThreshold } = executionOptions(params);
  return {
    source,
    scrollMillis,
    task,
    indices,
    indicesOptions,
    routing,
    preference,
    globalStatistics,
    allowPartial,
    reduceBatchSize,
    concurrency,
    preFilterThreshold,
  };
}

/** The parameters that stand for parts of the body, in the body's terms; nothing if there are none. */
export function bodyOverrides(params: Parameters): JsonObject | undefined {
  let overrides: Record<string, Json> | undefined;
  const set = (key: string, value: Json | undefined): void => {
    if (value !== undefined) (overrides ??= {})[key] = value;
  };
  for (const [name, form] of BODY_PARAMS) if (params.string(name) !== undefined) set(name, params[form](name));
  const trackTotalHits = params.string("track_total_hits");
  set("track_total_hits", trackTotalHits === "" || trackTotalHits);
  set("request_cache", params.boolean("request_cache") || undefined);
  set("query", queryString(params));
  set("suggest", termSuggestion(params));
  set("sort", params.list("sort")?.map(sortKey));
  const source = sourceParameters(params);
  if (source) set("_source", source.enabled && { includes: source.includes, excludes: source.excludes });
  return overrides;
}

function queryString(params: Parameters): Json | undefined {
  const query = params.string("q");
  if (query === undefined) {
    const stray = QUERY_STRING_PARAMS.find((name) => params.string(name) !== undefined);
    if (stray) throw illegalArgument(`parameter [${stray}] needs the parameter [q]`);
    return undefined;
  }
  const options = Object.entries({
    query,
    default_field: params.string("df"),
    default_operator: params.string("default_operator"),
    analyzer: params.string("analyzer"),
    analyze_wildcard: params.boolean("analyze_wildcard"),
    lenient: params.boolean("lenient"),
  });
  return { query_string: Object.fromEntries(options.filter(([, value]) => value !== undefined)) };
}

function termSuggestion(params: Parameters): Json | undefined {
  const field = params.string("suggest_field");
  if (field === undefined) return undefined;
  const term = { field, suggest_mode: params.string("suggest_mode"), size: params.integer("suggest_size") };
  return { [field]: { text: params.string("suggest_text") ?? params.string("q"), term } };
}

/** `field` or `field:direction`. */
function sortKey(text: string): Json {
  const colon = text.lastIndexOf(":");
  return colon < 0 ? text : { [text.slice(0, colon)]: text.slice(colon + 1) };
}
