import { illegalArgument } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import type { NodeInfo } from "../../../cluster/cluster-state.js";
import { healthOf } from "../../../cluster/health.js";
import { selectNodes } from "../../../cluster/node-selector.js";
import { renderSettings } from "../../../cluster/settings/flat-settings.js";
import { askNodes, nodesSummary, type NodeAnswers } from "../../../coordinator/admin/ask-nodes.js";
import { CLUSTER_METRICS, describeIndices, describeNodes } from "../../../coordinator/admin/cluster-stats.js";
import { describeGroups } from "../../../base/group-by.js";
import {
  STATS_TIMEOUT_MILLIS,
  sumStats,
  withSearchGroups,
  type StatsGroup,
} from "../../../coordinator/admin/index-stats.js";
import {
  nodeDetails,
  nodeStats,
  type MeasuredCopy,
  type NodeDetails,
  type NodeMetric,
} from "../../../coordinator/admin/node-actions.js";
import { nodeIp } from "../../../coordinator/admin/node-address.js";
import { survey } from "../../../coordinator/admin/survey.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { choiceParameter } from "../../choice-parameter.js";
import { withUnits } from "../../human-units.js";
import { chooseGroups, chooseMetrics, INERT_STATS_PARAMS, type MetricNames } from "../../metric-parameter.js";
import type { Parameters, RestRequest, RestResponse, Route } from "../../route.js";
import { claimedVersion } from "./identity.js";

const INFO_METRICS = {
  measured: ["settings", "os", "process", "jvm", "thread_pool", "transport", "http", "plugins", "indices", "ingest"],
  absent: ["_none", "name", "aggregations", "remote_cluster_server"],
} as const;

type InfoMetric = (typeof INFO_METRICS.measured)[number];

/** The cluster state holds these, so that a client that sniffs for nodes waits for none of them. */
const KNOWN_HERE: readonly InfoMetric[] = ["transport", "http", "plugins", "ingest"];

const STATS_METRICS: MetricNames<NodeMetric> = {
  measured: [
    ...(["indices", "os", "process", "jvm", "thread_pool", "fs", "transport", "http"] as const),
    ...(["breaker", "discovery", "indexing_pressure", "admission", "adaptive_selection", "ingest"] as const),
  ],
  absent: ["_none", "script", "script_cache", "repositories", "allocations"],
};

const OTHER_APIS = ["usage", "hotthreads", "cpu_profile"];

function selected({ cluster, transport }: NodeServices, selectors: readonly string[] = []): NodeInfo[] {
  return selectNodes(cluster.state, selectors, transport.localNodeId);
}

function timeoutOf(params: Parameters): number {
  return params.duration("timeout") ?? STATS_TIMEOUT_MILLIS;
}

function nodesResponse<Response>(
  params: Parameters,
  node: NodeServices,
  outcome: NodeAnswers<Response>,
  describe: (response: Response, info: NodeInfo) => JsonObject,
): RestResponse {
  const entries = outcome.answers.map(({ info, response }) => {
    const { name, host, roles, attributes, transportAddress: transport_address } = info;
    return [
      info.id,
      { name, transport_address, host, ip: nodeIp(info), roles, attributes, ...describe(response, info) },
    ] as const;
  });
  const nodes = withUnits(params, Object.fromEntries(entries));
  return { json: { _nodes: nodesSummary(outcome), cluster_name: node.cluster.state.clusterName, nodes } };
}

function infoSections(
  info: NodeInfo,
  details: NodeDetails | undefined,
  flat: boolean,
  processors: readonly string[],
): Record<InfoMetric, JsonObject> {
  const pools = Object.entries(details?.threadCounts ?? {}).map(([name, size]) => [name, { size }] as const);
  return {
    settings: { settings: renderSettings(details?.settings ?? {}, flat) },
    os: { os: details?.os },
    process: { process: details?.runtime && { id: details.runtime.pid } },
    jvm: { jvm: details?.runtime },
    thread_pool: { thread_pool: Object.fromEntries(pools) },
    transport: { transport: { publish_address: info.transportAddress, profiles: {} } },
    http: { http: info.httpAddress === undefined ? undefined : { publish_address: info.httpAddress } },
    ingest: { ingest: { processors: processors.map((type) => ({ type })) } },
    plugins: { plugins: [], modules: [] },
    indices: { total_indexing_buffer_in_bytes: details?.indexingBufferBytes },
  };
}

async function nodesInfo({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const names: readonly string[] = ["_all", ...INFO_METRICS.measured, ...INFO_METRICS.absent];
  const first = params.list("nodes");
  const other = first?.find((name) => OTHER_APIS.includes(name));
  if (other !== undefined) throw illegalArgument(`[_nodes] does not support [${other}]`);
  // In `/_nodes/x`, x is metrics if it can be, and otherwise nodes.
  const firstIsMetrics = !params.list("metrics") && first?.every((name) => names.includes(name));
  const base = firstIsMetrics ? "/_nodes" : `/_nodes/${first?.join(",")}`;
  const metrics = chooseMetrics(INFO_METRICS, firstIsMetrics ? first : params.list("metrics"), base);
  const nodes = selected(node, firstIsMetrics ? [] : first);
  const flat = params.boolean("flat_settings") ?? false;
  const timeout = timeoutOf(params);
  const outcome: NodeAnswers<NodeDetails | undefined> = metrics.every((metric) => KNOWN_HERE.includes(metric))
    ? { answers: nodes.map((info) => ({ info, response: undefined })), failures: [] }
    : await askNodes(node, nodes, nodeDetails, undefined, timeout);
  const processors = metrics.includes("ingest")
    ? Object.keys((await import("../../../ingest/processors.js")).PROCESSORS)
    : [];
  return nodesResponse(params, node, outcome, (details, info) => {
    const sections = infoSections(info, details, flat, processors);
    return {
      version: claimedVersion(node),
      trawl: details && { version: details.trawlVersion },
      ...Object.fromEntries(metrics.flatMap((metric) => Object.entries(sections[metric]))),
    };
  });
}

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
  const outcome = await askNodes(node, selected(node, params.list("nodes")), nodeStats, wanted, timeoutOf(params));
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
  const { nodes, stats } = await survey(node, selected(node, params.list("nodes")), CLUSTER_METRICS, timeoutOf(params));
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

export const nodeRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_nodes", "/_nodes/{nodes}", "/_nodes/{nodes}/{metrics}", "/_nodes/{nodes}/info/{metrics}"],
    params: ["timeout", "flat_settings"],
    handle: nodesInfo,
  },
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
