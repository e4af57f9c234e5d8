import { illegalArgument, indexNotFound, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import { allShardsActive } from "../../../cluster/active-shards.js";
import { unmatchedFilters } from "../../../cluster/allocation/unmatched-filters.js";
import { checkBlocks } from "../../../cluster/blocks.js";
import type { IndexMetadata } from "../../../cluster/cluster-state.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import {
  askMaster,
  createIndex,
  deleteIndices,
  setIndexState,
  updateSettings,
} from "../../../cluster/master-actions.js";
import { renderAliases } from "../../../cluster/metadata/alias-json.js";
import { readDefinition } from "../../../cluster/metadata/template-json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { awaitEarlierWrites } from "../../../lifecycle/node-quiet.js";
import { requireNewIndex } from "../../../security/alias-rules.js";
import {
  INDICES_PARAMS,
  MASTER_PARAMS,
  masterTimeout,
  METADATA_DEFAULTS,
  OPEN,
  refuseWildcards,
  requestedIndices,
  type IndicesDefaults,
} from "../../indices-options.js";
import { ACKNOWLEDGED, type Parameters, type RestRequest, type RestResponse, type Route } from "../../route.js";
import { renderIndexSettings } from "./index-settings.js";
import { shardWaiter } from "./shard-waiter.js";

const CLOSED = { open: false, closed: true, hidden: false };
const BLOCKS = ["metadata", "read", "read_only", "write"];
const FEATURES = ["aliases", "mappings", "settings"];

function namedIndices(params: Parameters, node: NodeServices, defaults: IndicesDefaults): IndexMetadata[] {
  const expressions = params.list("index") ?? [];
  if (expressions.length === 0) throw validationError("index / indices is missing");
  refuseWildcards(expressions, node);
  return requestedIndices(params, node, { forbidClosed: false, ...defaults });
}

function uuids(indices: readonly IndexMetadata[]): string[] {
  return indices.map((index) => index.uuid);
}

async function create(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const providedName = request.params.string("index") ?? "";
  const name = resolveDateMathName(providedName, node.clock.now());
  const fields = new JsonFields(request.json() ?? {}, "create index");
  const definition = readDefinition(fields);
  fields.finish();
  if (node.caller) requireNewIndex(node.caller, name, definition);
  const waitForShards = shardWaiter(request.params, node);
  await askMaster(node, createIndex, { name, providedName, ...definition }, masterTimeout(request.params));
  for (const warning of unmatchedFilters(node.cluster.state, node.settings, [name])) request.warn(warning);
  return { json: { acknowledged: true, shards_acknowledged: await waitForShards([name]), index: name } };
}

function get({ params }: RestRequest, node: NodeServices): RestResponse {
  const features = params.list("features") ?? FEATURES;
  const unknown = features.find((feature) => !FEATURES.includes(feature));
  if (unknown !== undefined) throw illegalArgument(`Invalid features specified [${unknown}]`);
  const describe = (index: IndexMetadata): JsonObject => {
    checkBlocks(node.cluster.state, index, "metadata_read");
    return {
      aliases: features.includes("aliases") && index.dataStream === undefined ? renderAliases(index.aliases) : {},
      mappings: features.includes("mappings") ? index.mapping : {},
      ...(features.includes("settings") ? renderIndexSettings(index, params) : { settings: {} }),
      data_stream: index.dataStream,
    };
  };
  const indices = requestedIndices(params, node, { expand: OPEN, forbidClosed: false });
  return { json: Object.fromEntries(indices.map((index) => [index.name, describe(index)])) };
}

function exists({ params }: RestRequest, node: NodeServices): RestResponse {
  if (requestedIndices(params, node, METADATA_DEFAULTS).length > 0) return { json: {} };
  throw indexNotFound(params.string("index") ?? "");
}

async function remove({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const indices = namedIndices(params, node, { ...METADATA_DEFAULTS, forbidAliases: true });
  await askMaster(node, deleteIndices, { indexUuids: uuids(indices) }, masterTimeout(params));
  return ACKNOWLEDGED;
}

async function open({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const indices = namedIndices(params, node, { expand: CLOSED });
  const waitForShards = shardWaiter(params, node);
  await askMaster(node, setIndexState, { indexUuids: uuids(indices), state: "open" }, masterTimeout(params));
  return { json: { acknowledged: true, shards_acknowledged: await waitForShards(indices.map(({ name }) => name)) } };
}

async function close({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const indices = namedIndices(params, node, { expand: OPEN });
  const waitForShards = shardWaiter(params, node);
  // An index that has lost a shard is often closed in order to restore it, and would only run out the timeout.
  const whole = indices.filter((index) => allShardsActive(node.cluster.state, index, 1));
  await askMaster(node, setIndexState, { indexUuids: uuids(indices), state: "close" }, masterTimeout(params));
  const areActive = (await waitForShards(whole.map(({ name }) => name))) && whole.length === indices.length;
  const closed = Object.fromEntries(indices.map(({ name }) => [name, { closed: true }]));
  return { json: { acknowledged: true, shards_acknowledged: areActive, indices: closed } };
}

async function addBlock({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const block = params.string("block") ?? "";
  if (!BLOCKS.includes(block)) throw illegalArgument(`No block found with name [${block}]`);
  const indices = namedIndices(params, node, { expand: OPEN });
  await askMaster(
    node,
    updateSettings,
    {
      indexUuids: uuids(indices),
      settings: { [`index.blocks.${block}`]: "true" },
    },
    masterTimeout(params),
  );
  if (block === "write" || block === "read_only") await awaitEarlierWrites(node);
  const blocked = indices.map(({ name }) => ({ name, blocked: true }));
  return { json: { acknowledged: true, shards_acknowledged: true, indices: blocked } };
}

const CHANGE_PARAMS = [...INDICES_PARAMS, ...MASTER_PARAMS];
const READ_PARAMS = [...CHANGE_PARAMS, "local", "flat_settings", "include_defaults", "features"];

export const indexRoutes: Route[] = [
  {
    methods: ["PUT"],
    privilege: "index:create_index",
    paths: ["/{index}"],
    params: [...MASTER_PARAMS, "wait_for_active_shards"],
    handle: create,
  },
  { methods: ["GET"], privilege: "index:view_index_metadata", paths: ["/{index}"], params: READ_PARAMS, handle: get },
  {
    methods: ["HEAD"],
    privilege: "index:view_index_metadata",
    paths: ["/{index}"],
    params: READ_PARAMS,
    handle: exists,
  },
  { methods: ["DELETE"], privilege: "index:delete_index", paths: ["/{index}"], params: CHANGE_PARAMS, handle: remove },
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/{index}/_open"],
    params: [...CHANGE_PARAMS, "wait_for_active_shards"],
    handle: open,
  },
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/{index}/_close"],
    params: [...CHANGE_PARAMS, "wait_for_active_shards"],
    handle: close,
  },
  {
    methods: ["PUT"],
    privilege: "index:manage",
    paths: ["/{index}/_block/{block}"],
    params: CHANGE_PARAMS,
    handle: addBlock,
  },
];
