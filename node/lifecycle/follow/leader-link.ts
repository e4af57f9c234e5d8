import { isDeepStrictEqual } from "node:util";
import { TrawlError } from "../../base/errors.js";
import { isLater, type Following } from "../../cluster/following.js";
import { askMaster } from "../../cluster/master-actions.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { Terms } from "../../engine/terms.js";
import { HISTORY_DIVERGED, HISTORY_GONE, type LeaderRead } from "../../shards/following/following-actions.js";
import type { LocalShard } from "../../shards/local-shard.js";
import { carryOver, copyAfresh, noteLeaderTerms, type ShardFollowStatus } from "./actions.js";
import { millisOf } from "./parameters.js";
import { LEADER_REPLACED, type ShardAnswer } from "./protocol.js";
import type { RemoteClusters } from "./remote-clusters.js";

const FIRST_RETRY_MILLIS = 50;
const LEAST_POLL_MILLIS = 100;
/** For a follower that falls back, as when a stale copy of it is forced. Past these it copies afresh. */
const EARLIER_TERMS = 8;
const DEAD_ENDS = [HISTORY_GONE, HISTORY_DIVERGED, LEADER_REPLACED];

export interface FollowerHost extends NodeServices {
  readonly remotes: RemoteClusters;
  /** Whether clients' requests are waiting for this node. */
  readonly isBusy: () => boolean;
}

/** One primary's line to its leader, in one term: what copying files and following the log have in common. */
export class LeaderLink {
  readonly status: ShardFollowStatus;
  readonly primaryTerm: number;
  #readAt: number | undefined;
  #caughtUpAt: number;

  constructor(
    readonly host: FollowerHost,
    readonly shard: LocalShard,
    stage: ShardFollowStatus["stage"],
    readonly signal: AbortSignal,
  ) {
    this.primaryTerm = shard.index.primaryTerms[shard.shardId.shard];
    this.#caughtUpAt = host.clock.elapsed();
    const counts = {
      successful_read_requests: 0,
      failed_read_requests: 0,
      bytes_read: 0,
      total_read_time_millis: 0,
      successful_write_requests: 0,
      failed_write_requests: 0,
      operations_written: 0,
      total_write_time_millis: 0,
    };
    this.status = { shardId: shard.shardId, stage, isFinished: false, counts };
  }

  get following(): Following {
    const { following } = this.shard.index;
    if (following) return following;
    throw new TrawlError(409, "illegal_state_exception", `[${this.shard.index.name}] no longer follows`);
  }

