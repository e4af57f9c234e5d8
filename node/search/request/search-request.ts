import { illegalArgument, parsingError, TrawlError, validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, type Json, type JsonObject } from "../../base/json.js";
import { parseDuration } from "../../base/units.js";
import { mergeRuntimeFields } from "../../mapping/definition/runtime-fields.js";
import type { Scalar } from "../../mapping/field-type.js";
import { withStoredScripts } from "../../script/script.js";
import type { Aggregation } from "../aggregations/aggregation.js";
import { parseAggregations } from "../aggregations/parse-aggregations.js";
import { parseSort } from "../execution/parse-sort.js";
import { parseRescorers } from "../execution/rescore.js";
import { parseSlice, type Slice } from "../execution/slice.js";
import { parseFetchOptions, type FetchOptions } from "../fetch/fetch-options.js";
import { findInnerHits, type InnerHits } from "../fetch/inner-hits-options.js";
import { parseQuery } from "../query/parse-query.js";
import type { Query } from "../query/query.js";
import type { SortKey, SortValue } from "../sort.js";
import { parseCollapse, type Collapse } from "./collapse.js";
import { parseSuggestions, type Suggestion } from "../suggest/suggestions.js";
import { parseBody, type SearchQueries, type SearchSource } from "./search-source.js";

export interface SearchRequest extends SearchQueries {
  readonly scrolling: boolean;
  readonly from: number;
  readonly size: number;
  /** Empty for best score first. */
  readonly sort: readonly SortKey[];
  readonly searchAfter: readonly (Scalar | null)[] | undefined;
  /** Matches are counted exactly up to this many. Nothing means that the response has no total. */
  readonly trackTotalHits: number | undefined;
  readonly totalAsInteger: boolean;
  readonly trackScores: boolean;
  readonly minScore: number | undefined;
  readonly terminateAfter: number | undefined;
  readonly timeoutMillis: number;
  readonly fetch: FetchOptions;
  readonly aggregations: readonly Aggregation[];
  readonly runtimeMappings: JsonObject | undefined;
  readonly typedKeys: boolean;
  readonly suggestions: readonly Suggestion[];
  readonly innerHits: readonly InnerHits[];
  /** Whether `matched_queries` gives scores. */
  readonly namedScores: boolean;
  readonly collapse: Collapse | undefined;
  /** The one group of a collapsed search that this search is limited to. */
  readonly group?: { readonly field: string; readonly value: SortValue };
  readonly slice: Slice | undefined;
  readonly profile: boolean;
}

const MATCH_ALL: Query = { kind: "match_all" };
const MATCH_NONE: Query = { kind: "match_none" };
const DEFAULT_SIZE = 10;
const DEFAULT_TRACK_TOTAL_HITS = 10_000;
const URL_ONLY_KEYS = ["typed_keys", "rest_total_hits_as_int", "request_cache"];

export function parseSearchRequest(source: SearchSource): SearchRequest {
  return withStoredScripts(source.scripts, () => {
    const request = parseRequest(source);
    return source.group ? groupRequest(request, source.group) : request;
  });
}

/** The search for a collapsed hit's inner hits. Like the rest of fetching, it goes on past the timeout. */
function groupRequest(outer: SearchRequest, { innerHits, value }: NonNullable<SearchSource["group"]>): SearchRequest {
  const { from, size, sort, trackScores, fetch, collapse } = outer.collapse!.innerHits[innerHits];
  return {
    ...outer,
    ...{ from, size, sort, trackScores, fetch: withCollapseField(fetch, collapse), collapse },
    group: { field: outer.collapse!.field, value },
    searchAfter: undefined,
    trackTotalHits: Infinity,
    terminateAfter: undefined,
    timeoutMillis: Infinity,
    aggregations: [],
    suggestions: [],
    profile: false,
  };
}

function withCollapseField(fetch: FetchOptions, collapse: Collapse | undefined): FetchOptions {
  if (!collapse || fetch.docValueFields.some(({ field }) => field === collapse.field)) return fetch;
  return { ...fetch, docValueFields: [...fetch.docValueFields, { field: collapse.field }] };
}

