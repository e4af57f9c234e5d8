/**
 * Where a node keeps a shard, among its data paths:
 *
 *   PATH/indices/INDEX_UUID/SHARD/                  the shard's files
 *   PATH/indices/INDEX_UUID/SHARD.ALLOCATION_ID     an empty stamp: the assignment that last filled that directory
 *
 * A disk that was away may come back with an old copy of a shard that has been rebuilt on another. The cluster state
 * says only that the node is in sync; the stamp says which directory is.
 */
import { dirname, join } from "node:path";
import type { Disk } from "../base/disk.js";
import { corruption, isDamage, TrawlError } from "../base/errors.js";
import type { InSyncCopy, ShardId } from "../cluster/cluster-state.js";
import { findLastOperation, type LastOperation } from "../engine/recovery.js";

export interface ShardOnDisks {
  /** The data paths that work. The first is the best for a new copy. */
  readonly paths: readonly string[];
  readonly shardId: ShardId;
}

export interface Claim extends ShardOnDisks {
  readonly stamp: string;
  /** The stamp must be there already, as the copy is taken to hold every acknowledged write. */
  readonly isInSync: boolean;
}

export function indexDirectory(path: string, indexUuid: string): string {
  return join(path, "indices", indexUuid);
}

export function shardDirectory(path: string, { indexUuid, shard }: ShardId): string {
  return join(indexDirectory(path, indexUuid), String(shard));
}

export function stampOf({ joinedAs, allocationId }: InSyncCopy): string {
  return joinedAs ?? allocationId;
}

export function stampPath(path: string, shardId: ShardId, stamp: string): string {
  return `${shardDirectory(path, shardId)}.${stamp}`;
}

/** Returns the data path on which the copy is to live. */
export function claimPath(disk: Disk, { paths, shardId, stamp, isInSync }: Claim): string {
  const stampOn = (path: string): string => stampPath(path, shardId, stamp);
  if (isInSync) {
    const stamped = paths.find((path) => stampsOn(disk, path, shardId).includes(stampOn(path)));
    if (stamped === undefined) {
      const places = paths.map((path) => shardDirectory(path, shardId)).join(", ");
      throw corruption(places, "this shard has held data, but its in-sync copy is not");
    }
    return stamped;
  }
  const used = paths.filter((path) => disk.list(shardDirectory(path, shardId)).length > 0);
  const path =
    (used.length > 1 ? mostAdvanced(disk, { paths: used, shardId }).best?.path : undefined) ??
    used.at(0) ??
    paths.at(0);
  if (path === undefined) throw new TrawlError(503, "io_exception", "none of this node's disks works");
  const parent = dirname(stampOn(path));
  disk.makeDirectory(parent);
  for (const earlier of stampsOn(disk, path, shardId)) disk.remove(earlier);
  disk.create(stampOn(path)).close();
  disk.syncDirectory(parent);
  return path;
}

/** Where the node's best copy of a closed shard ends. Throws if it has only damaged ones. */
export function findStoredEnd(disk: Disk, shard: ShardOnDisks): LastOperation | undefined {
  const { best, damage } = mostAdvanced(disk, shard);
  if (!best && damage) throw damage;
  return best?.last;
}

export function removeShard(disk: Disk, { paths, shardId }: ShardOnDisks): void {
  for (const path of paths) {
    for (const each of [...stampsOn(disk, path, shardId), shardDirectory(path, shardId)]) disk.remove(each);
  }
}

function stampsOn(disk: Disk, path: string, { indexUuid, shard }: ShardId): string[] {
  const parent = indexDirectory(path, indexUuid);
  return disk.list(parent).flatMap((name) => (name.startsWith(`${shard}.`) ? join(parent, name) : []));
}

function mostAdvanced(
  disk: Disk,
  { paths, shardId }: ShardOnDisks,
): { best: { path: string; last: LastOperation } | undefined; damage: TrawlError | undefined } {
  const copies = [];
  let damage: TrawlError | undefined;
  for (const path of paths) {
    try {
      const last = findLastOperation(disk, shardDirectory(path, shardId));
      if (last) copies.push({ path, last });
    } catch (error) {
      if (!isDamage(error)) throw error;
      damage = error;
    }
  }
  copies.sort(({ last: a }, { last: b }) => b.primaryTerm - a.primaryTerm || b.seqNo - a.seqNo);
  return { best: copies.at(0), damage };
}