  report(): ShardFollowStatus {
    const since = (time: number | undefined): number | undefined =>
      time === undefined ? undefined : Math.round(this.host.clock.elapsed() - time);
    const times = { millisSinceRead: since(this.#readAt), millisSinceCaughtUp: since(this.#caughtUpAt) };
    return { ...structuredClone(this.status), ...times };
  }

  /** The follower holds all that the last answer knew of. */
  noteCaughtUp(): void {
    this.#caughtUpAt = this.#readAt ?? this.#caughtUpAt;
  }

  /** `use` is called once this node has the mapping that the answer needs. */
  async read<Result>(read: LeaderRead, use: (answer: ShardAnswer) => Result | Promise<Result>): Promise<Result> {
    const { remotes, cluster, clock } = this.host;
    const { remote, leaderIndex, leaderUuid, digest, parameters } = this.following;
    const { status, shard } = this;
    const follower = { uuid: shard.index.uuid, cluster: cluster.state.clusterName, index: shard.index.name };
    // The first answer, and the first after a failure, says at once how things stand.
    const mayWait = this.#readAt !== undefined && !status.problem;
    const waitMillis = mayWait ? Math.max(LEAST_POLL_MILLIS, Math.ceil(millisOf(parameters, "read_poll_timeout"))) : 0;
    const address = { remote, index: leaderIndex, shard: shard.shardId.shard };
    const startedAt = clock.elapsed();
    let isAnswered = false;
    try {
      return await remotes.readShard(
        address,
        { leaderUuid, follower, read, waitMillis, digest },
        this.signal,
        async (answer) => {
          isAnswered = true;
          this.#readAt = clock.elapsed();
          status.counts.successful_read_requests++;
          status.counts.bytes_read += answer.bytes.length;
          if (answer.bytes.length > 0) status.counts.total_read_time_millis += Math.round(this.#readAt - startedAt);
          status.leader = { globalCheckpoint: answer.globalCheckpoint, maxSeqNo: answer.maxSeqNo };
          await this.#carryMetadata(answer);
          return use(answer);
        },
      );
    } finally {
      if (!isAnswered) status.counts.failed_read_requests++;
    }
  }

  /** Settles once the cluster state holds the leader's terms, from a few before that operation's on. */
  async noteTerms(leaderTerms: Terms, seqNo: number): Promise<void> {
    const { shardId } = this.shard;
    const current = leaderTerms.findLastIndex(([, firstSeqNo]) => firstSeqNo <= seqNo);
    const terms = leaderTerms.slice(Math.max(0, current - EARLIER_TERMS));
    if (isDeepStrictEqual(terms, this.following.terms[shardId.shard])) return;
    await askMaster(this.host, noteLeaderTerms, { shardId, primaryTerm: this.primaryTerm, terms });
  }

  /** Repeats `attempt`, ever more slowly, until it succeeds. It throws only once the link's signal has aborted. */
  async insist(attempt: () => Promise<void>): Promise<void> {
    const { status, signal, host, shard } = this;
    for (let retries = 0; ; retries++) {
      try {
        signal.throwIfAborted();
        await attempt();
        status.problem = undefined;
        return;
      } catch (thrown) {
        signal.throwIfAborted();
        const error = await this.#recover(TrawlError.from(thrown));
        if (error.type !== status.problem?.error.type) {
          host.logger.warn(
            { index: shard.index.name, shard: shard.shardId.shard, reason: error.message },
            "a shard cannot follow its leader",
          );
        }
        status.problem = { error: { ...error.toData(), stack: undefined }, retries };
        const longest = millisOf(this.following.parameters, "max_retry_delay");
        await host.cluster.waitFor(() => false, Math.min(FIRST_RETRY_MILLIS * 2 ** retries, longest), signal);
      }
    }
  }

  async #carryMetadata({ digest, seenAt }: ShardAnswer): Promise<void> {
    const isCarried = (): boolean => digest === this.following.digest || isLater(this.following.seenAt, seenAt);
    if (isCarried()) return;
    const { remote, leaderIndex, leaderUuid } = this.following;
    const leader = await this.host.remotes.describe(remote, leaderIndex, seenAt[1], this.signal);
    if (leader.uuid === leaderUuid) await askMaster(this.host, carryOver, { uuid: this.shard.index.uuid, leader });
    // The leader's metadata may also have changed back to what the follower has.
    if (isCarried() || leader.digest === this.following.digest) return;
    throw new TrawlError(503, "illegal_state_exception", "the leader's metadata is older than its operations");
  }

  /** Asks for a fresh copy if nothing else can help. Returns what to report. */
  async #recover(error: TrawlError): Promise<TrawlError> {
    if (!DEAD_ENDS.includes(error.type)) return error;
    try {
      const { remote, leaderIndex, leaderUuid, leaderClusterUuid, seenAt } = this.following;
      const leader = await this.host.remotes.describe(remote, leaderIndex, 0, this.signal);
      // A node of the leader that is behind may still know an earlier index of that name.
      const isBehind = leader.clusterUuid === leaderClusterUuid && isLater(seenAt, leader.seenAt);
      if (isBehind || (error.type === LEADER_REPLACED && leader.uuid === leaderUuid)) return error;
      const request = {
        uuid: this.shard.index.uuid,
        leader,
        reason: error.message,
        keepsOld: error.type !== HISTORY_GONE,
      };
      await askMaster(this.host, copyAfresh, request);
      return error;
    } catch (thrown) {
      const cause = TrawlError.from(thrown);
      return new TrawlError(error.status, error.type, `${error.message}, and a fresh copy cannot begin`, {}, cause);
    }
  }
}
