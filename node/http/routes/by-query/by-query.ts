import { illegalArgument, TrawlError } from "../../../base/errors.js";
import { checkJob } from "../../../coordinator/by-query/check-job.js";
import { JobRun } from "../../../coordinator/by-query/job-run.js";
import type { Job } from "../../../coordinator/by-query/job.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { findTask, parseTaskId, type FoundTasks } from "../../../coordinator/tasks/cluster-tasks.js";
import { runDetached } from "../../../coordinator/tasks/task-results.js";
import { choiceParameter } from "../../checked-parameters.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { SOURCE_PARAMETERS } from "../../source-parameters.js";
import { QUERY_STRING_PARAMS, SELECTION_PARAMS } from "../search/search-parameters.js";
import { renderTasks } from "../nodes/tasks.js";
import { byQueryJob, reindexJob, requestsPerSecond } from "./job-request.js";

const JOB_PARAMS = [
  ...["refresh", "timeout", "wait_for_active_shards", "wait_for_completion", "requests_per_second", "scroll"],
  ...["slices", "max_docs"],
];
const BY_QUERY_PARAMS = [
  ...JOB_PARAMS,
  ...SELECTION_PARAMS,
  ...QUERY_STRING_PARAMS,
  ...SOURCE_PARAMETERS,
  ...["conflicts", "size", "from", "scroll_size", "sort", "terminate_after", "search_type", "search_timeout"],
  // These change nothing.
  ...["request_cache", "stats", "version"],
];

async function start(job: Job, request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const waits = request.params.boolean("wait_for_completion") ?? true;
  const run = new JobRun(node, job, await checkJob(node, job), request.header("x-opaque-id"));
  if (waits) return node.tasks.runLong(run.definition, (id) => run.run(id));
  return { json: { task: runDetached(node, run.definition, async (id) => (await run.run(id)).json) } };
}

/** A task that has just ended is no error of the request's, so it is listed as a failure of its node. */
async function rethrottle({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const id = params.string("task_id")!;
  const rate = requestsPerSecond(params);
  if (rate === undefined) throw illegalArgument("requests_per_second is a required parameter");
  const grouping = choiceParameter(params, "group_by", ["nodes", "parents", "none"]) ?? "nodes";
  const found = await findTask(node, id, { detailed: true, rethrottle: rate }).then(
    (task): FoundTasks => ({ tasks: [task], failures: [] }),
    (error: unknown): FoundTasks => {
      if (!(error instanceof TrawlError && error.status === 404)) throw error;
      return { tasks: [], failures: [{ nodeId: parseTaskId(id).nodeId, error }] };
    },
  );
  return { json: renderTasks(found, node.cluster.state, grouping) };
}

export const byQueryRoutes: Route[] = [
  {
    methods: ["POST"],
    privilege: "index:some_write",
    paths: ["/_reindex"],
    params: [...JOB_PARAMS, "require_alias"],
    handle: (request, node) => start(reindexJob(request, node), request, node),
  },
  {
    methods: ["POST"],
    privilege: "index:index",
    paths: ["/{index}/_update_by_query", "/{index}/{type}/_update_by_query"],
    params: [...BY_QUERY_PARAMS, "pipeline", "version_type"],
    handle: (request, node) => start(byQueryJob("update", request, node), request, node),
  },
  {
    methods: ["POST"],
    privilege: "index:delete",
    paths: ["/{index}/_delete_by_query", "/{index}/{type}/_delete_by_query"],
    params: BY_QUERY_PARAMS,
    handle: (request, node) => start(byQueryJob("delete", request, node), request, node),
  },
  {
    methods: ["POST"],
    privilege: "cluster:manage",
    paths: ["_reindex", "_update_by_query", "_delete_by_query"].map((api) => `/${api}/{task_id}/_rethrottle`),
    params: ["requests_per_second", "group_by"],
    handle: rethrottle,
  },
];
