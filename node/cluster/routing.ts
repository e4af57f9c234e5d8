import { illegalArgument, TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import { isTimeSeries } from "../mapping/time-series.js";
import type { ClusterState, IndexMetadata, ShardCopy, ShardId } from "./cluster-state.js";
import type { ResolvedIndex } from "./index-resolver.js";
import type { Preference } from "./preference.js";
import { routingHash } from "./routing-hash.js";

export interface SearchShard {
  readonly index: IndexMetadata;
  readonly shard: number;
  /** The query of the aliases through which the index was named. */
  readonly filter: JsonObject | undefined;
}

/** In a time series index, so many characters at the start of an id stand for the values that it is routed by. */
export const SERIES_ROUTING_CHARS = 7;

/** Elasticsearch's default: the most that doubling reaches within 1024, but at least one doubling. */
export function defaultRoutingShards(numberOfShards: number): number {
  return numberOfShards * 2 ** Math.max(1, 10 - Math.ceil(Math.log2(numberOfShards)));
}

/** The shard of a document. An empty routing value counts as none. */
export function shardFor(index: IndexMetadata, id: string, routing: string | undefined): number {
  if (index.numberOfShards === 1) return 0;
  if (isTimeSeries(index.settings)) return shardOfHash(index, routingHash(id.slice(0, SERIES_ROUTING_CHARS)));
  if (!routing) return shardOfHash(index, routingHash(id));
  const partitions = partitionSize(index);
  const offset = partitions === 1 ? 0 : floorMod(routingHash(id), partitions);
  return shardOfHash(index, (routingHash(routing) + offset) | 0);
}

/** The shards of an index of `from` shards whose documents may belong in `shard`, once it is resized to `to`. */
export function sourceShards(from: number, to: number, shard: number): number[] {
  const first = Math.floor((shard * from) / to);
  return Array.from({ length: Math.max(1, from / to) }, (_, i) => first + i);
}

/** Whether the mapping has `_routing: {required: true}`. */
export function requiresRouting(index: IndexMetadata): boolean {
  return (index.mapping._routing as JsonObject | undefined)?.required === true;
}

export function routingMissing(index: IndexMetadata, id: string): TrawlError {
  const details = { index_uuid: "_na_", index: index.name };
  return new TrawlError(400, "routing_missing_exception", `routing is required for [${index.name}]/[${id}]`, details);
}

/** The started copies of one shard that `preference` allows. */
export function readableCopies(
  state: ClusterState,
  { indexUuid, shard }: ShardId,
  preference: Preference,
): ShardCopy[] {
  const copies = state.routing.get(indexUuid)?.[shard] ?? [];
  return copies.filter((copy) => copy.state === "started" && preference.allows(copy));
}

/** Whether a shard has nothing to read yet, but will have once its primary has opened. */
export function isStarting(state: ClusterState, { indexUuid, shard }: ShardId): boolean {
  return state.routing.get(indexUuid)?.[shard][0].state === "initializing";
}

/** The shards that a search visits, in the order of `indices` and then by number. */
export function searchShards(
  indices: readonly ResolvedIndex[],
  routing: readonly string[] | undefined,
  preference: Preference,
): SearchShard[] {
  const requested = routing?.length ? routing : undefined;
  const shards: SearchShard[] = [];
  for (const { index, filter, routing: allowed } of indices) {
    const values = requested && allowed ? requested.filter((value) => allowed.includes(value)) : (requested ?? allowed);
    const routed = values && routedShards(index, values);
    for (let shard = 0; shard < index.numberOfShards; shard++) {
      if (routed?.has(shard) === false || preference.shards?.has(shard) === false) continue;
      shards.push({ index, shard, filter });
    }
  }
  return shards;
}

function routedShards(index: IndexMetadata, values: readonly string[]): Set<number> {
  if (isTimeSeries(index.settings)) {
    throw illegalArgument(
      `searching with a specified routing is not supported because the destination index [${index.name}] is in time series mode`,
    );
  }
  const shards = new Set<number>();
  const partitions = partitionSize(index);
  for (const value of values) {
    const hash = routingHash(value);
    for (let offset = 0; offset < partitions; offset++) shards.add(shardOfHash(index, (hash + offset) | 0));
  }
  return shards;
}

function partitionSize(index: IndexMetadata): number {
  return Number(index.settings["index.routing_partition_size"] ?? 1);
}

function shardOfHash({ routingShards, numberOfShards }: IndexMetadata, hash: number): number {
  return Math.floor(floorMod(hash, routingShards) / (routingShards / numberOfShards));
}

function floorMod(value: number, modulus: number): number {
  return ((value % modulus) + modulus) % modulus;
}
