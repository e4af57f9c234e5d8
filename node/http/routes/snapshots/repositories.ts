import { validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { askMaster, queryMaster, waitForTasks } from "../../../cluster/master-actions.js";
import { applyUpdate, flattenSettings, renderSettings } from "../../../cluster/settings/flat-settings.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import * as actions from "../../../lifecycle/snapshots/actions.js";
import { snapshotNameProblem } from "../../../lifecycle/snapshots/job-changes.js";
import { repositoryRow } from "../../../lifecycle/snapshots/records.js";
import { matchRepositories } from "../../../lifecycle/snapshots/repository-changes.js";
import { repositoryError } from "../../../repository/blob-store.js";
import { requiredList } from "../../checked-parameters.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

/** The master may need this long for work that reads or lists a whole repository. */
const LONG_WORK_MILLIS = 3_600_000;

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const name = params.string("repository")!;
  const problem = snapshotNameProblem(name);
  if (problem) throw repositoryError(name, `invalid repository name, ${problem}`, 400);
  const fields = new JsonFields(request.json(), "put_repository");
  const type = fields.string("type");
  const settings = applyUpdate({}, flattenSettings(fields.object("settings") ?? {}));
  const verifies = fields.boolean("verify") ?? true;
  const everyNode = params.boolean("verify") ?? verifies;
  fields.finish();
  if (type === undefined) throw validationError("type is missing");
  // Whoever chooses the bucket can read all that is sent there.
  if (type !== "fs") node.caller?.requireIndex("read", "*");
  await queryMaster(node, actions.verifyRepository, { name, type, settings, everyNode }, masterTimeout(params));
  await askMaster(node, actions.putRepository, { name, type, settings }, masterTimeout(params));
  return ACKNOWLEDGED;
}

function get({ params }: RestRequest, { cluster: { state } }: NodeServices): RestResponse {
  const entries = matchRepositories(state, params.list("repository")).map((name) => {
    const { type, settings } = repositoryRow(state, name);
    return [name, { type, settings: renderSettings(settings) }] as const;
  });
  return { json: Object.fromEntries(entries) };
}

async function remove({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  await askMaster(node, actions.deleteRepositories, requiredList(params, "repository"), masterTimeout(params));
  return ACKNOWLEDGED;
}

async function verify({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = params.string("repository")!;
  const { type, settings } = repositoryRow(node.cluster.state, name);
  const request = { name, type, settings, everyNode: true };
  const ids = await queryMaster(node, actions.verifyRepository, request, masterTimeout(params));
  return {
    json: { nodes: Object.fromEntries(ids.map((id) => [id, { name: node.cluster.state.nodes.get(id)?.name }])) },
  };
}

async function cleanUp({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  await askMaster(node, waitForTasks, undefined, masterTimeout(params));
  const { blobs, bytes } = await queryMaster(
    node,
    actions.cleanUpRepository,
    params.string("repository")!,
    LONG_WORK_MILLIS,
  );
  return { json: { results: { deleted_bytes: bytes, deleted_blobs: blobs } } };
}

async function verifyIntegrity({ params, signal }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const request = {
    repository: params.string("repository")!,
    readsAll: params.boolean("verify_blob_contents") ?? false,
  };
  await askMaster(node, waitForTasks, undefined);
  const { masterNodeId = node.transport.localNodeId } = node.cluster.state;
  const found = await node.transport.send(masterNodeId, actions.checkIntegrity, request, signal);
  return {
    json: {
      log: found.anomalies.map(({ snapshot, index, blob, reason }) => ({ anomaly: reason, snapshot, index, blob })),
      results: {
        status: {
          snapshots: { verified: found.snapshots },
          blobs: { verified: found.blobs, verified_size_in_bytes: found.bytes },
        },
        total_anomalies: found.anomalyCount,
        result: found.anomalyCount === 0 ? "pass" : "fail",
      },
    },
  };
}

const ONE = "/_snapshot/{repository}";
const privilege = "cluster:manage";

export const repositoryRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor_snapshot",
    paths: ["/_snapshot", ONE],
    params: [...MASTER_PARAMS, "local"],
    handle: get,
  },
  { methods: ["PUT", "POST"], privilege, paths: [ONE], params: [...MASTER_PARAMS, "verify"], handle: put },
  { methods: ["DELETE"], privilege, paths: [ONE], params: MASTER_PARAMS, handle: remove },
  { methods: ["POST"], privilege, paths: [`${ONE}/_verify`], params: MASTER_PARAMS, handle: verify },
  { methods: ["POST"], privilege, paths: [`${ONE}/_cleanup`], params: MASTER_PARAMS, handle: cleanUp },
  {
    methods: ["POST"],
    privilege,
    paths: [`${ONE}/_verify_integrity`],
    params: ["verify_blob_contents"],
    handle: verifyIntegrity,
  },
];
