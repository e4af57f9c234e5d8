import { parseError } from "../../../base/errors.js";
import { resolveSingleIndex } from "../../../cluster/index-resolver.js";
import { analyzeTask } from "../../../coordinator/analyze.js";
import type { Route } from "../../route.js";
import { asSearchTask } from "../search/search-task.js";

export const analyzeRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:manage",
    share: "search",
    paths: ["/_analyze", "/{index}/_analyze"],
    params: ["index"],
    async handle(request, node) {
      const { params, body } = request;
      if (body.length === 0) throw parseError("request body or source parameter is required");
      const name = params.string("index");
      const metadata = name === undefined ? undefined : resolveSingleIndex(node.cluster.state, name).index;
      const index = metadata && { settings: metadata.settings, mapping: metadata.mapping };
      const rendered = await asSearchTask(request, node, "analyze", ({ signal }) =>
        node.searches.run({ signal }, (worker, flag) => {
          // A copy, because the body may be a view of a larger buffer, all of which would be cloned.
          const copy = new Uint8Array(body);
          return worker.call(analyzeTask, { body: copy, index, flag }, [copy.buffer]);
        }),
      );
      return { rendered };
    },
  },
];
