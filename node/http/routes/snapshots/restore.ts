import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { queryMaster } from "../../../cluster/master-actions.js";
import { flattenSettings } from "../../../cluster/settings/flat-settings.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { previewRestore, startRestore, type RestoreRequest } from "../../../lifecycle/snapshots/actions.js";
import { restoreOutcome } from "../../../lifecycle/snapshots/restore-progress.js";
import { stateWhen } from "../../../lifecycle/snapshots/snapshot-client.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { readNames, refuseFeatureStates } from "./snapshot-request.js";

const MAX_RENAME_LENGTH = 255;

export function readSettings(fields: JsonFields): Pick<RestoreRequest, "settings" | "ignoredSettings"> {
  return {
    settings: flattenSettings(fields.object("index_settings") ?? {}, "index."),
    ignoredSettings: readNames(fields, "ignore_index_settings") ?? [],
  };
}

function parseRestore(request: RestRequest, id: string): RestoreRequest {
  const fields = new JsonFields(request.json() ?? {}, "restore_snapshot", illegalArgument);
  const [pattern, replacement] = [fields.string("rename_pattern"), fields.string("rename_replacement")];
  if ((pattern === undefined) !== (replacement === undefined)) {
    throw illegalArgument("[rename_pattern] and [rename_replacement] must be given together");
  }
  if (Math.max(pattern?.length ?? 0, replacement?.length ?? 0) > MAX_RENAME_LENGTH) {
    throw illegalArgument(`[rename_pattern] and [rename_replacement] must not be longer than ${MAX_RENAME_LENGTH}`);
  }
  const restore = {
    id,
    repository: request.params.string("repository")!,
    snapshot: request.params.string("snapshot")!,
    indices: readNames(fields, "indices") ?? [],
    ignoreUnavailable: fields.boolean("ignore_unavailable") ?? false,
    rename: pattern === undefined ? undefined : { pattern, replacement: replacement! },
    includeAliases: fields.boolean("include_aliases") ?? true,
    includeGlobalState: fields.boolean("include_global_state") ?? false,
    keepsClosed: fields.boolean("replace_closed_indices") === false,
    partial: fields.boolean("partial") ?? false,
    ...readSettings(fields),
  };
  refuseFeatureStates(fields);
  fields.finish();
  return restore;
}

/** A restore under another name must not open an index to someone who may not read it. Returns the snapshot's UUID. */
async function authorize(node: NodeServices, restore: RestoreRequest, timeout?: number): Promise<string | undefined> {
  const { caller } = node;
  if (!caller?.isRestricted) return undefined;
  if (restore.includeGlobalState) caller.requireIndex("all", "*");
  const { snapshotUuid, sources, targets } = await queryMaster(node, previewRestore, restore, timeout);
  for (const name of sources) caller.requireIndex("read", name);
  for (const name of targets) caller.requireIndex("manage", name);
  return snapshotUuid;
}

export async function runRestore(
  request: RestRequest,
  node: NodeServices,
  restore: RestoreRequest,
): Promise<RestResponse> {
  const timeout = masterTimeout(request.params);
  const waits = request.params.boolean("wait_for_completion");
  const snapshotUuid = await authorize(node, restore, timeout);
  const { version } = await queryMaster(node, startRestore, { ...restore, snapshotUuid }, timeout);
  const state = await stateWhen(
    node,
    (each) => each.version >= version && (!waits || restoreOutcome(each, restore.id) !== undefined),
    request.signal,
  );
  if (!waits) return { json: { accepted: true } };
  const { indices, total, failures } = restoreOutcome(state, restore.id)!;
  const failed = failures.length;
  const shards = { total, failed, successful: total - failed, failures: failed > 0 ? failures : undefined };
  return { json: { snapshot: { snapshot: restore.snapshot, indices, shards } } };
}

export const restoreRoutes: Route[] = [
  {
    methods: ["POST"],
    privilege: "cluster:manage",
    paths: ["/_snapshot/{repository}/{snapshot}/_restore"],
    params: [...MASTER_PARAMS, "wait_for_completion"],
    handle: (request, node) => runRestore(request, node, parseRestore(request, node.newId())),
  },
];
