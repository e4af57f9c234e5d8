import { validationError } from "../../base/errors.js";
import { KIB } from "../../base/units.js";
import { resolveIndices } from "../../cluster/index-resolver.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { outlineSearch, type SearchOutline, type SearchSource } from "../../search/request/search-source.js";
import type { SnapshotRequest } from "../../shards/search/search-actions.js";
import { checkRequestTask, outlineTask } from "../../shards/search/search-tasks.js";
import type { NodeServices } from "../node-services.js";
import { decodeContextId, encodeContextId } from "./context-id.js";
import { holdIdOf, newTicket, redeemTicket } from "./hold-ticket.js";
import { isWorthFiltering, preFilter } from "./pre-filter.js";
import { mayHaveLookups, resolveLookups, withScripts } from "./resolve-lookups.js";
import { SearchPhases, type PhaseOptions, type SearchOutcome } from "./search-phases.js";
import { SearchPhaseError } from "./shard-failures.js";
import { ShardGroup, SnapshotLost, type GroupOptions } from "./shard-group.js";
import { selectTargets, type FreshTarget, type ShardSelection, type Target } from "./targets.js";

export interface Search extends ShardSelection, GroupOptions {
  readonly source: SearchSource;
  /** The keep-alive of the scroll that this search starts. */
  readonly scrollMillis?: number;
  readonly globalStatistics?: boolean;
  readonly reduceBatchSize?: number;
  /** Above this many shards, those that cannot match are skipped. */
  readonly preFilterThreshold?: number;
}

/** Up to this length, reading a body takes less time than asking a worker to. */
const MAX_INLINE_BODY = 8 * KIB;

/** How often a search runs, at most, when copies are lost between its phases. */
const MAX_RUNS = 3;

export async function search(node: NodeServices, request: Search): Promise<SearchOutcome> {
  const { clock, cluster, settings, searches } = node;
  const startedAt = clock.elapsed();
  const run = { signal: request.task?.signal, startedAt };
  const given = withScripts(node, request.source);
  const source = mayHaveLookups(given) ? await resolveLookups(node, given, request, run) : given;
  const outline =
    source.body.length <= MAX_INLINE_BODY
      ? outlineSearch(source)
      : await searches.run(run, (worker, flag) => worker.call(outlineTask, { source, flag }));
  const { pointInTime, indexBoosts, statsGroups, onlySuggests } = outline;
  const maxBuckets = Number(clusterSetting(cluster.state, settings, "search.max_buckets"));
  const options = {
    source: statsGroups || onlySuggests ? { ...source, statsGroups, onlySuggests } : source,
    startedAt,
    now: clock.now(),
    boosts: indexBoosts.length > 0 ? resolveBoosts(node, request, indexBoosts) : undefined,
    globalStatistics: request.globalStatistics,
    expandsGroups: outline.expandsGroups,
    refusesExpensive: clusterSetting(cluster.state, settings, "search.allow_expensive_queries") === "false",
    reduceBatchSize: request.reduceBatchSize,
    maxBuckets: maxBuckets < 0 ? undefined : maxBuckets,
  };
  try {
    if (pointInTime) {
      const outcome = await new SearchPhases(node, pointInTimeGroup(node, request, pointInTime), options).run();
      return { ...outcome, pointInTimeId: pointInTime.id };
    }
    const signal = request.task?.signal;
    return await despiteDeletions(node, request, async (all) => {
      // A shard without a match still counts towards the statistics of all shards together.
      if (request.globalStatistics || !isWorthFiltering(cluster.state, all, outline, request.preFilterThreshold)) {
        return searchAfresh(node, request, all, options);
      }
      const targets = await preFilter(node, all, { source, now: options.now }, signal);
      return searchAfresh(node, request, targets, { ...options, skipped: all.length - targets.length });
    });
  } catch (error) {
    // A request that no shard could parse is reported as that, not as a failure of each shard.
    if (error instanceof SearchPhaseError && error.status !== 429) {
      await searches.run(run, (worker, flag) => worker.call(checkRequestTask, { source, flag }));
    }
    throw error;
  }
}

/** An index may be deleted, or swapped for its successor, under a search. Its names are then resolved again. */
async function despiteDeletions(
  node: NodeServices,
  request: Search,
  attempt: (targets: FreshTarget[]) => Promise<SearchOutcome>,
): Promise<SearchOutcome> {
  for (let run = 1; ; run++) {
    const targets = await selectTargets(node, request, request.task?.signal);
    const isOutdated = (): boolean =>
      run < MAX_RUNS &&
      targets.some(({ indexName, read }) => node.cluster.state.indices.get(indexName)?.uuid !== read.shardId.indexUuid);
    try {
      const outcome = await attempt(targets);
      if (outcome.failures.length === 0 || !isOutdated()) return outcome;
    } catch (error) {
      if (!(error instanceof SearchPhaseError && isOutdated())) throw error;
    }
  }
}

/** Addresses mean nothing on another copy, and its hits may differ, so a lost snapshot starts the whole search again. */
async function searchAfresh(
  node: NodeServices,
  request: Search,
  targets: readonly Target[],
  options: PhaseOptions,
): Promise<SearchOutcome> {
  for (let run = 1; ; run++) {
    const ticket = request.scrollMillis === undefined ? undefined : newTicket(node, targets);
    const hold = newHold(node, request, targets.length > 1 || options.expandsGroups === true, ticket);
    const group = new ShardGroup(node, targets, hold, request, run < MAX_RUNS);
    try {
      const outcome = await new SearchPhases(node, group, options).run();
      if (ticket !== undefined) {
        const { total = 0, maxScore } = outcome.summary;
        const scrollId = encodeContextId("scroll", { ticket, targets: group.live, total, maxScore });
        return { ...outcome, scrollId };
      }
      group.release();
      return outcome;
    } catch (error) {
      group.release();
      if (!(error instanceof SnapshotLost)) throw error;
      for (const target of targets) target.holder = undefined;
    }
  }
}

function newHold(
  node: NodeServices,
  { scrollMillis }: Search,
  hasPhases: boolean,
  scrollTicket: string | undefined,
): SnapshotRequest["hold"] {
  if (scrollTicket !== undefined)
    return { id: holdIdOf(node, scrollTicket), kind: "scroll", keepAliveMillis: scrollMillis };
  return hasPhases ? { id: node.newId(), kind: "search", keepAliveMillis: undefined } : undefined;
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
  const { ticket, targets } = decodeContextId("point_in_time", id);
  const holdId = redeemTicket(node, ticket);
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
