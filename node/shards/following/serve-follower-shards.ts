import type { Channel } from "../../base/channel.js";
import { diskFull } from "../../base/errors.js";
import type { ReplicationGroup } from "../replication/replication-group.js";
import { notPrimary } from "../shard-errors.js";
import { adoptRecords } from "./adopt-records.js";
import { applyAsFollower, followerPosition, type FollowerPosition } from "./following-actions.js";

/** On a write worker. `groupOf` throws unless the copy is a primary. */
export function serveFollowerShards(main: Channel, groupOf: (copyId: number) => ReplicationGroup): void {
  /** For one term, since in any other the copy decodes its primary's schemas. */
  const schemas = new WeakMap<ReplicationGroup, number>();

  function positionOf(group: ReplicationGroup): FollowerPosition {
    const { maxSeqNo, globalCheckpoint } = group.writer.storage;
    return { maxSeqNo, globalCheckpoint, schema: schemas.get(group) ?? -1 };
  }

  main.handle(followerPosition, ({ copyId }) => positionOf(groupOf(copyId)));
  main.handle(applyAsFollower, async ({ copyId, primaryTerm, records }) => {
    const group = groupOf(copyId);
    const { writer, plan, host } = group;
    const { storage } = writer;
    if (plan.primaryTerm !== primaryTerm || plan.handOverTo !== undefined) throw notPrimary(plan.shardId);
    const hasRoom = host.disk.availableBytes(storage.directory) > 2 * records.length;
    if (!hasRoom || (storage.needsRoom && !writer.tryFlush())) throw diskFull(storage.directory);
    const adopted = adoptRecords(records, storage.maxSeqNo + 1, primaryTerm, positionOf(group).schema);
    schemas.set(group, adopted.schema);
    // The empty write waits for the replicas, and for merges that have fallen behind, as a client's would.
    await Promise.all([writer.append(adopted.records), group.write([], "false", false, undefined)]);
    return positionOf(group);
  });
}
