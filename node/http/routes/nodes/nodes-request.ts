/** What the `_nodes` routes share. */
import type { JsonObject } from "../../../base/json.js";
import type { NodeInfo } from "../../../cluster/cluster-state.js";
import { selectNodes } from "../../../cluster/node-selector.js";
import { nodesSummary, type NodeAnswers } from "../../../coordinator/admin/ask-nodes.js";
import { STATS_TIMEOUT_MILLIS } from "../../../coordinator/admin/index-stats.js";
import { nodeHeading } from "../../../coordinator/admin/node-json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { withUnits } from "../../human-units.js";
import type { Parameters, RestResponse } from "../../route.js";

export function selectedNodes({ cluster, transport }: NodeServices, selectors: readonly string[] = []): NodeInfo[] {
  return selectNodes(cluster.state, selectors, transport.localNodeId);
}

export function timeoutOf(params: Parameters): number {
  return params.duration("timeout") ?? STATS_TIMEOUT_MILLIS;
}

export function nodesResponse<Response>(
  params: Parameters,
  node: NodeServices,
  outcome: NodeAnswers<Response>,
  describe: (response: Response, info: NodeInfo) => JsonObject,
): RestResponse {
  const entries = outcome.answers.map(
    ({ info, response }) => [info.id, { ...nodeHeading(info), ...describe(response, info) }] as const,
  );
  const nodes = withUnits(params, Object.fromEntries(entries));
  return { json: { _nodes: nodesSummary(outcome), cluster_name: node.cluster.state.clusterName, nodes } };
}
