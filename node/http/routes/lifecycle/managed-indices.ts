import { illegalArgument, indexNotFound } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { moveToStep, removePolicy, retryStep, shownKey } from "../../../lifecycle/policies/policy-changes.js";
import { lifecycleDate } from "../../../lifecycle/policies/progress.js";
import {
  isStopped,
  PHASES,
  POLICIES,
  policyNameOf,
  PROGRESS,
  type Progress,
} from "../../../lifecycle/policies/tables.js";
import { isManaged } from "../../../lifecycle/policies/transitions.js";
import { formatDuration } from "../../human-units.js";
import {
  INDICES_PARAMS,
  MASTER_PARAMS,
  masterTimeout,
  METADATA_DEFAULTS,
  requestedIndices,
} from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

/** Nothing if it is to be read from a name that has none; the step's info then says so. */
function dateOf(index: IndexMetadata): number | undefined {
  try {
    return lifecycleDate(index);
  } catch {
    return undefined;
  }
}

function hasPolicy(state: ClusterState, index: IndexMetadata): boolean {
  return rowsOf(state, POLICIES).has(policyNameOf(index) ?? "");
}

function stepInfo(state: ClusterState, index: IndexMetadata, progress: Progress | undefined): JsonObject | undefined {
  if (!hasPolicy(state, index)) {
    return { type: "illegal_argument_exception", reason: `policy [${policyNameOf(index)}] does not exist` };
  }
  if (progress?.failure) return { type: progress.failure.type, reason: progress.failure.reason };
  const message = isStopped(state) ? "lifecycle management is stopped; see _ilm/start" : progress?.waitingFor;
  return message === undefined ? undefined : { message };
}

function describe(state: ClusterState, index: IndexMetadata, now: number, human: boolean): JsonObject {
  if (!isManaged(index)) return { index: index.name, managed: false };
  const moment = (name: string, millis: number | undefined): JsonObject => ({
    [name]: human && millis !== undefined ? new Date(millis).toISOString() : undefined,
    [`${name}_millis`]: millis,
  });
  const progress = rowsOf(state, PROGRESS).get(index.uuid);
  const { cached, failure } = progress ?? {};
  const [createdAt, date] = [Number(index.settings["index.creation_date"]), dateOf(index)];
  return {
    index: index.name,
    managed: true,
    policy: policyNameOf(index),
    ...moment("index_creation_date", createdAt),
    time_since_index_creation: formatDuration(Math.max(0, now - createdAt)),
    ...moment("lifecycle_date", date),
    age: date === undefined ? undefined : formatDuration(Math.max(0, now - date)),
    ...(progress && shownKey(progress)),
    ...moment("phase_time", progress?.phaseAt),
    ...moment("action_time", progress?.actionAt),
    ...moment("step_time", progress?.stepAt),
    ...(failure && {
      failed_step: progress?.step,
      is_auto_retryable_error: true,
      failed_step_retry_count: failure.retries,
    }),
    step_info: stepInfo(state, index, progress),
    phase_execution: cached && {
      policy: cached.policy,
      phase_definition: cached.definition,
      version: cached.version,
      modified_date_in_millis: cached.modifiedAt,
    },
  };
}

function explain({ params }: RestRequest, node: NodeServices): RestResponse {
  const { state } = node.cluster;
  const onlyErrors = params.boolean("only_errors");
  const hasFailed = (index: IndexMetadata): boolean =>
    !hasPolicy(state, index) || rowsOf(state, PROGRESS).get(index.uuid)?.failure !== undefined;
  const indices = requestedIndices(params, node, METADATA_DEFAULTS)
    .filter((index) => isManaged(index) || !(onlyErrors || params.boolean("only_managed")))
    .filter((index) => !onlyErrors || hasFailed(index))
    .map((index) => [index.name, describe(state, index, node.clock.now(), params.boolean("human") ?? false)] as const);
  return { json: { indices: Object.fromEntries(indices) } };
}

function uuidsOf({ params }: RestRequest, node: NodeServices): { indexUuids: string[] } {
  return { indexUuids: requestedIndices(params, node, METADATA_DEFAULTS).map(({ uuid }) => uuid) };
}

async function move(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = request.params.string("index") ?? "";
  node.caller?.requireIndex("manage_ilm", name);
  const body = new JsonFields(request.json(), "move_to_step_request");
  const [current, next] = ["current_step", "next_step"].map(
    (key) => new JsonFields(body.object(key) ?? body.missing(key), key),
  );
  const required = (key: string): string => current.string(key) ?? current.missing(key);
  const from = { phase: required("phase"), action: required("action"), step: required("name") };
  const phase = next.choice("phase", PHASES) ?? next.missing("phase");
  const to = { phase, action: next.string("action"), step: next.string("name") };
  for (const fields of [body, current, next]) fields.finish();
  if (to.step !== undefined && to.action === undefined)
    throw illegalArgument("[next_step] has a [name] but no [action]");
  const index = node.cluster.state.indices.get(name);
  if (!index) throw indexNotFound(name);
  await askMaster(node, moveToStep, { indexUuids: [index.uuid], from, to }, masterTimeout(request.params));
  return ACKNOWLEDGED;
}

const PARAMS = [...INDICES_PARAMS, ...MASTER_PARAMS];

export const lifecycleIndexRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:view_index_metadata",
    paths: ["/{index}/_ilm/explain"],
    params: [...PARAMS, "only_managed", "only_errors"],
    handle: explain,
  },
  {
    methods: ["POST"],
    privilege: "index:manage_ilm",
    paths: ["/{index}/_ilm/retry"],
    params: PARAMS,
    async handle(request, node) {
      await askMaster(node, retryStep, uuidsOf(request, node), masterTimeout(request.params));
      return ACKNOWLEDGED;
    },
  },
  {
    methods: ["POST"],
    privilege: "index:manage_ilm",
    paths: ["/{index}/_ilm/remove"],
    params: PARAMS,
    async handle(request, node) {
      await askMaster(node, removePolicy, uuidsOf(request, node), masterTimeout(request.params));
      return { json: { has_failures: false, failed_indexes: [] } };
    },
  },
  {
    methods: ["POST"],
    privilege: "cluster:manage_ilm",
    paths: ["/_ilm/move/{index}"],
    params: MASTER_PARAMS,
    handle: move,
  },
];
