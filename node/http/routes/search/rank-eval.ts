import { evaluateRanking } from "../../../coordinator/rank-eval/evaluate-ranking.js";
import { errorJson } from "../../error-trace.js";
import { INDICES_PARAMS } from "../../indices-options.js";
import type { Route } from "../../route.js";
import { executionOptions, shardSelection } from "./search-parameters.js";
import { asSearchTask } from "./search-task.js";

export const rankEvalRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:read",
    share: "search",
    paths: ["/_rank_eval", "/{index}/_rank_eval"],
    params: [...INDICES_PARAMS, "search_type"],
    async handle(request, node) {
      const { params } = request;
      const scope = { ...shardSelection(params, node.clock.now()), ...executionOptions(params) };
      const json = await asSearchTask(request, node, "rank_eval", (task) =>
        evaluateRanking(node, request.json(), { ...scope, task }, (error) =>
          errorJson(error, params.boolean("error_trace") ?? false),
        ),
      );
      return { json };
    },
  },
];
