import { illegalArgument, validationError } from "../../../base/errors.js";
import { broadcast, type Reach } from "../../../coordinator/admin/broadcast.js";
import {
  clearCaches,
  flushCopies,
  forceMergeCopies,
  refreshCopies,
  type ShardJob,
} from "../../../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { INDICES_PARAMS, requestedIndices } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

async function onEveryCopy<Options>(
  { params }: RestRequest,
  node: NodeServices,
  job: ShardJob<Options, void>,
  options: Options,
  reach?: Reach,
): Promise<RestResponse> {
  const { summary, status } = await broadcast(node, requestedIndices(params, node), job, options, reach);
  return { status, json: { _shards: summary } };
}

function flush(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  if (request.params.boolean("force") && request.params.boolean("wait_if_ongoing") === false) {
    throw validationError("wait_if_ongoing must be true for a force flush");
  }
  return onEveryCopy(request, node, flushCopies, {});
}

function forceMerge(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const limit = params.integer("max_num_segments") ?? -1;
  const onlyExpungeDeletes = params.boolean("only_expunge_deletes");
  if (limit < 1 && limit !== -1) throw illegalArgument(`max_num_segments must be at least 1, but was [${limit}]`);
  if (onlyExpungeDeletes && limit !== -1) {
    throw validationError(
      "cannot set only_expunge_deletes and max_num_segments at the same time, those two parameters are mutually exclusive",
    );
  }
  if (params.boolean("wait_for_completion") === false)
    throw illegalArgument("[wait_for_completion=false] is not supported");
  const options = { maxSegments: limit === -1 ? undefined : limit, onlyExpungeDeletes, flush: params.boolean("flush") };
  const task = {
    action: "indices:admin/forcemerge",
    describe: () => `Force-merge indices [${params.string("index") ?? ""}], maxSegments[${limit}]`,
    opaqueId: request.header("x-opaque-id"),
  };
  return node.tasks.run(task, () => onEveryCopy(request, node, forceMergeCopies, options));
}

export const maintenanceRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:maintenance",
    paths: ["/_refresh", "/{index}/_refresh"],
    params: INDICES_PARAMS,
    // A recovering copy may be serving searches by the time the response arrives.
    handle: (request, node) => onEveryCopy(request, node, refreshCopies, {}, { recovering: true }),
  },
  {
    methods: ["GET", "POST"],
    privilege: "index:maintenance",
    paths: ["/_flush", "/{index}/_flush", "/_flush/synced", "/{index}/_flush/synced"],
    params: [...INDICES_PARAMS, "force", "wait_if_ongoing"],
    handle: flush,
  },
  {
    methods: ["POST"],
    privilege: "index:maintenance",
    paths: ["/_forcemerge", "/{index}/_forcemerge"],
    params: [...INDICES_PARAMS, "max_num_segments", "only_expunge_deletes", "flush", "wait_for_completion"],
    handle: forceMerge,
  },
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/_cache/clear", "/{index}/_cache/clear"],
    params: [...INDICES_PARAMS, "index", "query", "request", "fielddata", "fields"],
    handle: (request, node) => onEveryCopy(request, node, clearCaches, {}),
  },
];
