import { own } from "../../../base/json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { ParentTask } from "../../../coordinator/search/shard-group.js";
import type { RestRequest } from "../../route.js";

const MAX_DESCRIBED_BYTES = 4096;
const OTHER_ACTIONS = { validate: "indices:admin/validate/query", analyze: "indices:admin/analyze" };

/** Runs a request as a task. Cancelling the task does what a client does by hanging up. */
export function asSearchTask<Result>(
  request: RestRequest,
  node: NodeServices,
  action:
    | "search"
    | "msearch"
    | "scroll"
    | "tv"
    | "mtv"
    | "explain"
    | "rank_eval"
    | "open_point_in_time"
    | keyof typeof OTHER_ACTIONS,
  job: (task: ParentTask) => Promise<Result>,
): Promise<Result> {
  const { signal } = request;
  const opaqueId = request.header("x-opaque-id");
  return node.tasks.run(
    {
      action: own(OTHER_ACTIONS, action) ?? `indices:data/read/${action}`,
      describe: () => describe(request),
      opaqueId,
      cancel: () => request.abort(),
    },
    (id) => job({ id, signal, opaqueId }),
  );
}

function describe({ params, body }: RestRequest): string {
  const source = body.toString("utf8", 0, MAX_DESCRIBED_BYTES).replace(/\s+/g, " ").trim();
  return `indices[${params.string("index") ?? ""}], source[${source}]`;
}
