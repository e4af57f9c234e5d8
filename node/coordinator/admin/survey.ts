import type { NodeInfo } from "../../cluster/cluster-state.js";
import type { NodeServices } from "../node-services.js";
import { askNodes, type NodeAnswers } from "./ask-nodes.js";
import { STATS_TIMEOUT_MILLIS } from "./index-stats.js";
import { nodeDetails, nodeStats, type NodeDetails, type NodeMetric, type NodeStats } from "./node-actions.js";

/** Without `details` or `stats` if the node did not answer. */
export interface SurveyedNode {
  readonly info: NodeInfo;
  readonly details: NodeDetails | undefined;
  readonly stats: NodeStats | undefined;
}

export interface Survey {
  readonly nodes: readonly SurveyedNode[];
  readonly stats: NodeAnswers<NodeStats>;
}

/** Asks the nodes for their details and statistics together. */
export async function survey(
  node: NodeServices,
  nodes: readonly NodeInfo[],
  metrics: readonly NodeMetric[],
  timeoutMillis = STATS_TIMEOUT_MILLIS,
): Promise<Survey> {
  const [details, stats] = await Promise.all([
    askNodes(node, nodes, nodeDetails, undefined, timeoutMillis),
    askNodes(node, nodes, nodeStats, metrics, timeoutMillis),
  ]);
  const detailsOf = new Map(details.answers.map(({ info, response }) => [info, response]));
  const statsOf = new Map(stats.answers.map(({ info, response }) => [info, response]));
  return { nodes: nodes.map((info) => ({ info, details: detailsOf.get(info), stats: statsOf.get(info) })), stats };
}
