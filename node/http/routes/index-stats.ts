import { illegalArgument } from "../../base/errors.js";
import { own, type Json, type JsonObject } from "../../base/json.js";
import { healthOf } from "../../cluster/health.js";
import { broadcast } from "../../coordinator/admin/broadcast.js";
import {
  groupBy,
  STATS_GROUPS,
  sumStats,
  type CopyStats,
  type StatsGroup,
} from "../../coordinator/admin/index-stats.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { shardStats } from "../../shards/shard-actions.js";
import { choiceParameter } from "../choice-parameter.js";
import { INDICES_PARAMS, requestedIndices } from "../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../route.js";

/** Elasticsearch's other metrics. Asking for one is no error, but Trawl has no such figures and shows none. */
const UNMEASURED = [
  ...["search", "query_cache", "request_cache", "fielddata", "completion", "warmer", "recovery", "bulk"],
  ...["shard_stats", "mappings", "dense_vector", "sparse_vector"],
];

function requestedGroups(metrics: readonly string[] = ["_all"]): StatsGroup[] {
  if (metrics.includes("_all")) return Object.values(STATS_GROUPS);
  return metrics.flatMap((metric) => {
    const group = own(STATS_GROUPS, metric);
    if (group || UNMEASURED.includes(metric)) return group ?? [];
    throw illegalArgument(`request [/_stats/${metrics.join(",")}] contains unrecognized metric: [${metric}]`);
  });
}

function byShard(copies: readonly CopyStats[], describe: (copy: CopyStats) => JsonObject): JsonObject {
  const routed = (stats: CopyStats): JsonObject => {
    const { primary, nodeId } = stats.copy;
    return { routing: { state: "STARTED", primary, node: nodeId, relocating_node: null }, ...describe(stats) };
  };
  return Object.fromEntries(
    Array.from(
      groupBy(copies, ({ shard }) => shard),
      ([shard, group]) => [shard, group.map(routed)],
    ),
  );
}

function byIndex(copies: readonly CopyStats[], describe: (copies: readonly CopyStats[]) => Json): JsonObject {
  return Object.fromEntries(
    Array.from(
      groupBy(copies, ({ index }) => index.name),
      ([name, group]) => [name, describe(group)],
    ),
  );
}

async function stats({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const groups = requestedGroups(params.list("metric"));
  const level = choiceParameter(params, "level", ["cluster", "indices", "shards"]);
  const sum = (copies: readonly CopyStats[]): JsonObject => sumStats(copies, groups, params.boolean("human"));
  const totals = (copies: readonly CopyStats[]): JsonObject => ({
    primaries: sum(copies.filter(({ copy }) => copy.primary)),
    total: sum(copies),
  });
  const describeCopy = (copy: CopyStats): JsonObject => ({
    ...sum([copy]),
    commit: { ...copy.response.commit },
    seq_no: { ...copy.response.seq_no },
  });
  const describeIndex = (copies: readonly CopyStats[]): JsonObject => ({
    uuid: copies[0].index.uuid,
    health: healthOf(node.cluster.state, [copies[0].index]).status,
    status: copies[0].index.state,
    ...totals(copies),
    shards: level === "shards" ? byShard(copies, describeCopy) : undefined,
  });
  const indices = requestedIndices(params, node, { forbidClosed: params.boolean("forbid_closed_indices") });
  const { summary, responses } = await broadcast(node, indices, shardStats, {});
  const details = level === "cluster" ? undefined : byIndex(responses, describeIndex);
  return { json: { _shards: summary, _all: totals(responses), indices: details } };
}

async function segments({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const describeCopy = ({ response: { segmentList } }: CopyStats): JsonObject => ({
    num_committed_segments: segmentList.filter((segment) => segment.committed).length,
    num_search_segments: segmentList.length,
    segments: Object.fromEntries(segmentList.map(({ name, ...segment }) => [name, { ...segment, search: true }])),
  });
  const { summary, responses } = await broadcast(node, requestedIndices(params, node), shardStats, {});
  return {
    json: { _shards: summary, indices: byIndex(responses, (copies) => ({ shards: byShard(copies, describeCopy) })) },
  };
}

export const indexStatsRoutes: Route[] = [
  {
    methods: ["GET"],
    paths: ["/_stats", "/_stats/{metric}", "/{index}/_stats", "/{index}/_stats/{metric}"],
    params: [...INDICES_PARAMS, "level", "forbid_closed_indices"],
    handle: stats,
  },
  { methods: ["GET"], paths: ["/_segments", "/{index}/_segments"], params: INDICES_PARAMS, handle: segments },
];
