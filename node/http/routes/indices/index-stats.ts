import type { Json, JsonObject } from "../../../base/json.js";
import { healthOf } from "../../../cluster/health.js";
import { broadcast, type CopyResponse } from "../../../coordinator/admin/broadcast.js";
import { describeGroups } from "../../../base/group-by.js";
import {
  STATS_TIMEOUT_MILLIS,
  sumStats,
  withSearchGroups,
  type CopyFigures,
} from "../../../coordinator/admin/index-stats.js";
import { describePlace, type CopyAddress } from "../../../coordinator/admin/routing-json.js";
import { listSegments, measureCopies } from "../../../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { SegmentStats } from "../../../engine/writer-stats.js";
import { choiceParameter } from "../../checked-parameters.js";
import { withUnits } from "../../human-units.js";
import { INDICES_PARAMS, requestedIndices } from "../../indices-options.js";
import { chooseGroups, INERT_STATS_PARAMS } from "../../metric-parameter.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

type CopyStats = CopyResponse<CopyFigures>;

const PATIENTLY = { timeoutMillis: STATS_TIMEOUT_MILLIS };

function byShard<Copy extends CopyAddress>(copies: readonly Copy[], describe: (copy: Copy) => JsonObject): JsonObject {
  const routed = (copy: Copy): JsonObject => ({ routing: describePlace(copy), ...describe(copy) });
  return describeGroups(
    copies,
    ({ shard }) => shard,
    (group) => group.map(routed),
  );
}

function byIndex<Copy extends CopyAddress>(
  copies: readonly Copy[],
  describe: (copies: readonly Copy[]) => Json,
): JsonObject {
  return describeGroups(copies, ({ index }) => index.name, describe);
}

async function stats({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const groups = chooseGroups(params.list("metric"), "/_stats");
  const level = choiceParameter(params, "level", ["cluster", "indices", "shards"]);
  const sum = (copies: readonly CopyStats[]): JsonObject => {
    const figures = copies.map(({ response }) => response);
    return withSearchGroups(sumStats(figures, groups), figures, params.list("groups"));
  };
  const totals = (copies: readonly CopyStats[]): JsonObject => ({
    primaries: sum(copies.filter(({ copy }) => copy.primary)),
    total: sum(copies),
  });
  const describeCopy = (copy: CopyStats): JsonObject => ({
    ...sum([copy]),
    commit: { id: `${copy.copy.allocationId}-${copy.response.commit.generation}`, ...copy.response.commit },
    seq_no: { ...copy.response.seq_no },
  });
  const { state } = node.cluster;
  const describeIndex = (copies: readonly CopyStats[]): JsonObject => ({
    uuid: copies[0].index.uuid,
    health: healthOf(state, [copies[0].index]).status,
    status: copies[0].index.state,
    ...totals(copies),
    shards: level === "shards" ? byShard(copies, describeCopy) : undefined,
  });
  const indices = requestedIndices(params, node, { forbidClosed: params.boolean("forbid_closed_indices") });
  const { summary, responses } = await broadcast(node, indices, measureCopies, {}, PATIENTLY);
  const details = level === "cluster" ? undefined : byIndex(responses, describeIndex);
  return { json: withUnits(params, { _shards: summary, _all: totals(responses), indices: details }) };
}

async function segments({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const describeCopy = ({ response }: CopyResponse<readonly SegmentStats[]>): JsonObject => ({
    num_committed_segments: response.filter((segment) => segment.committed).length,
    num_search_segments: response.length,
    segments: Object.fromEntries(response.map(({ name, ...segment }) => [name, { ...segment, search: true }])),
  });
  const { summary, responses } = await broadcast(node, requestedIndices(params, node), listSegments, {}, PATIENTLY);
  const indices = byIndex(responses, (copies) => ({ shards: byShard(copies, describeCopy) }));
  return { json: withUnits(params, { _shards: summary, indices }) };
}

export const indexStatsRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:monitor",
    paths: ["/_stats", "/_stats/{metric}", "/{index}/_stats", "/{index}/_stats/{metric}"],
    params: [...INDICES_PARAMS, ...INERT_STATS_PARAMS, "level", "groups", "forbid_closed_indices"],
    handle: stats,
  },
  {
    methods: ["GET"],
    privilege: "index:monitor",
    paths: ["/_segments", "/{index}/_segments"],
    params: [...INDICES_PARAMS, "verbose"],
    handle: segments,
  },
];
