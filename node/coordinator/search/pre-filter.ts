/** Drops the shards on which a search cannot match, with one request to each node. */
import type { ClusterState } from "../../cluster/cluster-state.js";
import type { SearchOutline } from "../../search/request/search-source.js";
import { matchProspects, type Prospect, type ShardSearch } from "../../shards/search/search-actions.js";
import type { NodeServices } from "../node-services.js";
import type { FreshTarget } from "./targets.js";

const DEFAULT_THRESHOLD = 128;
const WRITE_BLOCKS = ["index.blocks.write", "index.blocks.read_only"];

/**
 * The round trip pays for many shards, or for several indices that are likely to cover different times. The shards of
 * one index cover the same.
 */
export function isWorthFiltering(
  state: ClusterState,
  targets: readonly FreshTarget[],
  { hasQuery, sortsByField }: SearchOutline,
  threshold: number | undefined,
): boolean {
  if (targets.length < 2 || !(hasQuery || targets.some(({ aliasFilter }) => aliasFilter))) return false;
  if (targets.length > (threshold ?? DEFAULT_THRESHOLD)) return true;
  if (threshold !== undefined || targets[0].indexName === targets.at(-1)!.indexName) return false;
  const isReadOnly = ({ indexName }: FreshTarget): boolean =>
    WRITE_BLOCKS.some((block) => state.indices.get(indexName)?.settings[block] === "true");
  return sortsByField || targets.some(isReadOnly);
}

/** The shards that must be searched. One about which no answer comes is among them. */
export async function preFilter(
  { copies, logger }: NodeServices,
  targets: readonly FreshTarget[],
  search: ShardSearch,
  signal: AbortSignal | undefined,
): Promise<FreshTarget[]> {
  const byNode = new Map<string, FreshTarget[]>();
  for (const target of targets) {
    const nodeId = copies.choose(target.read)?.nodeId;
    if (nodeId !== undefined && !byNode.get(nodeId)?.push(target)) byNode.set(nodeId, [target]);
  }
  const prospects = new Map<FreshTarget, Prospect>();
  await Promise.all(
    Array.from(byNode, async ([nodeId, asked]) => {
      const shards = asked.map(({ read, aliasFilter }) => ({ shardId: read.shardId, aliasFilter }));
      try {
        const options = { signal, canMove: () => true };
        const answers = await copies.watch.send(nodeId, matchProspects, { search, shards }, options);
        asked.forEach((target, i) => prospects.set(target, answers[i]));
      } catch (error) {
        logger.debug({ err: error, nodeId }, "could not ask which shards may match");
      }
    }),
  );
  const having = (prospect: Prospect): FreshTarget | undefined =>
    targets.find((target) => prospects.get(target) === prospect);
  // An empty answer still takes its form from a mapping, so one shard stays: if possible, one that knows the fields.
  const kept = having("possible") ?? having("out_of_range") ?? having("never");
  return targets.filter((target) => {
    const prospect = prospects.get(target) ?? "unknown";
    return target === kept || prospect === "possible" || prospect === "unknown";
  });
}
