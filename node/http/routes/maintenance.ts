import type { Action } from "../../base/action.js";
import { illegalArgument, validationError } from "../../base/errors.js";
import { broadcast } from "../../coordinator/admin/broadcast.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { flushShard, forceMergeShard, refreshShard, type ShardRequest } from "../../shards/shard-actions.js";
import { INDICES_PARAMS, requestedIndices } from "../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../route.js";

async function onEveryCopy<Options extends object>(
  { params }: RestRequest,
  node: NodeServices,
  action: Action<ShardRequest & Options, void>,
  options: Options,
): Promise<RestResponse> {
  const { summary, status } = await broadcast(node, requestedIndices(params, node), action, options);
  return { status, json: { _shards: summary } };
}

function flush(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  if (request.params.boolean("force") && request.params.boolean("wait_if_ongoing") === false) {
    throw validationError("wait_if_ongoing must be true for a force flush");
  }
  return onEveryCopy(request, node, flushShard, {});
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
  return onEveryCopy(request, node, forceMergeShard, options);
}

export const maintenanceRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    paths: ["/_refresh", "/{index}/_refresh"],
    params: INDICES_PARAMS,
    handle: (request, node) => onEveryCopy(request, node, refreshShard, {}),
  },
  {
    methods: ["GET", "POST"],
    paths: ["/_flush", "/{index}/_flush", "/_flush/synced", "/{index}/_flush/synced"],
    params: [...INDICES_PARAMS, "force", "wait_if_ongoing"],
    handle: flush,
  },
  {
    methods: ["POST"],
    paths: ["/_forcemerge", "/{index}/_forcemerge"],
    params: [...INDICES_PARAMS, "max_num_segments", "only_expunge_deletes", "flush", "wait_for_completion"],
    handle: forceMerge,
  },
];
