/** Reads the requests of `_reindex`, `_update_by_query` and `_delete_by_query`. */
import { contentError, illegalArgument, parsingError, TrawlError, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isArray, isObject, type Json, type JsonObject } from "../../../base/json.js";
import { storedScripts } from "../../../cluster/stored-scripts.js";
import type { Destination, Job } from "../../../coordinator/by-query/job.js";
import { parseRemote } from "../../../coordinator/by-query/remote.js";
import { parseVersionType } from "../../../coordinator/documents/write-action.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { parseSourceFilter } from "../../../mapping/source/source-filter.js";
import { parseScript, type Script } from "../../../script/script.js";
import { requiredList } from "../../checked-parameters.js";
import type { Parameters, RestRequest } from "../../route.js";
import { requiredBody, writeOptions } from "../../write-parameters.js";
import { bodyOverrides, executionOptions, shardSelection } from "../search/search-parameters.js";

type Common = Pick<Job, "scrollMillis" | "maxDocs" | "requestsPerSecond" | "slices" | "abortsOnConflict" | "write">;

const DEFAULT_BATCH_SIZE = 1000;
const DEFAULT_SCROLL_MILLIS = 300_000;
const MAX_SLICES = 1024;
/** What a search's body may say about which documents a job takes. */
const SEARCH_KEYS = [
  ...["query", "post_filter", "min_score", "runtime_mappings", "slice", "sort", "terminate_after", "timeout"],
  ...["stats", "_source", "version", "seq_no_primary_term"],
];

export function requestsPerSecond(params: Parameters): number | undefined {
  const text = params.string("requests_per_second");
  if (text === undefined) return undefined;
  const rate = Number(text);
  if (rate === -1) return Infinity;
  if (rate > 0) return rate;
  throw illegalArgument("[requests_per_second] must be a float greater than 0. Use -1 to disable throttling.");
}

function slicesOf(params: Parameters): Job["slices"] {
  const text = params.string("slices") ?? "1";
  if (text === "auto") return text;
  if (!/^[1-9]\d*$/.test(text)) {
    throw illegalArgument(`[slices] must be a positive integer or the string "auto", but was [${text}]`);
  }
  if (Number(text) > MAX_SLICES) throw illegalArgument(`[slices] must be at most [${MAX_SLICES}], but was [${text}]`);
  return Number(text);
}

/** `size` is the older name of `max_docs`. */
function maxDocsOf(request: RestRequest, body: JsonFields): number {
  const { params } = request;
  const sizes = [body.integer("size"), params.integer("size")];
  if (sizes.some((size) => size !== undefined))
    request.warn("Deprecated field [size] used, expected [max_docs] instead");
  const given = [...sizes, body.integer("max_docs"), params.integer("max_docs")].filter((limit) => limit !== undefined);
  const negative = given.find((limit) => limit < 0);
  if (negative !== undefined) throw illegalArgument(`[max_docs] parameter cannot be negative, found [${negative}]`);
  const other = given.find((limit) => limit !== given[0]);
  if (other !== undefined) throw illegalArgument(`[max_docs] set to two different values [${given[0]}] and [${other}]`);
  if (given[0] === 0)
    throw validationError("maxDocs should be greater than 0 if the request is limited to some number of documents");
  return given.at(0) ?? Infinity;
}

function commonParts(request: RestRequest, body: JsonFields): Common {
  const { params } = request;
  const inBody = body.string("conflicts");
  const conflicts = params.string("conflicts") ?? inBody ?? "abort";
  if (conflicts !== "abort" && conflicts !== "proceed") {
    throw illegalArgument(`conflicts may only be "proceed" or "abort" but was [${conflicts}]`);
  }
  const [maxDocs, slices] = [maxDocsOf(request, body), slicesOf(params)];
  if (slices !== "auto" && maxDocs < slices) throw validationError("[max_docs] should be >= [slices]");
  return {
    maxDocs,
    slices,
    abortsOnConflict: conflicts === "abort",
    requestsPerSecond: requestsPerSecond(params) ?? Infinity,
    scrollMillis: params.duration("scroll") ?? DEFAULT_SCROLL_MILLIS,
    write: { ...writeOptions(request), refresh: params.boolean("refresh") ? "true" : "false" },
  };
}

function tokenOf(value: Json): string {
  if (isObject(value)) return "START_OBJECT";
  if (isArray(value)) return "START_ARRAY";
  return typeof value === "string" ? "VALUE_STRING" : typeof value === "boolean" ? "VALUE_BOOLEAN" : "VALUE_NUMBER";
}

/** The part of an object that describes the search, which is all but `ownKeys`. */
function searchPart(json: JsonObject, ownKeys: readonly string[], { slices }: Common): JsonObject {
  const entries = Object.entries(json).filter(([key, value]) => !ownKeys.includes(key) && (value ?? null) !== null);
  for (const [key, value] of entries) {
    if (key === "from" || key === "stored_fields") throw validationError(`${key} is not supported in this context`);
    if (!SEARCH_KEYS.includes(key)) throw parsingError(`Unknown key for a ${tokenOf(value!)} in [${key}].`);
    if (key === "slice" && slices !== 1) {
      throw validationError("can't specify both manual and automatic slicing at the same time");
    }
  }
  return Object.fromEntries(entries);
}

