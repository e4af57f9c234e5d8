import type { Channel } from "../../base/channel.js";
import { TrawlError } from "../../base/errors.js";
import { every } from "../../cluster/waiting.js";
import type { ReplicationGroup } from "../replication/replication-group.js";
import { notPrimary } from "../shard-errors.js";
import { readAsLeader, type LeaderAnswer, type LeaderRead } from "./following-actions.js";
import { LeaderSession } from "./leader-session.js";

const REVIEW_MILLIS = 5000;
/** A follower that is silent for this long keeps only what the retention settings allow. */
const IDLE_REVIEWS = 12;
const MAX_SESSIONS = 64;

interface Visited {
  readonly session: LeaderSession;
  idleReviews: number;
}

async function answer(
  session: LeaderSession,
  read: LeaderRead,
): Promise<Pick<LeaderAnswer, "bytes" | "point" | "checksum">> {
  if (read.kind === "changes") return { bytes: session.changes(read) };
  if (read.kind === "commit") return { bytes: new Uint8Array(0), point: await session.holdCommit() };
  const { bytes, checksum } = session.chunk(read.file, read.offset);
  return { bytes, checksum };
}

/** On a write worker. `groupOf` throws unless the copy is a primary. */
export function serveLeaderShards(main: Channel, groupOf: (copyId: number) => ReplicationGroup): void {
  const byGroup = new WeakMap<ReplicationGroup, Map<string, Visited>>();

  function sessionOf(group: ReplicationGroup, follower: string): LeaderSession {
    const sessions = byGroup.get(group) ?? new Map<string, Visited>();
    byGroup.set(group, sessions);
    const known = sessions.get(follower);
    if (known) {
      known.idleReviews = 0;
      return known.session;
    }
    if (sessions.size >= MAX_SESSIONS) {
      throw new TrawlError(429, "too_many_followers_exception", `a shard serves at most [${MAX_SESSIONS}] followers`);
    }
    const visited = { session: new LeaderSession(group), idleReviews: 0 };
    const stop = every(group.host.clock, REVIEW_MILLIS, () => {
      const leads = !group.writer.isStopped && group.writer.primaryTerm === group.plan.primaryTerm;
      if (leads && ++visited.idleReviews <= IDLE_REVIEWS && !visited.session.holdsTooMuch) return;
      stop();
      sessions.delete(follower);
      visited.session.close();
    });
    sessions.set(follower, visited);
    return visited.session;
  }

  main.handle(readAsLeader, async ({ copyId, follower, read }, transfer) => {
    const group = groupOf(copyId);
    if (group.writer.isStopped) throw notPrimary(group.plan.shardId);
    const found = await answer(sessionOf(group, follower), read);
    const { globalCheckpoint, maxSeqNo, terms } = group.writer.storage;
    if (found.bytes.length > 0) transfer.push(found.bytes.buffer as ArrayBuffer);
    return { ...found, globalCheckpoint, maxSeqNo, terms };
  });
}