function parseRequest(source: SearchSource): SearchRequest {
  const fields = new JsonFields(joinParts(source), source.api === "count" ? "count" : "search");
  const scrolling = source.api === "scroll";
  const inPointInTime = fields.any("pit") !== undefined;
  const [queryJson, filterJson] = [fields.any("query"), fields.any("post_filter")];
  const aggregations = fields.any("aggs") ?? fields.any("aggregations");
  const suggest = fields.any("suggest");
  // A request for suggestions alone has no hits.
  const implied = suggest !== undefined && aggregations === undefined ? MATCH_NONE : MATCH_ALL;
  const query = source.resolved?.query ?? (queryJson === undefined ? implied : parseQuery(queryJson));
  const postFilter = filterJson === undefined ? undefined : (source.resolved?.postFilter ?? parseQuery(filterJson));
  const timeout = parseDuration(fields.string("timeout") ?? "-1", "timeout");
  const totalAsInteger = fields.boolean("rest_total_hits_as_int") ?? false;
  const searchAfter = fields.list("search_after")?.map(parseAfterValue);
  const slice = fields.object("slice");
  const collapsing = fields.object("collapse");
  const collapse = collapsing && parseCollapse(collapsing);
  const rescore = fields.list("rescore");
  const fetch = parseFetchOptions(fields);
  const request: SearchRequest = {
    scrolling,
    query,
    postFilter,
    innerHits: findInnerHits(postFilter ? [query, postFilter] : [query]),
    namedScores: fields.boolean("include_named_queries_score") ?? false,
    rescorers: source.resolved?.rescorers ?? parseRescorers(rescore),
    collapse,
    slice: slice && parseSlice(slice, inPointInTime),
    profile: fields.boolean("profile") ?? false,
    from: amount(fields, "from") ?? 0,
    size: amount(fields, "size") ?? DEFAULT_SIZE,
    sort: parseOrder(fields.any("sort"), inPointInTime && !collapse, searchAfter?.length),
    searchAfter,
    trackTotalHits: parseTrackTotalHits(fields, scrolling, totalAsInteger),
    totalAsInteger,
    trackScores: fields.boolean("track_scores") ?? false,
    minScore: fields.number("min_score"),
    terminateAfter: amount(fields, "terminate_after") || undefined,
    timeoutMillis: timeout < 0 ? Infinity : timeout,
    fetch: withCollapseField(source.resolved ? { ...fetch, highlight: source.resolved.highlight } : fetch, collapse),
    aggregations: aggregations === undefined ? [] : (source.resolved?.aggregations ?? parseAggregations(aggregations)),
    runtimeMappings: fields.object("runtime_mappings"),
    typedKeys: fields.boolean("typed_keys") ?? false,
    suggestions: suggest === undefined ? [] : parseSuggestions(suggest),
  };
  // The coordinator has read these.
  fields.any("indices_boost");
  fields.strings("stats");
  const cached = fields.boolean("request_cache") ?? false;
  fields.finish();
  if (request.runtimeMappings) mergeRuntimeFields(undefined, request.runtimeMappings);
  if (scrolling) checkScroll(request, cached);
  if (slice && !scrolling && !inPointInTime) {
    throw validationError("[slice] can only be used with [scroll] or [point-in-time] requests");
  }
  checkSearchAfter(request);
  checkRanking(request);
  return request;
}

function joinParts(source: SearchSource): JsonObject {
  const body = parseBody(source);
  const { api, overrides } = source;
  if (api === "count" || api === "explain") {
    const other = Object.keys(body).find((key) => key !== "query");
    if (other !== undefined) throw parsingError(`request does not support [${other}]`);
    if (api === "count") return { ...body, ...overrides, size: 0, track_total_hits: true };
    if (!body.query && !overrides?.query) throw validationError("query is missing");
    return { ...body, ...overrides, size: 1 };
  }
  const misplaced = URL_ONLY_KEYS.find((key) => Object.hasOwn(body, key));
  if (misplaced) throw parsingError(`[search] unknown field [${misplaced}]`);
  if (!overrides) return body;
  const sort = body.sort && overrides.sort ? [body.sort, overrides.sort].flat() : (overrides.sort ?? body.sort);
  return { ...body, ...overrides, sort };
}

