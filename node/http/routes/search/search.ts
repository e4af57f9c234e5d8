import { expandTemplate } from "../../../coordinator/scripts/render-template.js";
import { renderResponse } from "../../../coordinator/search/render-response.js";
import type { SearchOutcome } from "../../../coordinator/search/search-phases.js";
import { search } from "../../../coordinator/search/search.js";
import { shardsSection } from "../../../coordinator/search/shard-failures.js";
import { validateQuery } from "../../../coordinator/search/validate-query.js";
import type { SearchSource } from "../../../search/request/search-source.js";
import { INDICES_PARAMS } from "../../indices-options.js";
import type { RestRequest, Route } from "../../route.js";
import {
  bodyOverrides,
  EXECUTION_PARAMS,
  INERT_PARAMS,
  OVERRIDE_PARAMS,
  QUERY_STRING_PARAMS,
  searchByUrl,
  SELECTION_PARAMS,
  shardSelection,
} from "./search-parameters.js";
import { asSearchTask } from "./search-task.js";

function searchSource({ body, params }: RestRequest, api: SearchSource["api"]): SearchSource {
  return { api, body: body.toString(), overrides: bodyOverrides(params) };
}

function searchRoute(templated: boolean): Route {
  return {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["", "/{index}", "/{index}/{type}"].map((prefix) => `${prefix}/_search${templated ? "/template" : ""}`),
    params: [...SELECTION_PARAMS, ...EXECUTION_PARAMS, ...OVERRIDE_PARAMS, ...INERT_PARAMS, "scroll"],
    async handle(request, node) {
      const { params } = request;
      const scrollMillis = params.duration("scroll");
      const given = searchSource(request, scrollMillis === undefined ? "search" : "scroll");
      const outcome = await asSearchTask(request, node, "search", (task) => {
        const run = (source: SearchSource): Promise<SearchOutcome> =>
          search(node, searchByUrl(params, node.clock.now(), { source, scrollMillis, task }));
        return templated ? expandTemplate(node, given, task.signal).then(run) : run(given);
      });
      return { rendered: renderResponse(outcome, params.boolean("rest_total_hits_as_int") ?? false) };
    },
  };
}

export const searchRoutes: Route[] = [
  searchRoute(false),
  searchRoute(true),
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/_count", "/{index}/_count", "/{index}/{type}/_count"],
    params: [...SELECTION_PARAMS, ...QUERY_STRING_PARAMS, "min_score", "terminate_after"],
    async handle(request, node) {
      const { summary, shardCount, failures, skipped } = await asSearchTask(request, node, "search", (task) =>
        search(node, searchByUrl(request.params, node.clock.now(), { source: searchSource(request, "count"), task })),
      );
      const _shards = shardsSection(shardCount, failures, skipped);
      return { json: { terminated_early: summary.terminatedEarly, count: summary.total, _shards } };
    },
  },
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/_validate/query", "/{index}/_validate/query", "/{index}/{type}/_validate/query"],
    params: [...INDICES_PARAMS, ...QUERY_STRING_PARAMS, "explain", "rewrite", "all_shards"],
    async handle(request, node) {
      const { params } = request;
      const { body, overrides } = searchSource(request, "count");
      const json = await asSearchTask(request, node, "validate", (task) =>
        validateQuery(node, {
          task,
          source: { api: "count", body, overrides: overrides?.query ? { query: overrides.query } : undefined },
          explain: Boolean(params.boolean("explain") || params.boolean("rewrite")),
          allShards: params.boolean("all_shards") ?? false,
          ...shardSelection(params, node.clock.now()),
        }),
      );
      return { json };
    },
  },
];
