import { createHash } from "node:crypto";
import { createRequire } from "node:module";
import { illegalArgument } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { NodeInfo } from "../../cluster/cluster-state.js";
import { selectNodes } from "../../cluster/node-selector.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { RestRequest, RestResponse, Route } from "../route.js";

/** The version whose API Trawl speaks. Old clients that refuse it can be told another with `compatibility.version`. */
export const ELASTICSEARCH_VERSION = "8.19.0";

const NODE_METRICS = ["_all", "_none", "http", "process"];
/** Asking for these is no error, but there is nothing to show. */
const ABSENT_NODE_METRICS = ["settings", "os", "jvm", "thread_pool", "transport", "plugins", "ingest", "indices"];

function trawlVersion(): string {
  return (createRequire(import.meta.url)("../../../../package.json") as { version: string }).version;
}

function claimedVersion({ settings }: NodeServices): string {
  return String(settings["compatibility.version"] ?? ELASTICSEARCH_VERSION);
}

/** The address in `ip:port`, `[ip]:port` or `name/ip:port`. */
export function nodeIp({ httpAddress }: NodeInfo): string | undefined {
  return httpAddress?.slice(httpAddress.indexOf("/") + 1, httpAddress.lastIndexOf(":")).replace(/[[\]]/g, "");
}

// Clients parse every key of `version`, so each has a value of the form they expect.
function root(_: RestRequest, node: NodeServices): RestResponse {
  const { state } = node.cluster;
  const version = trawlVersion();
  return {
    json: {
      name: state.nodes.get(node.transport.localNodeId)?.name,
      cluster_name: state.clusterName,
      cluster_uuid: state.clusterUuid,
      version: {
        number: claimedVersion(node),
        build_flavor: "default",
        build_type: "docker",
        build_hash: createHash("sha1").update(version).digest("hex"),
        build_date: "2026-01-01T00:00:00.000Z",
        build_snapshot: false,
        lucene_version: "9.12.2",
        minimum_wire_compatibility_version: "7.17.0",
        minimum_index_compatibility_version: "7.0.0",
      },
      tagline: "You Know, for Search",
      trawl: { version },
    },
  };
}

function license(_: RestRequest, { cluster }: NodeServices): RestResponse {
  return { json: { license: { uid: cluster.state.clusterUuid, type: "basic", status: "active" } } };
}

function nodesInfo({ params }: RestRequest, node: NodeServices): RestResponse {
  const { state } = node.cluster;
  const isMetric = (name: string): boolean => NODE_METRICS.includes(name) || ABSENT_NODE_METRICS.includes(name);
  // In `/_nodes/x`, x is metrics if it can be, and otherwise nodes.
  const first = params.list("nodes") ?? [];
  const firstIsMetrics = params.string("metrics") === undefined && first.length > 0 && first.every(isMetric);
  const metrics = firstIsMetrics ? first : (params.list("metrics") ?? ["_all"]);
  const unknown =
    metrics.find((name) => !isMetric(name)) ?? first.find((name) => /^(stats|usage|hot_threads)$/.test(name));
  if (unknown !== undefined) throw illegalArgument(`[_nodes] does not support [${unknown}]`);
  const wants = (metric: string): boolean => metrics.includes(metric) || metrics.includes("_all");
  const describe = (info: NodeInfo): JsonObject => ({
    name: info.name,
    host: info.host,
    ip: nodeIp(info),
    version: claimedVersion(node),
    roles: info.roles,
    attributes: info.attributes,
    http: wants("http") && info.httpAddress ? { publish_address: info.httpAddress } : undefined,
    process: wants("process") && info.id === node.transport.localNodeId ? { id: process.pid } : undefined,
  });
  const selected = selectNodes(state, firstIsMetrics ? [] : first, node.transport.localNodeId);
  return {
    json: {
      _nodes: { total: selected.length, successful: selected.length, failed: 0 },
      cluster_name: state.clusterName,
      nodes: Object.fromEntries(selected.map((info) => [info.id, describe(info)])),
    },
  };
}

export const identityRoutes: Route[] = [
  { methods: ["GET", "HEAD"], paths: ["/"], handle: root },
  { methods: ["GET"], paths: ["/_license"], params: ["local", "accept_enterprise"], handle: license },
  {
    methods: ["GET"],
    paths: ["/_nodes", "/_nodes/{nodes}", "/_nodes/{nodes}/{metrics}"],
    params: ["timeout", "flat_settings"],
    handle: nodesInfo,
  },
];