function amount(fields: JsonFields, key: string): number | undefined {
  const value = fields.integer(key);
  if (value !== undefined && value >= 2 ** 31) {
    throw new TrawlError(400, "input_coercion_exception", `Numeric value (${value}) out of range of int for [${key}]`);
  }
  if (value !== undefined && value < 0)
    throw illegalArgument(`[${key}] parameter cannot be negative, found [${value}]`);
  return value;
}

function parseAfterValue(value: Json): Scalar | null {
  if (value === null || typeof value !== "object") return value;
  throw parsingError(`[search_after] takes plain values, but got ${isArray(value) ? "an array" : "an object"}`);
}

/** A point in time breaks ties by `_shard_doc`, unless `search_after` shows that the client does without. */
function parseOrder(json: Json | undefined, inPointInTime: boolean, afterLength: number | undefined): SortKey[] {
  const sort = json === undefined ? [] : parseSort(json);
  if (!inPointInTime) {
    if (sort.some(({ field }) => field === "_shard_doc")) {
      throw validationError("[_shard_doc] sort field cannot be used without [point in time]");
    }
    return sort;
  }
  if (json === undefined || (isArray(json) && json.length === 0)) return sort;
  const keys = sort.length > 0 ? sort : [{ field: "_score", descending: true }];
  const wantsTieBreak = keys.at(-1)!.field !== "_shard_doc" && afterLength !== keys.length;
  return wantsTieBreak ? [...keys, { field: "_shard_doc", descending: false }] : keys;
}

function parseTrackTotalHits(fields: JsonFields, scrolling: boolean, asInteger: boolean): number | undefined {
  const value = fields.any("track_total_hits");
  if (value === undefined) return scrolling || asInteger ? Infinity : DEFAULT_TRACK_TOTAL_HITS;
  if (value === true || value === "true") return Infinity;
  const limit = value === false || value === "false" ? -1 : fields.integer("track_total_hits")!;
  if (limit < -1) throw illegalArgument(`[track_total_hits] parameter must be positive or equals to -1, got ${limit}`);
  if (scrolling) throw validationError("disabling [track_total_hits] is not allowed in a scroll context");
  if (asInteger && limit !== -1) {
    throw illegalArgument(
      `[rest_total_hits_as_int] cannot be used if the tracking of total hits is not accurate, got ${limit}`,
    );
  }
  return limit === -1 ? undefined : limit;
}

function checkScroll({ from, size, searchAfter, rescorers, collapse }: SearchRequest, cached: boolean): void {
  const problems: string[] = [];
  if (from > 0) problems.push("using [from] is not allowed in a scroll context");
  if (size === 0) problems.push("[size] cannot be [0] in a scroll context");
  if (searchAfter) problems.push("[search_after] cannot be used in a scroll context");
  if (rescorers.length > 0) problems.push("using [rescore] is not allowed in a scroll context");
  if (collapse) problems.push("cannot use `collapse` in a scroll context");
  if (cached) problems.push("[request_cache] cannot be used in a scroll context");
  if (problems.length > 0) throw validationError(...problems);
}

function checkSearchAfter({ from, sort, searchAfter }: SearchRequest): void {
  if (!searchAfter) return;
  if (from > 0) throw validationError("[from] parameter must be set to 0 when [search_after] is used");
  if (sort.length === 0) throw illegalArgument("Sort must contain at least one field.");
  if (searchAfter.length !== sort.length) {
    throw illegalArgument(`search_after has ${searchAfter.length} value(s) but sort has ${sort.length}.`);
  }
}

function checkRanking({ sort, searchAfter, collapse, rescorers }: SearchRequest): void {
  if (rescorers.length > 0 && collapse) throw validationError("cannot use `collapse` in conjunction with `rescore`");
  if (rescorers.length > 0 && sort.length > 0)
    throw illegalArgument("Cannot use [sort] option in conjunction with [rescore].");
  if (collapse && searchAfter && (sort.length > 1 || sort[0].field !== collapse.field)) {
    throw illegalArgument(
      "collapse field and sort field must be the same when use `collapse` in conjunction with `search_after`",
    );
  }
}
