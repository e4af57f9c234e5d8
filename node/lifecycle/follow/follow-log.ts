/** Keeps a follower's primary up with its leader's log. Its own last operation is all the position that it needs. */
import { TrawlError } from "../../base/errors.js";
import { sleep } from "../../cluster/waiting.js";
import { termAt } from "../../engine/terms.js";
import { applyAsFollower, followerPosition, type FollowerPosition } from "../../shards/following/following-actions.js";
import type { LeaderLink } from "./leader-link.js";
import type { ShardAnswer } from "./protocol.js";

/** For each read. A node that is never idle still follows. */
const GIVE_WAY_MILLIS = 100;
/** In case the leader answers at once that it has nothing. */
const EMPTY_PAUSE_MILLIS = 20;

async function apply(link: LeaderLink, before: FollowerPosition, answer: ShardAnswer): Promise<FollowerPosition> {
  const { host, shard, primaryTerm, signal } = link;
  const { counts } = link.status;
  const startedAt = host.clock.elapsed();
  try {
    await link.noteTerms(answer.terms, before.maxSeqNo);
    signal.throwIfAborted();
    const after = await shard.call(applyAsFollower, { primaryTerm, records: answer.bytes });
    counts.successful_write_requests++;
    counts.operations_written += after.maxSeqNo - before.maxSeqNo;
    return after;
  } catch (error) {
    counts.failed_write_requests++;
    throw error;
  } finally {
    counts.total_write_time_millis += Math.round(host.clock.elapsed() - startedAt);
  }
}

async function followOnce(link: LeaderLink): Promise<void> {
  const { host, shard, status } = link;
  if (shard.index.flooded) {
    throw new TrawlError(429, "cluster_block_exception", "a disk of the follower has passed the flood-stage watermark");
  }
  const before = (status.follower = await shard.call(followerPosition, {}));
  const { maxSeqNo: seqNo, schema } = before;
  const term = termAt(link.following.terms[shard.shardId.shard], seqNo) ?? 0;
  const isEmpty = await link.read({ kind: "changes", seqNo, term, schema }, async (answer) => {
    const after = (status.follower = answer.bytes.length > 0 ? await apply(link, before, answer) : before);
    if (after.maxSeqNo >= answer.globalCheckpoint) link.noteCaughtUp();
    status.isFinished = answer.isComplete && after.globalCheckpoint >= answer.maxSeqNo;
    return after === before;
  });
  if (isEmpty) await sleep(host.clock, EMPTY_PAUSE_MILLIS);
  else if (host.isBusy()) await sleep(host.clock, GIVE_WAY_MILLIS);
}

/** It ends only by throwing, once the link's signal has aborted. */
export async function followLog(link: LeaderLink): Promise<never> {
  for (;;) await link.insist(() => followOnce(link));
}
