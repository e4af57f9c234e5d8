import { randomUUID } from "node:crypto";
import { validationError } from "../../base/errors.js";
import { KIB } from "../../base/units.js";
import { resolveIndices } from "../../cluster/index-resolver.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { outlineSearch, type SearchOutline, type SearchSource } from "../../search/request/search-source.js";
import type { SnapshotRequest } from "../../shards/search/search-actions.js";
import { checkRequestTask, outlineTask } from "../../shards/search/search-tasks.js";
import type { NodeServices } from "../node-services.js";
import { decodeContextId, encodeContextId } from "./context-id.js";
import { mayHaveLookups, resolveLookups } from "./resolve-lookups.js";
import { SearchPhases, type SearchOutcome } from "./search-phases.js";
import { SearchPhaseError } from "./shard-failures.js";
import { selectTargets, ShardGroup, type GroupOptions, type ShardSelection } from "./shard-group.js";

export interface Search extends ShardSelection, GroupOptions {
  readonly source: SearchSource;
  /** The keep-alive of the scroll that this search starts. */
  readonly scrollMillis?: number;
  readonly globalStatistics?: boolean;
  readonly reduceBatchSize?: number;
}

/** Up to this length, reading a body takes less time than asking a worker to. */
const MAX_INLINE_BODY = 8 * KIB;

export async function search(node: NodeServices, request: Search): Promise<SearchOutcome> {
  const { globalStatistics, reduceBatchSize } = request;
  const source = mayHaveLookups(request.source) ? await resolveLookups(node, request.source) : request.source;
  const { pointInTime, indexBoosts } =
    source.body.length <= MAX_INLINE_BODY
      ? outlineSearch(source)
      : await node.workers.run((worker) => worker.call(outlineTask, source));
  const group = pointInTime ? pointInTimeGroup(node, request, pointInTime) : await currentGroup(node, request);
  const boosts = indexBoosts.length > 0 ? resolveBoosts(node, request, indexBoosts) : undefined;
  const maxBuckets = Number(clusterSetting(node.cluster.state, node.settings, "search.max_buckets"));
  let outcome: SearchOutcome;
  try {
    outcome = await new SearchPhases(node, group, {
      source,
      boosts,
      globalStatistics,
      reduceBatchSize,
      maxBuckets,
    }).run();
  } catch (error) {
    if (!pointInTime) group.release();
    // A request that no shard could parse is reported as that, not as a failure of each shard.
    if (error instanceof SearchPhaseError) await node.workers.run((worker) => worker.call(checkRequestTask, source));
    throw error;
  }
  if (pointInTime) return { ...outcome, pointInTimeId: pointInTime.id };
  if (group.hold?.kind === "scroll") {
    const { total = 0, maxScore } = outcome.summary;
    const scrollId = encodeContextId("scroll", { holdId: group.hold.id, targets: group.live, total, maxScore });
    return { ...outcome, scrollId };
  }
  group.release();
  return outcome;
}

async function currentGroup(node: NodeServices, request: Search): Promise<ShardGroup> {
  const targets = await selectTargets(node, request);
  const keepAliveMillis = request.scrollMillis;
  let hold: SnapshotRequest["hold"];
  if (keepAliveMillis !== undefined) hold = { id: randomUUID(), kind: "scroll", keepAliveMillis };
  else if (targets.length > 1) hold = { id: randomUUID(), kind: "search", keepAliveMillis };
  return new ShardGroup(node, targets, hold, request);
}

function pointInTimeGroup(
  node: NodeServices,
  request: Search,
  { id, keepAliveMillis }: NonNullable<SearchOutline["pointInTime"]>,
): ShardGroup {
  if (request.scrollMillis !== undefined)
    throw validationError("using [point in time] is not allowed in a scroll context");
  for (const name of ["indices", "routing", "preference"] as const) {
    if (request[name]?.length) throw validationError(`[${name}] cannot be used with point in time`);
  }
  const { holdId, targets } = decodeContextId("point_in_time", id);
  return new ShardGroup(node, targets, { id: holdId, kind: "point_in_time", keepAliveMillis }, request);
}

/** The first expression that names an index decides its boost. */
function resolveBoosts(node: NodeServices, request: Search, listed: SearchOutline["indexBoosts"]): Map<string, number> {
  const boosts = new Map<string, number>();
  for (const [expression, boost] of listed) {
    for (const { index } of resolveIndices(node.cluster.state, [expression], request.indicesOptions)) {
      if (!boosts.has(index.name)) boosts.set(index.name, boost);
    }
  }
  return boosts;
}
