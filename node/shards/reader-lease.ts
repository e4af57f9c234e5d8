import type { Channel } from "../base/channel.js";
import type { IndexMetadata, ShardId } from "../cluster/cluster-state.js";

/** A hold on one snapshot of a shard, with the mapping and settings of its time. Its files stay until `release`. */
export interface ReaderLease {
  readonly shardId: ShardId;
  readonly index: IndexMetadata;
  /** False once it is released, or the shard has closed. */
  readonly isOpen: boolean;
  /** The id under which that search worker's `WorkerReaders` has the snapshot, for any call made after this. */
  openOn(worker: Channel): number;
  /** A second lease on the same snapshot. */
  retain(): ReaderLease;
  /** Call it once no task is running on the lease. Calling it again does nothing. */
  release(): void;
}
