import { validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parseDuration } from "../../../base/units.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { continueScroll, openPointInTime, releaseContexts } from "../../../coordinator/search/held-searches.js";
import type { Released } from "../../../coordinator/search/held-searches.js";
import { renderResponse } from "../../../coordinator/search/render-response.js";
import { positiveParameter } from "../../checked-parameters.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { SELECTION_PARAMS, shardSelection } from "./search-parameters.js";
import { asSearchTask } from "./search-task.js";

const SCROLL_PATHS = ["/_search/scroll", "/_search/scroll/{scroll_id}"];

function missing(what: string): never {
  throw validationError(`${what} is missing`);
}

/** The ids under the body's only key. */
function idsInBody(request: RestRequest, key: string): string[] | undefined {
  const body = new JsonFields(request.json() ?? {}, "request");
  const ids = body.strings(key);
  body.finish();
  return ids?.length ? ids : undefined;
}

function releaseResponse({ succeeded, snapshots }: Released): RestResponse {
  return { status: snapshots > 0 ? 200 : 404, json: { succeeded, num_freed: snapshots } };
}

function open(request: RestRequest, node: NodeServices, allowPartial: boolean): ReturnType<typeof openPointInTime> {
  const { params } = request;
  new JsonFields(request.json() ?? {}, "open_point_in_time_request").finish();
  const keepAliveMillis = params.duration("keep_alive") ?? missing("[keep_alive]");
  const concurrency = positiveParameter(params, "max_concurrent_shard_requests");
  const selection = shardSelection(params, node.clock.now());
  return asSearchTask(request, node, "open_point_in_time", (task) =>
    openPointInTime(node, { ...selection, allowPartial, concurrency, task }, keepAliveMillis),
  );
}

/** Scrolls, and points in time in both Elasticsearch's and OpenSearch's spelling. */
export const searchContextRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: SCROLL_PATHS,
    params: ["scroll", "scroll_id", "rest_total_hits_as_int"],
    async handle(request, node) {
      const { params } = request;
      const body = new JsonFields(request.json() ?? {}, "scroll");
      const id = body.string("scroll_id") ?? params.string("scroll_id") ?? missing("scrollId");
      const keepAlive = body.string("scroll") ?? params.string("scroll");
      body.finish();
      const totalAsInteger = params.boolean("rest_total_hits_as_int") ?? false;
      const keepAliveMillis = keepAlive === undefined ? undefined : parseDuration(keepAlive, "scroll");
      const outcome = await asSearchTask(request, node, "scroll", (task) =>
        continueScroll(node, id, keepAliveMillis, task),
      );
      return { rendered: renderResponse(outcome, totalAsInteger) };
    },
  },
  {
    methods: ["DELETE"],
    privilege: "index:read",
    paths: SCROLL_PATHS,
    params: ["scroll_id"],
    async handle(request, node) {
      const ids = idsInBody(request, "scroll_id") ?? request.params.list("scroll_id") ?? missing("scroll_id");
      if (ids.length === 1 && ids[0] === "_all")
        return { ...releaseResponse(await releaseContexts(node, "scroll")), status: 200 };
      return releaseResponse(await releaseContexts(node, "scroll", ids));
    },
  },
  {
    methods: ["POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/{index}/_pit"],
    params: [...SELECTION_PARAMS, "keep_alive", "allow_partial_search_results", "max_concurrent_shard_requests"],
    async handle(request, node) {
      const { id, shards } = await open(request, node, request.params.boolean("allow_partial_search_results") ?? false);
      return { json: { id, _shards: shards } };
    },
  },
  {
    methods: ["DELETE"],
    privilege: "index:read",
    paths: ["/_pit"],
    async handle(request, node) {
      const ids = idsInBody(request, "id") ?? missing("[id]");
      return releaseResponse(await releaseContexts(node, "point_in_time", ids));
    },
  },
  {
    methods: ["POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/{index}/_search/point_in_time"],
    params: [...SELECTION_PARAMS, "keep_alive", "allow_partial_pit_creation"],
    async handle(request, node) {
      const { id, shards } = await open(request, node, request.params.boolean("allow_partial_pit_creation") ?? true);
      return { json: { pit_id: id, _shards: shards, creation_time: node.clock.now() } };
    },
  },
  {
    methods: ["DELETE"],
    privilege: "index:read",
    paths: ["/_search/point_in_time"],
    async handle(request, node) {
      const pits = [];
      for (const id of idsInBody(request, "pit_id") ?? missing("[pit_id]")) {
        const { succeeded } = await releaseContexts(node, "point_in_time", [id]);
        pits.push({ successful: succeeded, pit_id: id });
      }
      return { json: { pits } };
    },
  },
];
