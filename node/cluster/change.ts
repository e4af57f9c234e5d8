import type { Settings } from "../base/settings.js";
import type { ClusterState } from "./cluster-state.js";

/** All that a change may take from outside the state. */
export interface ChangeContext {
  readonly now: number;
  readonly newId: () => string;
  /** The master's own settings, which stand behind the cluster's. */
  readonly nodeSettings: Settings;
  /** By node id, as each last reported it. */
  readonly diskUsage: ReadonlyMap<string, DiskUsage>;
}

export interface DiskSpace {
  readonly totalBytes: number;
  readonly availableBytes: number;
}

/** The space is that of the node's roomiest disk. Shards are named by `shardKey`. */
export interface DiskUsage extends DiskSpace {
  /** The fullest last. */
  readonly otherDisks?: readonly (DiskSpace & { readonly shards: readonly string[] })[];
  /** The sizes of the copies that are large beside the disk. */
  readonly largeShards?: ReadonlyMap<string, number>;
}

export function shardKey(indexUuid: string, shard: number): string {
  return `${indexUuid}/${shard}`;
}

/** A pure function. It throws to refuse, and returns the same state if there is nothing to do. */
export type Change = (state: ClusterState, context: ChangeContext) => ClusterState;
