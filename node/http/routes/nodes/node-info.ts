import { illegalArgument } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import type { NodeInfo } from "../../../cluster/cluster-state.js";
import { renderSettings } from "../../../cluster/settings/flat-settings.js";
import { askNodes, type NodeAnswers } from "../../../coordinator/admin/ask-nodes.js";
import { nodeDetails, type NodeDetails } from "../../../coordinator/admin/node-actions.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { chooseMetrics } from "../../metric-parameter.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { claimedVersion } from "./identity.js";
import { nodesResponse, selectedNodes, timeoutOf } from "./nodes-request.js";

const INFO_METRICS = {
  measured: ["settings", "os", "process", "jvm", "thread_pool", "transport", "http", "plugins", "indices", "ingest"],
  absent: ["_none", "name", "aggregations", "remote_cluster_server"],
} as const;

type InfoMetric = (typeof INFO_METRICS.measured)[number];

/** The cluster state holds these, so that a client that sniffs for nodes waits for none of them. */
const KNOWN_HERE: readonly InfoMetric[] = ["transport", "http", "plugins", "ingest"];

const OTHER_APIS = ["usage", "hotthreads", "cpu_profile"];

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
  const nodes = selectedNodes(node, firstIsMetrics ? [] : first);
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

export const nodeInfoRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_nodes", "/_nodes/{nodes}", "/_nodes/{nodes}/{metrics}", "/_nodes/{nodes}/info/{metrics}"],
    params: ["timeout", "flat_settings"],
    handle: nodesInfo,
  },
];
