import { TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isObject, parseJson, stringifyKeepingReals, type JsonObject } from "../../base/json.js";
import { shapeOf } from "./search-shape.js";

/** A search as it can be sent again. Nothing of the log reaches the URL but the names of indices. */
export interface LoggedSearch {
  /** The same for the lines of one search, whichever shard and phase they are about. */
  readonly key: string;
  readonly index: string;
  /** What follows the indices in the URL. */
  readonly endpoint: string;
  readonly body: string;
  readonly shape: string;
}

const URL_FLAGS = ["typed_keys", "rest_total_hits_as_int", "include_named_queries_score"];
/** They belong to a scroll or a point in time, which is gone. */
const CONTEXT_KEYS = ["pit", "slice"];
/** One plain name: no list, wildcard, exclusion, other cluster or part of an API's path. */
const INDEX_NAME = /^(?![_+-]|\.\.?$)[^\\/*?"<>|\s,#:\p{Cs}]+$/u;

function jsonIn(line: JsonFields, key: string): JsonObject | undefined {
  const text = line.string(key)?.trim();
  if (!text) return undefined;
  const json = parseJson(text);
  if (!isObject(json)) throw line.fail(`[${key}] is not a JSON object`);
  return json;
}

function read(line: JsonFields): LoggedSearch | string {
  const api = line.string("api") ?? line.missing("api");
  if (api === "scroll_page" || api === "inner_hits" || api === "explain") return "part of another request";
  if (line.boolean("truncated")) return "too long to be logged whole";
  const index = line.string("index") ?? line.missing("index");
  if (!INDEX_NAME.test(index)) return "not the name of an index";
  const [source, parameters, filter] = ["source", "parameters", "alias_filter"].map((key) => jsonIn(line, key));
  const joined = { ...source, ...parameters };
  if (source?.sort && parameters?.sort) joined.sort = [source.sort, parameters.sort].flat();
  if (joined.pit && joined.search_after) return "part of another request";
  const query = URL_FLAGS.filter((flag) => joined[flag] === true).map((flag) => `${flag}=true`);
  if (line.string("search_type") === "dfs_query_then_fetch") query.push("search_type=dfs_query_then_fetch");
  for (const key of [...URL_FLAGS, ...CONTEXT_KEYS, "request_cache"]) delete joined[key];
  const shape = `${api === "count" ? "count " : ""}${shapeOf(joined)}`;
  if (filter) joined.query = { bool: { must: joined.query ?? { match_all: {} }, filter } };
  // A count's URL may say what its body may not, so it goes as the search that it stands for.
  const body = stringifyKeepingReals(api === "count" ? { ...joined, size: 0, track_total_hits: true } : joined);
  const endpoint = `_search${query.length > 0 ? "?" : ""}${query.join("&")}`;
  return { key: [line.string("task"), line.string("started"), body].join(" "), index, endpoint, body, shape };
}

/** The search of a line, or why it cannot be sent again. */
export function loggedSearch(fields: JsonObject | undefined): LoggedSearch | string {
  try {
    return read(new JsonFields(fields, "line"));
  } catch (error) {
    if (error instanceof TrawlError) return "cut short or damaged";
    throw error;
  }
}
