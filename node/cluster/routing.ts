import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { ClusterState, IndexMetadata, ShardCopy } from "./cluster-state.js";
import type { ResolvedIndex } from "./index-resolver.js";
import { parsePreference } from "./preference.js";
import { routingHash } from "./routing-hash.js";

export interface SearchShard {
  readonly index: IndexMetadata;
  readonly shard: number;
  /** The started copies that may serve, best first. None if the shard is unavailable. */
  readonly copies: readonly ShardCopy[];
  /** The query of the aliases through which the index was named. */
  readonly filter: JsonObject | undefined;
}

export interface SearchRouting {
  readonly routing?: readonly string[];
  readonly preference?: string;
  readonly localNodeId: string;
}

/** Elasticsearch's default: the most that doubling reaches within 1024, but at least one doubling. */
export function defaultRoutingShards(numberOfShards: number): number {
  return numberOfShards * 2 ** Math.max(1, 10 - Math.ceil(Math.log2(numberOfShards)));
}

/** The shard of a document. An empty routing value counts as none. */
export function shardFor(index: IndexMetadata, id: string, routing: string | undefined): number {
  if (index.numberOfShards === 1) return 0;
  if (!routing) return shardOfHash(index, routingHash(id));
  const partitions = partitionSize(index);
  const offset = partitions === 1 ? 0 : floorMod(routingHash(id), partitions);
  return shardOfHash(index, (routingHash(routing) + offset) | 0);
}

/** Whether the mapping has `_routing: {required: true}`. */
export function requiresRouting(index: IndexMetadata): boolean {
  return (index.mapping._routing as JsonObject | undefined)?.required === true;
}

export function routingMissing(index: IndexMetadata, id: string): TrawlError {
  const details = { index_uuid: "_na_", index: index.name };
  return new TrawlError(400, "routing_missing_exception", `routing is required for [${index.name}]/[${id}]`, details);
}

/** The started copies of one shard that `preference` allows, best first. */
export function readableCopies(
  state: ClusterState,
  index: IndexMetadata,
  shard: number,
  { preference, localNodeId }: SearchRouting,
): readonly ShardCopy[] {
  return parsePreference(preference, state, localNodeId).choose(startedCopies(state, index, shard));
}

/** The shards that a search visits, in the order of `indices` and then by number. */
export function searchShards(
  state: ClusterState,
  indices: readonly ResolvedIndex[],
  request: SearchRouting,
): SearchShard[] {
  const preference = parsePreference(request.preference, state, request.localNodeId);
  const requested = request.routing?.length ? request.routing : undefined;
  const shards: SearchShard[] = [];
  for (const { index, filter, routing: allowed } of indices) {
    const values = requested && allowed ? requested.filter((value) => allowed.includes(value)) : (requested ?? allowed);
    const routed = values && routedShards(index, values);
    for (let shard = 0; shard < index.numberOfShards; shard++) {
      if (routed?.has(shard) === false || preference.shards?.has(shard) === false) continue;
      shards.push({ index, shard, filter, copies: preference.choose(startedCopies(state, index, shard)) });
    }
  }
  return shards;
}

function startedCopies(state: ClusterState, index: IndexMetadata, shard: number): readonly ShardCopy[] {
  return state.routing.get(index.uuid)?.[shard].filter((copy) => copy.state === "started") ?? [];
}

function routedShards(index: IndexMetadata, values: readonly string[]): Set<number> {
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
