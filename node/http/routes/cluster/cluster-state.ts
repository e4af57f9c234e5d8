import { createHash } from "node:crypto";
import { illegalArgument } from "../../../base/errors.js";
import { own, type Json, type JsonObject } from "../../../base/json.js";
import { isDataNode } from "../../../cluster/allocation/tiers.js";
import { hasBlock, INDEX_BLOCKS, READ_ONLY_CLUSTER, isReadOnly, type Block } from "../../../cluster/blocks.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { pendingTasks, queryMaster, type PendingTask } from "../../../cluster/master-actions.js";
import { renderLegacyTemplate } from "../../../cluster/metadata/template-json.js";
import { renderSettings } from "../../../cluster/settings/flat-settings.js";
import { storedScripts } from "../../../cluster/stored-scripts.js";
import { describeGroups, groupBy } from "../../../base/group-by.js";
import { describeMember } from "../../../coordinator/admin/node-json.js";
import { copiesOf, describeCopy, everyCopyOf } from "../../../coordinator/admin/routing-json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { formatDuration } from "../../human-units.js";
import { EVERY_INDEX, INDICES_PARAMS, MASTER_PARAMS, masterTimeout, requestedIndices } from "../../indices-options.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../../route.js";

interface Selection {
  readonly state: ClusterState;
  readonly indices: readonly IndexMetadata[];
  readonly flat: boolean;
}

type ShownBlock = Pick<Block, "id" | "description" | "levels">;

const NO_MASTER: ShownBlock = { id: 2, description: "no master", levels: ["write", "metadata_write"] };

function byName(indices: readonly IndexMetadata[], describe: (index: IndexMetadata) => Json): JsonObject {
  return Object.fromEntries(indices.map((index) => [index.name, describe(index)]));
}

function byShard(values: readonly Json[]): JsonObject {
  return Object.fromEntries(values.entries());
}

function describeBlocks(blocks: readonly ShownBlock[]): JsonObject {
  return Object.fromEntries(blocks.map(({ id, description, levels }) => [id, { description, levels }]));
}

function blocks({ state, indices }: Selection): JsonObject {
  const blocksOf = (index: IndexMetadata): Block[] => INDEX_BLOCKS.filter((block) => hasBlock(index, block));
  const blocked = indices.filter((index) => blocksOf(index).length > 0);
  const global = [
    ...(state.masterNodeId === undefined ? [NO_MASTER] : []),
    ...(isReadOnly(state) ? [READ_ONLY_CLUSTER] : []),
  ];
  return {
    global: global.length > 0 ? describeBlocks(global) : undefined,
    indices: blocked.length > 0 ? byName(blocked, (index) => describeBlocks(blocksOf(index))) : undefined,
  };
}

function metadata({ state, indices, flat }: Selection): JsonObject {
  const templates = Array.from(
    state.legacyTemplates,
    ([name, template]) => [name, renderLegacyTemplate(template, flat)] as const,
  );
  return {
    cluster_uuid: state.clusterUuid,
    templates: Object.fromEntries(templates),
    stored_scripts: Object.fromEntries(Array.from(storedScripts(state), ([id, script]) => [id, { ...script }])),
    indices: byName(indices, (index) => ({
      state: index.state,
      mapping_version: index.mappingVersion,
      settings_version: index.settingsVersion,
      routing_num_shards: index.routingShards,
      settings: renderSettings(index.settings, flat),
      mappings: { _doc: index.mapping },
      aliases: [...index.aliases.keys()],
      primary_terms: byShard(index.primaryTerms),
      in_sync_allocations: byShard(index.inSync.map((copies) => copies.map(({ allocationId }) => allocationId))),
    })),
  };
}

function routingTable({ state, indices }: Selection): JsonObject {
  const shardsOf = (index: IndexMetadata): JsonObject =>
    describeGroups(
      copiesOf(state, [index]),
      ({ shard }) => shard,
      (copies) => copies.map(describeCopy),
    );
  return { indices: byName(indices, (index) => ({ shards: shardsOf(index) })) };
}

