import { illegalArgument } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { matchesAnyWildcard } from "../../../base/wildcard.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { templateLayers } from "../../../cluster/metadata/compose-index.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { deletePolicy, policyNotFound, putPolicy, setStopped } from "../../../lifecycle/policies/policy-changes.js";
import { parsePolicy } from "../../../lifecycle/policies/policy-json.js";
import { isStopped, POLICIES, policyNameOf, type Policy } from "../../../lifecycle/policies/tables.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

const MAX_NAME_BYTES = 255;

function describe(state: ClusterState, name: string, policy: Policy): JsonObject {
  const indices = [...state.indices.values()].filter((index) => policyNameOf(index) === name);
  const templates = [...state.indexTemplates].filter(([, template]) => {
    const names = templateLayers(state, template).map(({ settings }) => settings?.["index.lifecycle.name"]);
    return names.findLast(Boolean) === name;
  });
  return {
    version: policy.version,
    modified_date: new Date(policy.modifiedAt).toISOString(),
    policy: { phases: policy.phases, _meta: policy.meta, deprecated: policy.deprecated },
    in_use_by: {
      indices: indices.map((index) => index.name).sort(),
      data_streams: [...new Set(indices.flatMap(({ dataStream }) => dataStream ?? []))].sort(),
      composable_templates: templates.map(([template]) => template).sort(),
    },
  };
}

function get({ params }: RestRequest, { cluster: { state } }: NodeServices): RestResponse {
  const policies = rowsOf(state, POLICIES);
  const patterns = params.list("name") ?? ["*"];
  const missing = patterns.find((name) => !name.includes("*") && !policies.has(name));
  if (missing !== undefined) throw policyNotFound(missing);
  const found = [...policies].filter(([name]) => matchesAnyWildcard(patterns, name));
  return { json: Object.fromEntries(found.map(([name, policy]) => [name, describe(state, name, policy)])) };
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = request.params.string("name") ?? "";
  if (/[, ]|^_/.test(name) || Buffer.byteLength(name) > MAX_NAME_BYTES) {
    throw illegalArgument(
      `invalid policy name [${name}]: must not contain ',' or spaces, start with '_', or be longer than ${MAX_NAME_BYTES} bytes`,
    );
  }
  const scope = node.caller?.isRestricted ? node.caller.principal.permission.scopeOf("manage") : undefined;
  const policy = { ...parsePolicy(request.json()), scope };
  // It takes, mounts and deletes snapshots.
  if (Object.values(policy.phases).some(({ actions }) => actions.searchable_snapshot))
    node.caller?.requireCluster("manage");
  await askMaster(node, putPolicy, { name, policy }, masterTimeout(request.params));
  return ACKNOWLEDGED;
}

const NAMED = ["/_ilm/policy/{name}"];

export const lifecyclePolicyRoutes: Route[] = [
  {
    methods: ["GET", "HEAD"],
    privilege: "cluster:read_ilm",
    paths: ["/_ilm/policy", ...NAMED],
    params: MASTER_PARAMS,
    handle: get,
  },
  { methods: ["PUT"], privilege: "cluster:manage_ilm", paths: NAMED, params: MASTER_PARAMS, handle: put },
  {
    methods: ["DELETE"],
    privilege: "cluster:manage_ilm",
    paths: NAMED,
    params: MASTER_PARAMS,
    async handle({ params }, node) {
      await askMaster(node, deletePolicy, { name: params.string("name") ?? "" }, masterTimeout(params));
      return ACKNOWLEDGED;
    },
  },
  {
    methods: ["GET"],
    privilege: "cluster:read_ilm",
    paths: ["/_ilm/status"],
    params: MASTER_PARAMS,
    handle: (_, { cluster }) => ({ json: { operation_mode: isStopped(cluster.state) ? "STOPPED" : "RUNNING" } }),
  },
  ...["start", "stop"].map((verb): Route => ({
    methods: ["POST"],
    privilege: "cluster:manage_ilm",
    paths: [`/_ilm/${verb}`],
    params: MASTER_PARAMS,
    async handle({ params }, node) {
      await askMaster(node, setStopped, verb === "stop", masterTimeout(params));
      return ACKNOWLEDGED;
    },
  })),
];
