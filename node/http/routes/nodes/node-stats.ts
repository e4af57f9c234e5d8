import type { JsonObject } from "../../../base/json.js";
import { healthOf } from "../../../cluster/health.js";
import { askNodes, nodesSummary } from "../../../coordinator/admin/ask-nodes.js";
import { CLUSTER_METRICS, describeIndices, describeNodes } from "../../../coordinator/admin/cluster-stats.js";
import { describeGroups } from "../../../base/group-by.js";
import { sumStats, withSearchGroups, type StatsGroup } from "../../../coordinator/admin/index-stats.js";
import { nodeStats, type MeasuredCopy, type NodeMetric } from "../../../coordinator/admin/node-actions.js";
import { survey } from "../../../coordinator/admin/survey.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { choiceParameter } from "../../checked-parameters.js";
import { withUnits } from "../../human-units.js";
import { chooseGroups, chooseMetrics, INERT_STATS_PARAMS, type MetricNames } from "../../metric-parameter.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { claimedVersion } from "./identity.js";
import { nodesResponse, selectedNodes, timeoutOf } from "./nodes-request.js";

const STATS_METRICS: MetricNames<NodeMetric> = {
  measured: [
    ...(["indices", "os", "process", "jvm", "thread_pool", "fs", "transport", "http"] as const),
    ...(["breaker", "discovery", "indexing_pressure", "admission", "adaptive_selection", "ingest"] as const),
  ],
  absent: ["_none", "script", "script_cache", "repositories", "allocations"],
};

function breakDown(copies: readonly MeasuredCopy[], groups: readonly StatsGroup[], level: string): JsonObject {
  const sum = (some: readonly MeasuredCopy[]): JsonObject =>
    sumStats(
      some.map(({ figures }) => figures),
      groups,
    );
  const byShard = (some: readonly MeasuredCopy[]): JsonObject[] => some.map((copy) => ({ [copy.shard]: sum([copy]) }));
  return {
    [level]: describeGroups<MeasuredCopy, JsonObject | JsonObject[]>(
      copies,
      ({ index }) => index,
      level === "indices" ? sum : byShard,
    ),
  };
}

async function nodesStats({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const metrics = chooseMetrics(STATS_METRICS, params.list("metrics"), "/_nodes/stats");
  const groups = chooseGroups(params.list("index_metrics"), `/_nodes/stats/${params.string("metrics")}`);
  const level = choiceParameter(params, "level", ["node", "indices", "shards"]) ?? "node";
  const searchGroups = params.list("groups");
  const wanted: readonly NodeMetric[] =
    (level !== "node" || searchGroups) && metrics.includes("indices") ? [...metrics, "copies"] : metrics;
  const outcome = await askNodes(node, selectedNodes(node, params.list("nodes")), nodeStats, wanted, timeoutOf(params));
  const isKnown = ({ index }: { readonly index: string }): boolean =>
    node.cluster.state.indices.has(index) || (node.caller?.allowsIndex(undefined, index) ?? true);
  return nodesResponse(params, node, outcome, ({ copies, indices, breaker, admission, ...stats }) => ({
    ...stats,
    admission: admission && { ...admission, rejected_documents: admission.rejected_documents.filter(isKnown) },
    breakers: breaker,
    indices: indices && {
      ...withSearchGroups(
        sumStats([indices], groups),
        copies?.filter(isKnown).map(({ figures }) => figures) ?? [],
        searchGroups,
      ),
      ...(copies && level !== "node" && breakDown(copies.filter(isKnown), groups, level)),
    },
  }));
}

async function clusterStats({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { state } = unrestricted(node).cluster;
  const { nodes, stats } = await survey(
    node,
    selectedNodes(node, params.list("nodes")),
    CLUSTER_METRICS,
    timeoutOf(params),
  );
  const answered = nodes.filter((each) => each.stats);
  const json = {
    _nodes: nodesSummary(stats),
    cluster_name: state.clusterName,
    cluster_uuid: state.clusterUuid,
    timestamp: node.clock.now(),
    status: healthOf(state, [...state.indices.values()]).status,
    indices: describeIndices(state, answered),
    nodes: { versions: [claimedVersion(node)], ...describeNodes(answered) },
  };
  return { json: withUnits(params, json) };
}

export const nodeStatsRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_nodes/stats", "/_nodes/{nodes}/stats"].flatMap((path) => [
      path,
      `${path}/{metrics}`,
      `${path}/{metrics}/{index_metrics}`,
    ]),
    params: [...INERT_STATS_PARAMS, "timeout", "level", "groups"],
    handle: nodesStats,
  },
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_cluster/stats", "/_cluster/stats/nodes/{nodes}"],
    params: ["timeout", "flat_settings"],
    handle: clusterStats,
  },
];
