import type { Settings } from "../base/settings.js";
import { AllocationRules } from "../cluster/allocation/allocation-rules.js";
import { shardKey, type DiskSpace, type DiskUsage } from "../cluster/change.js";
import type { ClusterState } from "../cluster/cluster-state.js";
import type { LocalShard } from "./local-shard.js";

/** A smaller shard cannot carry a disk from one watermark to the next. It also bounds the report, at 200 for each disk. */
const LARGE_SHARE = 0.005;

export interface DataDisks {
  readonly paths: readonly string[];
  /** By path, as last measured. */
  readonly space: ReadonlyMap<string, DiskSpace>;
  /** By path: why it is not to be used. */
  readonly failures: ReadonlyMap<string, string>;
  measure(): Promise<void>;
}

export function workingPaths({ paths, failures }: DataDisks): string[] {
  return paths.filter((path) => !failures.has(path));
}

/**
 * The best path for a new copy first. Free space is shared among the shards that will grow into it, or all those of a
 * new index would go to the same disk.
 */
export function rankPaths(
  disks: DataDisks,
  shards: readonly LocalShard[],
  state: ClusterState,
  settings: Settings,
): string[] {
  const paths = workingPaths(disks);
  if (paths.length < 2) return paths;
  const rules = new AllocationRules(state, settings);
  const ranked = paths.map((path) => {
    const space = disks.space.get(path) ?? { totalBytes: 0, availableBytes: 0 };
    const passed = (["low", "high", "flood_stage"] as const).filter(
      (mark) => space.availableBytes < rules.reserve(mark, space),
    );
    return {
      path,
      passed: passed.length,
      share: space.availableBytes / (1 + shards.filter(({ dataPath }) => dataPath === path).length),
    };
  });
  return ranked.sort((a, b) => a.passed - b.passed || b.share - a.share).map(({ path }) => path);
}

/** What the master is told. */
export function describeUsage(disks: DataDisks, shards: readonly LocalShard[]): DiskUsage | undefined {
  const measured = workingPaths(disks).flatMap((path) => {
    const space = disks.space.get(path);
    return space ? { path, space } : [];
  });
  if (measured.length === 0) {
    const [last] = disks.space.values();
    return disks.space.size === 0 ? undefined : { ...last, availableBytes: 0 };
  }
  const [roomiest, ...others] = measured.sort((a, b) => b.space.availableBytes - a.space.availableBytes);
  const keyOf = ({ shardId }: LocalShard): string => shardKey(shardId.indexUuid, shardId.shard);
  const large = shards.filter(({ sizeBytes }) => sizeBytes > LARGE_SHARE * roomiest.space.totalBytes);
  return {
    ...roomiest.space,
    otherDisks: others.map(({ path, space }) => ({
      ...space,
      shards: shards.filter(({ dataPath }) => dataPath === path).map(keyOf),
    })),
    largeShards: new Map(large.map((shard) => [keyOf(shard), shard.sizeBytes])),
  };
}
