import { illegalArgument, parseError } from "../base/errors.js";
import { parseActiveShards } from "../cluster/active-shards.js";
import type { WriteModifiers } from "../coordinator/documents/write-action.js";
import type { WriteOptions } from "../coordinator/documents/write-shard.js";
import type { RefreshPolicy } from "../engine/operation.js";
import type { Parameters, RestRequest } from "./route.js";
import { sourceParameters } from "./source-parameters.js";

export const WRITE_PARAMETERS = ["routing", "refresh", "timeout", "wait_for_active_shards", "consistency"];
export const VERSION_PARAMETERS = ["if_seq_no", "if_primary_term", "version", "version_type"];
export const INGEST_PARAMETERS = ["pipeline", "require_alias", "require_data_stream", "include_source_on_error"];

const DEFAULT_TIMEOUT_MILLIS = 60_000;

function refreshPolicy(value = "false"): RefreshPolicy {
  if (value === "true" || value === "false" || value === "wait_for") return value;
  if (value === "") return "true";
  throw illegalArgument(`Unknown value for refresh: [${value}].`);
}

function activeShards(request: RestRequest): string | undefined {
  const wanted = request.params.string("wait_for_active_shards");
  if (wanted !== undefined) parseActiveShards(wanted);
  const consistency = request.params.string("consistency");
  if (consistency === undefined) return wanted;
  if (!["one", "quorum", "all"].includes(consistency)) {
    throw illegalArgument(`parameter [consistency] must be [one], [quorum] or [all], but was [${consistency}]`);
  }
  request.warn("The [consistency] parameter is deprecated; use [wait_for_active_shards].");
  return wanted ?? (consistency === "one" ? "1" : consistency);
}

export function writeOptions(request: RestRequest): WriteOptions {
  const timeout = request.params.duration("timeout") ?? DEFAULT_TIMEOUT_MILLIS;
  return {
    refresh: refreshPolicy(request.params.string("refresh")),
    waitForActiveShards: activeShards(request),
    timeoutMillis: timeout < 0 ? Infinity : timeout,
  };
}

export function writeModifiers(params: Parameters): WriteModifiers {
  return {
    ifSeqNo: params.integer("if_seq_no"),
    ifPrimaryTerm: params.integer("if_primary_term"),
    version: params.integer("version"),
    versionType: params.string("version_type"),
    retryOnConflict: params.integer("retry_on_conflict"),
    requireAlias: params.boolean("require_alias"),
    requireDataStream: params.boolean("require_data_stream"),
    pipeline: params.string("pipeline"),
    source: sourceParameters(params),
  };
}

export function requiredBody({ body }: RestRequest): Buffer {
  if (body.length === 0) throw parseError("request body is required");
  return body;
}
