import { illegalArgument, indexNotFound, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { askMaster, queryMaster } from "../../../cluster/master-actions.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { listSnapshots, startClone, startDeletion } from "../../../lifecycle/snapshots/actions.js";
import { repositoryRow } from "../../../lifecycle/snapshots/records.js";
import { selectNames } from "../../../lifecycle/snapshots/repository-changes.js";
import { beginCreating, jobEnded, snapshotsFor, snapshotsIn } from "../../../lifecycle/snapshots/snapshot-client.js";
import { foreignMount } from "../../../repository/mount-marks.js";
import { checkNameIsFree, snapshotMissing } from "../../../repository/write-snapshot.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";
import { archiveRoutes } from "./archive.js";
import { getSnapshotsRoute } from "./get-snapshots.js";
import { policyRoutes } from "./policies.js";
import { repositoryRoutes } from "./repositories.js";
import { restoreRoutes } from "./restore.js";
import { describeSnapshot } from "./snapshot-json.js";
import { parseSnapshotConfig, readNames } from "./snapshot-request.js";
import { snapshotStatusRoute } from "./status.js";

async function create(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const [id, repository] = [node.newId(), params.string("repository")!];
  const name = resolveDateMathName(params.string("snapshot")!, node.clock.now());
  const config = parseSnapshotConfig(request.json());
  const waits = params.boolean("wait_for_completion");
  await beginCreating(node, { id, repository, name, config }, masterTimeout(params));
  if (!waits) return { json: { accepted: true } };
  await jobEnded(node, id, request.signal);
  const snapshot = (await snapshotsIn(node, repository)).find(({ uuid }) => uuid === id);
  if (!snapshot) throw snapshotMissing(repository, name);
  return { json: { snapshot: describeSnapshot(node.cluster.state, snapshot, node.clock.now()) } };
}

async function clone(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const [repository, sourceName] = [params.string("repository")!, params.string("snapshot")!];
  const name = resolveDateMathName(params.string("target_snapshot")!, node.clock.now());
  const fields = new JsonFields(request.json(), "clone_snapshot", illegalArgument);
  const patterns = readNames(fields, "indices");
  const ignoresMissing = fields.boolean("ignore_unavailable");
  fields.finish();
  if (!patterns?.length) throw validationError("indices patterns are empty");
  const snapshots = await queryMaster(node, listSnapshots, repository, masterTimeout(params));
  const source = snapshots.find((each) => each.name === sourceName);
  if (!source) throw snapshotMissing(repository, sourceName);
  checkNameIsFree(repository, snapshots, name);
  const indices = selectNames(source.indices, patterns, (index) => {
    if (!ignoresMissing) throw indexNotFound(index);
  });
  if (indices.length === 0)
    throw illegalArgument(`No indices in the source snapshot [${sourceName}] matched [${patterns.join(", ")}]`);
  const id = node.newId();
  const job = { id, repository, name, source: { name: sourceName, uuid: source.uuid }, indices };
  await askMaster(node, startClone, job, masterTimeout(params));
  await jobEnded(node, id, request.signal);
  return ACKNOWLEDGED;
}

async function remove(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const repository = params.string("repository")!;
  const waits = params.boolean("wait_for_completion") ?? true;
  const patterns = params.list("snapshot") ?? [];
  if (patterns.length === 0) throw validationError("snapshots are missing");
  // Elsewhere these stand for every snapshot. Here only a wildcard may.
  if (patterns[0].startsWith("-") || patterns.includes("_all")) throw snapshotMissing(repository, patterns.join(","));
  repositoryRow(node.cluster.state, repository);
  const all = await snapshotsFor(node, repository, patterns, masterTimeout(params));
  const names = selectNames(
    all.map(({ name }) => name),
    patterns,
    (name) => {
      throw snapshotMissing(repository, name);
    },
  );
  const chosen = all.filter(({ name }) => names.includes(name));
  const ignoresForeignMounts = params.boolean("ignore_foreign_mounts");
  for (const snapshot of ignoresForeignMounts ? [] : chosen) {
    const obstacle = snapshot.job ? undefined : foreignMount(repository, snapshot, node.cluster.state.clusterUuid);
    if (obstacle) throw obstacle;
  }
  const snapshots = chosen.map(({ name, uuid }) => ({ name, uuid }));
  if (snapshots.length > 0) {
    const id = node.newId();
    await askMaster(node, startDeletion, { id, repository, snapshots, ignoresForeignMounts }, masterTimeout(params));
    if (waits) await jobEnded(node, id, request.signal);
  }
  return ACKNOWLEDGED;
}

const ONE = "/_snapshot/{repository}/{snapshot}";
const params = [...MASTER_PARAMS, "wait_for_completion"];

export const snapshotRoutes: Route[] = [
  ...repositoryRoutes,
  { methods: ["PUT", "POST"], privilege: "cluster:create_snapshot", paths: [ONE], params, handle: create },
  {
    methods: ["DELETE"],
    privilege: "cluster:manage",
    paths: [ONE],
    params: [...params, "ignore_foreign_mounts"],
    handle: remove,
  },
  {
    methods: ["PUT"],
    privilege: "cluster:manage",
    paths: [`${ONE}/_clone/{target_snapshot}`],
    params: MASTER_PARAMS,
    handle: clone,
  },
  getSnapshotsRoute,
  snapshotStatusRoute,
  ...restoreRoutes,
  ...archiveRoutes,
  ...policyRoutes,
];
