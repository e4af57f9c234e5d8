import { Overloaded } from "../../../base/admission/overloaded.js";
import { BULK_ITEM_BYTES } from "../../../coordinator/admission/admission.js";
import { runBulk } from "../../../coordinator/documents/bulk.js";
import type { BulkPlan } from "../../../coordinator/documents/split-bulk.js";
import { BulkRefusal, isJsBulkHelper, refuseEachItem } from "../../admission/bulk-refusal.js";
import type { Route } from "../../route.js";
import { SOURCE_PARAMETERS } from "../../source-parameters.js";
import {
  INGEST_PARAMETERS,
  requiredBody,
  WRITE_PARAMETERS,
  writeModifiers,
  writeOptions,
} from "../../write-parameters.js";

export const bulkRoutes: Route[] = [
  {
    methods: ["POST", "PUT"],
    privilege: "index:some_write",
    paths: ["/_bulk", "/{index}/_bulk", "/{index}/{type}/_bulk"],
    params: [...WRITE_PARAMETERS, ...INGEST_PARAMETERS, ...SOURCE_PARAMETERS, "type"],
    share: "write",
    refused: (request, error, { admission }) =>
      isJsBulkHelper(request) ? new BulkRefusal(error, request.params.string("index"), admission) : undefined,
    async handle(request, node) {
      const { params } = request;
      const defaults = {
        index: params.string("index"),
        routing: params.string("routing"),
        modifiers: writeModifiers(params),
      };
      const body = requiredBody(request);
      let planned: BulkPlan | undefined;
      const approve = (plan: BulkPlan): Promise<void> | undefined =>
        request.reserve((planned = plan).kinds.length * BULK_ITEM_BYTES);
      const run = (): Promise<Uint8Array> => runBulk(node, body, defaults, writeOptions(request), approve);
      try {
        const rendered = await node.coordinatingWrites.during(body.length, run);
        return { rendered, spent: rendered };
      } catch (error) {
        if (!planned || !(error instanceof Overloaded)) throw error;
        const { shards, batchSizes, kinds } = planned;
        shards.forEach(({ index }, i) => node.admission.rejectedDocuments.add(index.name, error.type, batchSizes[i]));
        if (isJsBulkHelper(request)) return refuseEachItem(kinds, error);
        throw error;
      }
    },
  },
];
