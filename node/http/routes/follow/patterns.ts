import { validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import { checkIndexSettings } from "../../../cluster/index-settings.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { applyUpdate, flattenSettings, renderSettings } from "../../../cluster/settings/flat-settings.js";
import { rowsOf } from "../../../cluster/tables.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { listRemoteIndices } from "../../../lifecycle/follow/actions.js";
import {
  activatePattern,
  AUTO_FOLLOW,
  deletePattern,
  followerName,
  patternNamed,
  putPattern,
  type AutoFollowPattern,
  type PatternDefinition,
} from "../../../lifecycle/follow/auto-follow.js";
import { checkOverrides } from "../../../lifecycle/follow/carried-settings.js";
import { readParameters } from "../../../lifecycle/follow/parameters.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

const MAX_NAME_BYTES = 255;
const MAX_INDEX_PATTERNS = 100;

function readDefinition(request: RestRequest): PatternDefinition {
  const fields = new JsonFields(request.json(), "put_auto_follow_pattern_request");
  const definition = {
    remote: fields.string("remote_cluster") ?? fields.missing("remote_cluster"),
    patterns: fields.strings("leader_index_patterns") ?? [],
    exclusions: fields.strings("leader_index_exclusion_patterns") ?? [],
    followPattern: fields.string("follow_index_pattern"),
    settings: flattenSettings(fields.object("settings") ?? {}, "index."),
    parameters: readParameters(fields),
  };
  fields.finish();
  if (definition.patterns.length === 0) throw validationError("[leader_index_patterns] is missing");
  if (definition.patterns.length + definition.exclusions.length > MAX_INDEX_PATTERNS) {
    throw validationError(`there may be at most [${MAX_INDEX_PATTERNS}] index patterns`);
  }
  checkOverrides(definition.settings);
  checkIndexSettings(applyUpdate({}, definition.settings));
  return definition;
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { transport, caller } = node;
  const name = request.params.string("name") ?? "";
  if (name.includes(",")) throw validationError("[name] name must not contain a ','");
  if (name.startsWith("_")) throw validationError("[name] name must not start with '_'");
  if (Buffer.byteLength(name) > MAX_NAME_BYTES) throw validationError(`[name] name is too long (> ${MAX_NAME_BYTES})`);
  const definition = readDefinition(request);
  for (const pattern of definition.patterns)
    caller?.requireIndex("manage_follow_index", followerName(definition, pattern));
  const existing = await transport.send(transport.localNodeId, listRemoteIndices, definition.remote, request.signal);
  await askMaster(node, putPattern, { name, definition, existing }, masterTimeout(request.params));
  return ACKNOWLEDGED;
}

function render(pattern: AutoFollowPattern): JsonObject {
  const settings = applyUpdate({}, pattern.settings);
  return {
    active: pattern.isActive,
    remote_cluster: pattern.remote,
    leader_index_patterns: pattern.patterns,
    leader_index_exclusion_patterns: pattern.exclusions,
    follow_index_pattern: pattern.followPattern,
    settings: Object.keys(settings).length > 0 ? renderSettings(settings) : undefined,
    ...pattern.parameters,
  };
}

function get({ params }: RestRequest, { cluster: { state } }: NodeServices): RestResponse {
  const named = params.string("name");
  const names = named === undefined ? [...rowsOf(state, AUTO_FOLLOW).keys()].sort() : [named];
  return { json: { patterns: names.map((name) => ({ name, pattern: render(patternNamed(state, name)) })) } };
}

async function remove({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  await askMaster(node, deletePattern, { name: params.string("name") ?? "" }, masterTimeout(params));
  return ACKNOWLEDGED;
}

function activating(isActive: boolean): Route["handle"] {
  return async ({ params }, node) => {
    await askMaster(node, activatePattern, { name: params.string("name") ?? "", isActive }, masterTimeout(params));
    return ACKNOWLEDGED;
  };
}

const common = { privilege: "cluster:manage_ccr", params: MASTER_PARAMS } as const;
const PATH = "/_ccr/auto_follow/{name}";

export const patternRoutes: Route[] = [
  { ...common, methods: ["PUT"], paths: [PATH], handle: put },
  { ...common, methods: ["GET"], paths: ["/_ccr/auto_follow", PATH], handle: get },
  { ...common, methods: ["DELETE"], paths: [PATH], handle: remove },
  { ...common, methods: ["POST"], paths: [`${PATH}/pause`], handle: activating(false) },
  { ...common, methods: ["POST"], paths: [`${PATH}/resume`], handle: activating(true) },
];
