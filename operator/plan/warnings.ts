/** What works today but will hurt. No text holds a figure that writing changes, so the status stays as it is. */
import { parseQuantity } from "../api/quantity.js";
import { stillGrowing } from "./concerns/claims.js";
import { listed } from "./finding.js";
import { UNKNOWN, type ShardSize } from "./observed.js";
import type { Situation } from "./situation.js";

const GIB = 1024 ** 3;
const LARGE_SHARD_BYTES = 50 * GIB;
const SMALL_SHARD_BYTES = GIB / 10;
const MANY_SMALL_SHARDS = 500;
const SHARDS_PER_GIB = 100;
const SHARDS = "Shards:";

export function warningsOf(situation: Situation): string[] {
  const { master, cluster } = situation;
  const shards = master === UNKNOWN ? UNKNOWN : master.shards;
  const earlier = cluster.status?.warnings?.filter((warning) => warning.startsWith(SHARDS)) ?? [];
  return [
    ...aboutLayout(situation),
    ...(shards === UNKNOWN ? earlier : aboutShards(situation, shards).map((warning) => `${SHARDS} ${warning}`)),
  ];
}

function aboutLayout(situation: Situation): string[] {
  const { spec, tiers } = situation;
  const warnings: string[] = [];
  const masters = tiers.master.wanted.length;
  if (masters === 1)
    warnings.push("One master: writes stop while it restarts, and its volume has the only cluster state");
  if (masters > spec.masters.replicas) warnings.push("Three masters are kept: etcd cannot safely shrink to one member");
  const hosts = new Set(tiers.hot.wanted.map(({ pod }) => pod?.spec?.nodeName));
  if (
    spec.placement.sameHost === "Forbid" &&
    hosts.size === 1 &&
    !hosts.has(undefined) &&
    tiers.hot.wanted.length > 1
  ) {
    warnings.push("All hot pods share a Kubernetes node, so no replica can be placed; see placement.sameHost");
  }
  const growing = stillGrowing(situation);
  if (growing.length > 0) warnings.push(`The storage driver has not yet grown ${listed(growing)}`);
  return warnings;
}

function aboutShards({ spec, tiers }: Situation, shards: readonly ShardSize[]): string[] {
  const warnings: string[] = [];
  const primaries = shards.filter(({ primary }) => primary);
  const large = new Set(primaries.filter(({ bytes }) => (bytes ?? 0) > LARGE_SHARD_BYTES).map(({ index }) => index));
  if (large.size > 0) {
    const indices = listed([...large].sort());
    warnings.push(`${indices} has some over 50 GiB, which are slow to move and recover; roll over sooner or use more`);
  }
  if (primaries.filter(({ bytes }) => bytes !== null && bytes < SMALL_SHARD_BYTES).length > MANY_SMALL_SHARDS) {
    warnings.push(
      `over ${MANY_SMALL_SHARDS} primaries are under 100 MiB, and each slows every search of it; use fewer`,
    );
  }
  for (const name of ["hot", "warm"] as const) {
    const tier = spec.data[name];
    if (!tier) continue;
    const nodes = new Set(tiers[name].slots.map((slot) => slot.name));
    const limit = Math.round((SHARDS_PER_GIB * parseQuantity(tier.resources.memory)) / GIB);
    const held = shards.filter(({ node }) => node !== null && nodes.has(node));
    if (held.length > limit * nodes.size) {
      warnings.push(
        `${name} nodes hold over ${limit} each, ${SHARDS_PER_GIB} for each GiB of memory; add nodes or memory`,
      );
    }
    const outsized = new Set(
      held.filter(({ bytes }) => (bytes ?? 0) > parseQuantity(tier.storage.size) / 4).map(({ index }) => index),
    );
    if (outsized.size > 0) {
      warnings.push(
        `one of ${listed([...outsized].sort())} fills over a quarter of a ${name} volume, and may find no room to move`,
      );
    }
  }
  return warnings;
}
