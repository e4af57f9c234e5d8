import { illegalArgument } from "../base/errors.js";
import type { ClusterState, IndexMetadata } from "./cluster-state.js";

/** Reads `wait_for_active_shards`; `all` is Infinity. */
export function parseActiveShards(text: string): number {
  if (text === "all") return Infinity;
  if (!/^\d+$/.test(text)) throw illegalArgument(`cannot parse ActiveShardCount[${text}]`);
  return Number(text);
}

/** How many copies of each shard must be active, from the request's `wait_for_active_shards` or the index's default. */
export function requiredCopies(index: IndexMetadata, requested: string | undefined): number {
  const text = requested ?? String(index.settings["index.write.wait_for_active_shards"] ?? 1);
  const wanted = parseActiveShards(text);
  const copies = index.numberOfReplicas + 1;
  if (wanted <= copies || wanted === Infinity) return Math.min(wanted, copies);
  throw illegalArgument(
    `invalid wait_for_active_shards[${text}]: cannot be greater than number of shard copies [${copies}]`,
  );
}

export function activeCopies(state: ClusterState, index: IndexMetadata, shard: number): number {
  let active = 0;
  for (const copy of state.routing.get(index.uuid)?.[shard] ?? []) {
    if (copy.state === "started" && copy.replaces === undefined) active++;
  }
  return active;
}

export function allShardsActive(state: ClusterState, index: IndexMetadata, copies: number): boolean {
  return index.primaryTerms.every((_, shard) => activeCopies(state, index, shard) >= copies);
}
