import { illegalArgument, resourceNotFound, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { parseDuration } from "../../../base/units.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { askMaster, queryMaster } from "../../../cluster/master-actions.js";
import { SNAPSHOT_JOBS } from "../../../cluster/snapshot-jobs.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { snapshotNameProblem } from "../../../lifecycle/snapshots/job-changes.js";
import * as changes from "../../../lifecycle/snapshots/policy-changes.js";
import { historyOf, SNAPSHOT_POLICIES, schedulerOf } from "../../../lifecycle/snapshots/policy-records.js";
import type { PolicyDefinition, PolicyRun, Retention } from "../../../lifecycle/snapshots/policy-records.js";
import { nextExecution } from "../../../lifecycle/snapshots/policy-scheduler.js";
import { selectNames } from "../../../lifecycle/snapshots/repository-changes.js";
import { runRetention } from "../../../lifecycle/snapshots/retention.js";
import { beginCreating } from "../../../lifecycle/snapshots/snapshot-client.js";
import { formatDuration } from "../../human-units.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type Parameters, type RestRequest, type RestResponse, type Route } from "../../route.js";
import { parseSnapshotConfig } from "./snapshot-request.js";

/** What is left of a name's 255 bytes beside the suffix that each snapshot gets. */
const MAX_NAME_BYTES = 232;

function parseRetention(json: JsonObject): Retention | undefined {
  const fields = new JsonFields(json, "retention", illegalArgument);
  const age = fields.string("expire_after");
  const [minCount, maxCount] = [fields.integer("min_count"), fields.integer("max_count")];
  fields.finish();
  const expireAfterMillis = age === undefined ? undefined : parseDuration(age, "expire_after");
  if ((expireAfterMillis ?? 0) < 0) throw illegalArgument("[expire_after] must not be negative");
  if ((minCount ?? 1) < 1) throw illegalArgument(`minimum snapshot count must be at least 1, but was: ${minCount}`);
  if ((maxCount ?? 1) < 1) throw illegalArgument(`maximum snapshot count must be at least 1, but was: ${maxCount}`);
  if ((minCount ?? 1) > (maxCount ?? Infinity)) {
    throw illegalArgument(
      `minimum snapshot count ${minCount} cannot be larger than maximum snapshot count ${maxCount}`,
    );
  }
  return (age ?? minCount ?? maxCount) === undefined ? undefined : { expireAfterMillis, minCount, maxCount };
}

function parsePolicy(json: Json | undefined, now: number): PolicyDefinition {
  const fields = new JsonFields(json, "snapshot_lifecycle", illegalArgument);
  const policy = {
    name: fields.string("name") ?? fields.missing("name"),
    schedule: fields.string("schedule") ?? fields.missing("schedule"),
    repository: fields.string("repository") ?? fields.missing("repository"),
    config: parseSnapshotConfig(fields.object("config")),
    retention: parseRetention(fields.object("retention") ?? {}),
    source: fields.source,
  };
  fields.finish();
  const name = resolveDateMathName(policy.name, now);
  const problem =
    snapshotNameProblem(name) ??
    (name === name.toLowerCase() ? undefined : "must be lowercase") ??
    (Buffer.byteLength(name) > MAX_NAME_BYTES ? `must not be longer than ${MAX_NAME_BYTES} bytes` : undefined);
  if (problem) throw validationError(`invalid snapshot name [${policy.name}]: ${problem}`);
  if (policy.config.metadata?.policy !== undefined)
    throw validationError("invalid config.metadata: field name [policy] is reserved");
  return policy;
}

function describeCounts(state: ClusterState, policy: string): JsonObject {
  const { taken, failed, deleted, deletionFailures } = historyOf(state, policy);
  return {
    policy,
    snapshots_taken: taken,
    snapshots_failed: failed,
    snapshots_deleted: deleted,
    snapshot_deletion_failures: deletionFailures,
  };
}

function describePolicy(state: ClusterState, id: string, params: Parameters): JsonObject {
  const readable = (at: number | undefined): string | undefined =>
    at !== undefined && params.boolean("human") ? new Date(at).toISOString() : undefined;
  const describeRun = (run: PolicyRun | undefined): JsonObject | undefined =>
    run && {
      snapshot_name: run.snapshot,
      start_time_string: readable(run.startedAt),
      start_time: run.startedAt,
      time_string: readable(run.endedAt),
      time: run.endedAt,
      details: run.failure,
    };
  const policy = changes.policyOf(state, id);
  const history = historyOf(state, id);
  const next = nextExecution(state, id, policy);
  const [uuid, job] =
    [...rowsOf(state, SNAPSHOT_JOBS)].find(([, each]) => each.kind === "create" && each.policy === id) ?? [];
  return {
    version: policy.version,
    modified_date: readable(policy.modifiedAt),
    modified_date_millis: policy.modifiedAt,
    policy: policy.source,
    last_success: describeRun(history.lastSuccess),
    last_failure: describeRun(history.lastFailure),
    invocations_since_last_success: history.failuresSinceSuccess,
    next_execution: readable(next),
    next_execution_millis: next ?? -1,
    in_progress:
      job?.kind === "create" ? { name: job.name, uuid, state: "STARTED", start_time_millis: job.startedAt } : undefined,
    stats: describeCounts(state, id),
  };
}

function get({ params }: RestRequest, { cluster: { state } }: NodeServices): RestResponse {
  const patterns = params.list("policy_id") ?? [];
  const ids = selectNames([...rowsOf(state, SNAPSHOT_POLICIES).keys()], patterns, () => undefined).sort();
  if (ids.length === 0 && patterns.length > 0) {
    const reason = `snapshot lifecycle policy or policies [${patterns.join(", ")}] not found`;
    throw resourceNotFound(reason);
  }
  return { json: Object.fromEntries(ids.map((id) => [id, describePolicy(state, id, params)])) };
}

function stats(_: RestRequest, { cluster: { state } }: NodeServices): RestResponse {
  const totals = schedulerOf(state);
  return {
    json: {
      retention_runs: totals.retentionRuns,
      retention_failed: totals.retentionFailures,
      // Retention has no time limit.
      retention_timed_out: 0,
      retention_deletion_time: formatDuration(totals.deletionMillis),
      retention_deletion_time_millis: totals.deletionMillis,
      total_snapshots_taken: totals.taken,
      total_snapshots_failed: totals.failed,
      total_snapshots_deleted: totals.deleted,
      total_snapshot_deletion_failures: totals.deletionFailures,
      policy_stats: [...rowsOf(state, SNAPSHOT_POLICIES).keys()].sort().map((id) => describeCounts(state, id)),
    },
  };
}

async function put(request: RestRequest, node: NodeServices): Promise<unknown> {
  const id = request.params.string("policy_id")!;
  const problem = snapshotNameProblem(id);
  if (problem) throw validationError(`invalid policy id [${id}]: ${problem}`);
  const policy = parsePolicy(request.json(), node.clock.now());
  return askMaster(node, changes.putPolicy, { id, policy }, masterTimeout(request.params));
}

async function execute({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const id = params.string("policy_id")!;
  const request = changes.requestOfPolicy(id, changes.policyOf(node.cluster.state, id), node.newId(), node.clock.now());
  await beginCreating(node, request, masterTimeout(params));
  return { json: { snapshot_name: request.name } };
}

function change(
  methods: Route["methods"],
  path: string,
  make: (request: RestRequest, node: NodeServices) => Promise<unknown>,
): Route {
  const handle: Route["handle"] = (request, node) => make(request, node).then(() => ACKNOWLEDGED);
  return { methods, privilege: "cluster:manage_slm", paths: [path], params: MASTER_PARAMS, handle };
}

function reading(paths: readonly string[], handle: Route["handle"]): Route {
  return { methods: ["GET"], privilege: "cluster:read_slm", paths, params: MASTER_PARAMS, handle };
}

const ONE = "/_slm/policy/{policy_id}";

export const policyRoutes: Route[] = [
  reading(["/_slm/policy", ONE], get),
  reading(["/_slm/stats"], stats),
  reading(["/_slm/status"], (_, { cluster }) => ({
    json: { operation_mode: schedulerOf(cluster.state).isStopped ? "STOPPED" : "RUNNING" },
  })),
  change(["PUT"], ONE, put),
  change(["DELETE"], ONE, ({ params }, node) =>
    askMaster(node, changes.deletePolicy, params.string("policy_id")!, masterTimeout(params)),
  ),
  change(["POST"], "/_slm/start", ({ params }, node) =>
    askMaster(node, changes.setSchedulerStopped, false, masterTimeout(params)),
  ),
  change(["POST"], "/_slm/stop", ({ params }, node) =>
    askMaster(node, changes.setSchedulerStopped, true, masterTimeout(params)),
  ),
  change(["POST"], "/_slm/_execute_retention", ({ params }, node) =>
    queryMaster(node, runRetention, undefined, masterTimeout(params)),
  ),
  {
    methods: ["PUT", "POST"],
    privilege: "cluster:manage_slm",
    paths: [`${ONE}/_execute`],
    params: MASTER_PARAMS,
    handle: execute,
  },
];