function batchSizeOf(size: number | undefined): number {
  if (size !== undefined && size < 1)
    throw validationError(`the size of a batch must be at least 1, but was [${size}]`);
  return size ?? DEFAULT_BATCH_SIZE;
}

function scriptOf(body: JsonFields, { cluster }: NodeServices): Script | undefined {
  const json = body.any("script");
  const script = json === undefined ? undefined : parseScript(json, storedScripts(cluster.state));
  if (script && script.lang !== "painless") throw illegalArgument(`script_lang not supported [${script.lang}]`);
  return script;
}

function destinationOf(dest: JsonFields): Destination {
  const [index, routing = "keep"] = [dest.string("index"), dest.string("routing")];
  const opType = dest.choice("op_type", ["index", "create"]) ?? "index";
  const versionType = parseVersionType(dest.string("version_type"));
  dest.string("type");
  dest.string("pipeline");
  dest.finish();
  if (routing !== "keep" && routing !== "discard" && !routing.startsWith("=")) {
    throw validationError("routing must be unset, [keep], [discard] or [=<some new value>]");
  }
  if (versionType && opType === "create") {
    throw validationError("create operations only support internal versioning. use index instead");
  }
  return { index: index ?? "", opType, versionType, routing };
}

function sourceSize(source: JsonFields): number | undefined {
  const size = source.any("size");
  if (typeof size !== "string" || /^-?\d+$/.test(size)) return source.integer("size");
  const cause = new TrawlError(400, "number_format_exception", `For input string: "${size}"`);
  throw parsingError("[source] failed to parse field [size]", cause);
}

export function reindexJob(request: RestRequest, node: NodeServices): Job {
  requiredBody(request);
  const body = new JsonFields(request.json(), "reindex", contentError);
  const source = new JsonFields(body.object("source") ?? {}, "source", contentError);
  const dest = new JsonFields(body.object("dest") ?? {}, "dest", contentError);
  const common = commonParts(request, body);
  const script = scriptOf(body, node);
  body.finish();
  const destination = destinationOf(dest);
  const search = searchPart(source.source, ["index", "size", "remote", "type"], common);
  const batchSize = batchSizeOf(sourceSize(source));
  const remoteJson = source.any("remote");
  const remote = remoteJson === undefined ? undefined : parseRemote(remoteJson);
  const indices = source
    .strings("index")
    ?.flatMap((names) => names.split(","))
    .filter(Boolean);

  const problems = [
    !indices?.length && "use _all if you really want to copy from all existing indexes",
    !destination.index && "index must be specified",
    search._source !== undefined &&
      !parseSourceFilter(search._source).enabled &&
      "_source:false is not supported in this context",
    remote &&
      common.slices !== 1 &&
      `reindex from remote sources doesn't support slices > 1 but was [${common.slices}]`,
  ].filter((problem) => typeof problem === "string");
  if (problems.length > 0) throw validationError(...problems);
  if (search.sort !== undefined) {
    request.warn(
      "The sort option in reindex is deprecated. Instead consider using query filtering to find the desired subset of data.",
    );
  }
  return {
    ...common,
    treatment: { kind: "reindex", destination, script },
    selection: { ...shardSelection(request.params, node.clock.now()), indices },
    remote,
    search,
    batchSize,
    pipeline: dest.string("pipeline"),
    requireAlias: request.params.boolean("require_alias"),
  };
}

export function byQueryJob(kind: "update" | "delete", request: RestRequest, node: NodeServices): Job {
  const { params } = request;
  const body = new JsonFields(request.json() ?? {}, `${kind}_by_query`, contentError);
  const common = commonParts(request, body);
  const ownKeys = ["conflicts", "size", "max_docs", ...(kind === "update" ? ["script"] : [])];
  const { query, sort, terminate_after, from, _source } = bodyOverrides(params) ?? {};
  const inUrl = {
    query,
    sort,
    terminate_after,
    from: from || undefined,
    _source,
    timeout: params.string("search_timeout"),
  };
  const search = { ...searchPart(body.source, ownKeys, common), ...searchPart(inUrl, [], common) };
  if (kind === "delete" && search.query === undefined) throw validationError("query is missing");
  if (kind === "update" && search._source !== undefined && search._source !== true) {
    const { enabled, includes, excludes } = parseSourceFilter(search._source);
    if (!enabled) throw validationError("_source:false is not supported in this context");
    if (includes.length + excludes.length > 0) {
      throw validationError("_source cannot be filtered in this context: the fields left out would be deleted");
    }
  }
  return {
    ...common,
    treatment: kind === "delete" ? { kind } : { kind, script: scriptOf(body, node) },
    selection: {
      ...shardSelection(params, node.clock.now()),
      indices: requiredList(params, "index"),
      globalStatistics: executionOptions(params).globalStatistics,
    },
    search,
    batchSize: batchSizeOf(params.integer("scroll_size")),
    pipeline: params.string("pipeline"),
    requireAlias: undefined,
  };
}
