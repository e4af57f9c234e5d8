import { TrawlError } from "../../base/errors.js";
import { resolveSingleIndex } from "../../cluster/index-resolver.js";
import { analyzeTask } from "../../coordinator/analyze.js";
import type { Route } from "../route.js";

export const analyzeRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:manage",
    paths: ["/_analyze", "/{index}/_analyze"],
    params: ["index"],
    async handle({ params, body }, node) {
      if (body.length === 0)
        throw new TrawlError(400, "parse_exception", "request body or source parameter is required");
      const name = params.string("index");
      const metadata = name === undefined ? undefined : resolveSingleIndex(node.cluster.state, name).index;
      const index = metadata && { settings: metadata.settings, mapping: metadata.mapping };
      // A copy, because the body may be a view of a larger buffer, all of which would be cloned.
      const request = { body: new Uint8Array(body), index };
      return { rendered: await node.workers.run((worker) => worker.call(analyzeTask, request, [request.body.buffer])) };
    },
  },
];
