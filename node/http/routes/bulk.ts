import { runBulk } from "../../coordinator/documents/bulk.js";
import type { Route } from "../route.js";
import { SOURCE_PARAMETERS } from "../source-parameters.js";
import {
  INGEST_PARAMETERS,
  requiredBody,
  WRITE_PARAMETERS,
  writeModifiers,
  writeOptions,
} from "../write-parameters.js";

export const bulkRoutes: Route[] = [
  {
    methods: ["POST", "PUT"],
    privilege: "index:some_write",
    paths: ["/_bulk", "/{index}/_bulk", "/{index}/{type}/_bulk"],
    params: [...WRITE_PARAMETERS, ...INGEST_PARAMETERS, ...SOURCE_PARAMETERS, "type"],
    async handle(request, node) {
      const { params } = request;
      const defaults = {
        index: params.string("index"),
        routing: params.string("routing"),
        modifiers: writeModifiers(params),
      };
      const body = requiredBody(request);
      const run = (): Promise<Uint8Array> => runBulk(node, body, defaults, writeOptions(request));
      return { rendered: await node.coordinatingWrites.during(body.length, run) };
    },
  },
];