function routingNodes({ state, indices }: Selection): JsonObject {
  const byNode = groupBy(everyCopyOf(state, indices), ({ copy }) => copy.nodeId);
  const on = (nodeId: string | undefined): Json => byNode.get(nodeId)?.map(describeCopy) ?? [];
  const dataNodes = [...state.nodes.values()].filter(isDataNode);
  return { unassigned: on(undefined), nodes: Object.fromEntries(dataNodes.map(({ id }) => [id, on(id)])) };
}

function nodes({ state }: Selection): JsonObject {
  return Object.fromEntries(Array.from(state.nodes, ([id, info]) => [id, describeMember(info)]));
}

/** The same on every node that has this version. */
function stateUuid({ clusterUuid, epoch, version }: ClusterState): string {
  return createHash("sha256").update(`${clusterUuid}/${epoch}/${version}`).digest("base64url").slice(0, 22);
}

const METRICS: Record<string, (selection: Selection) => JsonObject> = {
  version: ({ state }) => ({ version: state.version, state_uuid: stateUuid(state) }),
  master_node: ({ state }) => ({ master_node: state.masterNodeId ?? null }),
  cluster_manager_node: ({ state }) => ({ cluster_manager_node: state.masterNodeId ?? null }),
  blocks: (selection) => ({ blocks: blocks(selection) }),
  nodes: (selection) => ({ nodes: nodes(selection) }),
  metadata: (selection) => ({ metadata: metadata(selection) }),
  routing_table: (selection) => ({ routing_table: routingTable(selection) }),
  routing_nodes: (selection) => ({ routing_nodes: routingNodes(selection) }),
};

export function describeState(
  state: ClusterState,
  indices: readonly IndexMetadata[],
  metrics: readonly string[],
  flat: boolean,
): JsonObject {
  const parts = (metrics.includes("_all") ? Object.keys(METRICS) : metrics).flatMap((name) => {
    const render = own(METRICS, name);
    if (!render) throw illegalArgument(`[_cluster/state] does not support the metric [${name}]`);
    return Object.entries(render({ state, indices, flat }));
  });
  return { cluster_uuid: state.clusterUuid, ...Object.fromEntries(parts) };
}

/** This node's own view, so it answers without a master too. */
function clusterState({ params }: RestRequest, node: NodeServices): RestResponse {
  const { state } = node.cluster;
  const indices = requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false, ignoreUnavailable: true });
  const described = describeState(
    state,
    indices,
    params.list("metric") ?? ["_all"],
    params.boolean("flat_settings") ?? false,
  );
  return { json: { cluster_name: state.clusterName, ...described } };
}

/** With `local`, those of this node, which has none unless it is the master. */
export async function waitingChanges(params: Parameters, node: NodeServices): Promise<readonly PendingTask[]> {
  if (params.boolean("local") && node.cluster.state.masterNodeId !== node.transport.localNodeId) return [];
  const { tasks } = await queryMaster(node, pendingTasks, undefined, masterTimeout(params));
  if (node.caller?.allowsIndex(undefined, "*") ?? true) return tasks;
  // What follows the kind of change may be the name of any index.
  return tasks.map((task) => ({ ...task, source: task.source.split(" ", 1)[0] }));
}

async function listPendingTasks({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const tasks = (await waitingChanges(params, node)).map(({ insertOrder, source, executing, waitMillis }) => ({
    insert_order: insertOrder,
    // The master takes changes in the order in which they came.
    priority: "NORMAL",
    source,
    executing,
    time_in_queue_millis: Math.round(waitMillis),
    time_in_queue: formatDuration(Math.round(waitMillis)),
  }));
  return { json: { tasks } };
}

export const clusterStateRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_cluster/state", "/_cluster/state/{metric}", "/_cluster/state/{metric}/{index}"],
    params: [...INDICES_PARAMS, ...MASTER_PARAMS, "local", "flat_settings"],
    handle: clusterState,
  },
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_cluster/pending_tasks"],
    params: [...MASTER_PARAMS, "local"],
    handle: listPendingTasks,
  },
];
