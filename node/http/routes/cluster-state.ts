import { illegalArgument } from "../../base/errors.js";
import { own, type Json, type JsonObject } from "../../base/json.js";
import { INDEX_BLOCKS, READ_ONLY_CLUSTER, isReadOnly, type Block } from "../../cluster/blocks.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { renderLegacyTemplate } from "../../cluster/metadata/template-json.js";
import { renderSettings } from "../../cluster/settings/flat-settings.js";
import { copiesOf, type CopyAddress } from "../../coordinator/admin/broadcast.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { EVERY_INDEX, INDICES_PARAMS, MASTER_PARAMS, requestedIndices } from "../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../route.js";

interface Selection {
  readonly state: ClusterState;
  readonly indices: readonly IndexMetadata[];
  readonly flat: boolean;
}

export function describeCopy({ index, shard, copy }: CopyAddress): JsonObject {
  return {
    state: copy.state.toUpperCase(),
    primary: copy.primary,
    node: copy.nodeId ?? null,
    relocating_node: null,
    shard,
    index: index.name,
    allocation_id: copy.allocationId && { id: copy.allocationId },
  };
}

function byName(indices: readonly IndexMetadata[], describe: (index: IndexMetadata) => Json): JsonObject {
  return Object.fromEntries(indices.map((index) => [index.name, describe(index)]));
}

function byShard(values: readonly Json[]): JsonObject {
  return Object.fromEntries(values.entries());
}

function describeBlocks(blocks: readonly Block[]): JsonObject {
  return Object.fromEntries(blocks.map(({ id, description, levels }) => [id, { description, levels }]));
}

function blocks({ state, indices }: Selection): JsonObject {
  const blocksOf = (index: IndexMetadata): Block[] =>
    INDEX_BLOCKS.filter(({ setting }) => index.settings[setting] === "true");
  const blocked = indices.filter((index) => blocksOf(index).length > 0);
  return {
    global: isReadOnly(state) ? describeBlocks([READ_ONLY_CLUSTER]) : undefined,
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
    indices: byName(indices, (index) => ({
      state: index.state,
      mapping_version: index.mappingVersion,
      settings_version: index.settingsVersion,
      routing_num_shards: index.routingShards,
      settings: renderSettings(index.settings, flat),
      mappings: { _doc: index.mapping },
      aliases: [...index.aliases.keys()],
      primary_terms: byShard(index.primaryTerms),
      in_sync_allocations: byShard(index.inSyncAllocationIds),
    })),
  };
}

function routingTable({ state, indices }: Selection): JsonObject {
  const shardsOf = (index: IndexMetadata): Json[] =>
    (state.routing.get(index.uuid) ?? []).map((copies, shard) =>
      copies.map((copy) => describeCopy({ index, shard, copy })),
    );
  return { indices: byName(indices, (index) => ({ shards: byShard(shardsOf(index)) })) };
}

function routingNodes({ state, indices }: Selection): JsonObject {
  const copies = copiesOf(state, indices);
  const on = (nodeId: string | undefined): Json =>
    copies.filter(({ copy }) => copy.nodeId === nodeId).map(describeCopy);
  return { unassigned: on(undefined), nodes: Object.fromEntries(Array.from(state.nodes.keys(), (id) => [id, on(id)])) };
}

const METRICS: Record<string, (selection: Selection) => Json | undefined> = {
  version: ({ state }) => state.version,
  master_node: ({ state }) => state.masterNodeId,
  blocks,
  nodes: ({ state }) =>
    Object.fromEntries(
      Array.from(state.nodes, ([id, { name, attributes, roles }]) => [id, { name, attributes, roles }]),
    ),
  metadata,
  routing_table: routingTable,
  routing_nodes: routingNodes,
};

function clusterState({ params }: RestRequest, node: NodeServices): RestResponse {
  const { state } = node.cluster;
  const indices = requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false, ignoreUnavailable: true });
  const selection = { state, indices, flat: params.boolean("flat_settings") ?? false };
  const requested = params.list("metric") ?? ["_all"];
  const parts = (requested.includes("_all") ? Object.keys(METRICS) : requested).map((name) => {
    const render = own(METRICS, name);
    if (!render) throw illegalArgument(`[_cluster/state] does not support the metric [${name}]`);
    return [name, render(selection)] as const;
  });
  return { json: { cluster_name: state.clusterName, cluster_uuid: state.clusterUuid, ...Object.fromEntries(parts) } };
}

export const clusterStateRoutes: Route[] = [
  {
    methods: ["GET"],
    paths: ["/_cluster/state", "/_cluster/state/{metric}", "/_cluster/state/{metric}/{index}"],
    params: [...INDICES_PARAMS, ...MASTER_PARAMS, "local", "flat_settings"],
    handle: clusterState,
  },
];
