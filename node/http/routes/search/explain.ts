import { illegalArgument } from "../../../base/errors.js";
import { resolveIndices } from "../../../cluster/index-resolver.js";
import { needing } from "../../../coordinator/caller.js";
import { search } from "../../../coordinator/search/search.js";
import type { Route } from "../../route.js";
import { SOURCE_PARAMETERS } from "../../source-parameters.js";
import { bodyOverrides, QUERY_STRING_PARAMS, shardSelection } from "./search-parameters.js";
import { asSearchTask } from "./search-task.js";

export const explainRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/{index}/_explain/{id}"],
    params: [...QUERY_STRING_PARAMS, ...SOURCE_PARAMETERS, "stored_fields", "routing", "preference"],
    async handle(request, node) {
      const { params, body } = request;
      const id = params.string("id")!;
      const selection = shardSelection(params, node.clock.now());
      const { state } = needing(node, "read").cluster;
      const names = resolveIndices(state, selection.indices, selection.indicesOptions).map(({ index }) => index.name);
      if (names.length !== 1) {
        throw illegalArgument(
          `[${params.string("index")}] must name one index to explain a document, but names [${names.length}]`,
        );
      }
      const overrides = { _source: false, ...bodyOverrides(params) };
      const source = { api: "explain", body: body.toString(), overrides, explainedId: id } as const;
      const { hits } = await asSearchTask(request, node, "explain", (task) =>
        search(node, { source, task, allowPartial: false, ...selection }),
      );
      if (hits.length === 0) return { status: 404, json: { _index: names[0], _id: id, matched: false } };
      return { rendered: [hits[0].subarray(1)] };
    },
  },
];
