import { TrawlError } from "../../base/errors.js";
import { dropCopies, markInSync, primaryDrained, type PrimaryRequest } from "../../cluster/master-actions.js";
import { Alarm } from "../../engine/alarm.js";
import type { RefreshPolicy, RequestId, WriteRequests } from "../../engine/operation.js";
import type { ShardWriter, WriteOutcome } from "../../engine/shard-writer.js";
import type { CopyCounts } from "../shard-actions.js";
import { notPrimary, retryOnPrimary } from "../shard-errors.js";
import { ReplicaFeed, type Primary } from "./replica-feed.js";
import type { GroupHost } from "./group-host.js";
import type { GroupPlan } from "./group-plan.js";

/** How soon after the last write the replicas hear of its global checkpoint. */
const CHECKPOINT_SYNC_MILLIS = 200;
const MASTER_RETRY_MILLIS = 100;
const MAX_RETRIES_REMEMBERED = 10_000;
const ALONE: CopyCounts = { successful: 1, failed: 0 };

interface Waiter {
  readonly round: number;
  resolve(): void;
  reject(error: TrawlError): void;
}

/**
 * A primary for one term, on its writer's thread. Each write starts a round, and is acknowledged once every copy that
 * is or may soon be in sync has answered in that round. A write that changes nothing takes a round too, because a
 * primary that was deposed unawares must not answer from what it holds.
 */
export class ReplicationGroup implements Primary {
  round = 0;
  /** By allocation id. */
  readonly #feeds = new Map<string, ReplicaFeed>();
  /** In the order of their rounds. */
  readonly #waiters: Waiter[] = [];
  /** What the master is being asked for. */
  readonly #errands = new Set<string>();
  /** By request: the latest retry that has arrived in this term. */
  readonly #retries = new Map<string, number>();
  readonly #checkpointSync: Alarm;
  #stoppedBy: TrawlError | undefined;

  constructor(
    readonly host: GroupHost,
    readonly writer: ShardWriter,
    public plan: GroupPlan,
  ) {
    this.#checkpointSync = new Alarm(host.clock, () => {
      this.update();
      this.#startRound();
    });
    writer.lead(plan.primaryTerm);
    this.follow(plan);
  }

  /** Takes up a later plan of the same term. */
  follow(plan: GroupPlan): void {
    this.plan = plan;
    if (this.#stoppedBy) return;
    for (const [id, feed] of this.#feeds) {
      if (plan.replicas.some(({ allocationId }) => allocationId === id)) continue;
      feed.close();
      this.#feeds.delete(id);
    }
    for (const replica of plan.replicas) {
      const known = this.#feeds.get(replica.allocationId);
      const feed = known ?? new ReplicaFeed(this, replica);
      this.#feeds.set(replica.allocationId, feed);
      feed.isAwaited ||= plan.inSync.includes(replica.allocationId);
      if (!known) feed.connect();
    }
    this.update();
    if (plan.handOverTo !== undefined) this.#handOver(plan.handOverTo);
  }

  async write(
    requests: WriteRequests,
    refresh: RefreshPolicy,
    isAlone: boolean,
    id: RequestId | undefined,
  ): Promise<WriteOutcome & { readonly copies: CopyCounts }> {
    if (this.#stoppedBy || this.plan.handOverTo !== undefined) throw notPrimary(this.plan.shardId);
    if (id && this.#isOvertaken(id)) throw retryOnPrimary(this.plan.shardId, "a later attempt has arrived first");
    let copies = ALONE;
    const replicate = (): Promise<void> | undefined =>
      this.#isAlone ? undefined : this.#replicate(refresh).then((counts) => void (copies = counts));
    const { results, forcedRefresh } = await this.writer.write(requests, refresh, isAlone, { id, replicate });
    if (this.#feeds.size > 0) this.update();
    return { results, forcedRefresh, copies };
  }

  update(): void {
    if (this.#stoppedBy) return;
    const feeds = [...this.#feeds.values()];
    const awaited = feeds.filter(({ isAwaited }) => isAwaited);
    const hasAbsent = this.#absentCopies().length > 0;
    const confirmedRound = hasAbsent ? -1 : Math.min(...awaited.map((feed) => feed.confirmedRound));
    while (this.#waiters.length > 0 && this.#waiters[0].round <= confirmedRound) this.#waiters.shift()!.resolve();
    this.writer.setPeers({
      checkpoint: hasAbsent ? -1 : Math.min(...awaited.map(({ localCheckpoint }) => localCheckpoint ?? -1)),
      wantedFrom: this.#wantedFrom(feeds, hasAbsent),
    });
    if (!feeds.every(({ isSettled }) => isSettled)) this.#checkpointSync.set(CHECKPOINT_SYNC_MILLIS);
    for (const feed of awaited) if (this.#needsMarking(feed)) this.#markInSync(feed);
    if (this.#copiesToDrop().length > 0) this.#drop();
  }

  depose(): void {
    this.stop(retryOnPrimary(this.plan.shardId, "it is no longer the primary"));
  }

  /** Fails the writes in flight with `reason`. */
  stop(reason: TrawlError): void {
    if (this.#stoppedBy) return;
    this.#stoppedBy = reason;
    this.#checkpointSync.clear();
    for (const feed of this.#feeds.values()) feed.close();
    for (const waiter of this.#waiters.splice(0)) waiter.reject(reason);
  }

  get #isAlone(): boolean {
    return this.#feeds.size === 0 && this.plan.inSync.length === 0 && !this.#stoppedBy;
  }

  get #identity(): PrimaryRequest {
    const { shardId, allocationId, primaryTerm } = this.plan;
    return { shardId, allocationId, primaryTerm };
  }

  /** A retry that wrote nothing leaves no trace in the log. If it was told of a conflict, that answer must stay true. */
  #isOvertaken({ session, number, retries = 0 }: RequestId): boolean {
    if (retries === 0 && this.#retries.size === 0) return false;
    const key = `${session}/${number}`;
    if (retries < (this.#retries.get(key) ?? 0)) return true;
    if (retries > 0) this.#retries.set(key, retries);
    const [oldest] = this.#retries.keys();
    if (this.#retries.size > MAX_RETRIES_REMEMBERED) this.#retries.delete(oldest);
    return false;
  }

  #startRound(): number {
    this.round++;
    for (const feed of this.#feeds.values()) feed.pump();
    return this.round;
  }

  async #replicate(refresh: RefreshPolicy): Promise<CopyCounts> {
    if (this.#stoppedBy) throw this.#stoppedBy;
    const seqNo = this.writer.maxSeqNo;
    const before = [...this.#feeds.values()].filter(({ isAwaited }) => isAwaited);
    await new Promise<void>((resolve, reject) => {
      this.#waiters.push({ round: this.#startRound(), resolve, reject });
      this.update();
    });
    const holders = [...this.#feeds.values()].filter(({ isAwaited, failure }) => isAwaited && !failure);
    const failed = before.filter(({ failure }) => failure).length;
    if (refresh === "false") return { successful: 1 + holders.length, failed };
    const shown = (await Promise.all(holders.map((feed) => feed.show(refresh, seqNo)))).filter(Boolean).length;
    if (this.#stoppedBy) throw this.#stoppedBy as TrawlError;
    return { successful: 1 + shown, failed };
  }

  /** While some copy's position is unknown, what it needed when it was last heard of is kept. */
  #wantedFrom(feeds: readonly ReplicaFeed[], hasAbsent: boolean): number {
    const { history, globalCheckpoint } = this.writer.storage;
    const positions = feeds.map(({ localCheckpoint }) => localCheckpoint);
    if (hasAbsent || this.plan.expectsReturn || positions.includes(undefined)) return history.wantedFrom;
    return feeds.length === 0 ? Infinity : 1 + Math.min(globalCheckpoint, ...(positions as number[]));
  }

  /** In sync, but not assigned. They stay so until a write or a recovery has to go on without them. */
  #absentCopies(): string[] {
    return this.plan.inSync.filter((id) => !this.#feeds.has(id));
  }

  #copiesToDrop(): string[] {
    const failed = [...this.#feeds].filter(([, { failure }]) => failure).map(([id]) => id);
    // Absent copies hold back the global checkpoint, which a recovery may be waiting for.
    const isRecoveryHeldUp = [...this.#feeds.values()].some((feed) => feed.hasCaughtUp && !feed.hasSafeCommit);
    return this.#waiters.length > 0 || isRecoveryHeldUp ? [...failed, ...this.#absentCopies()] : failed;
  }

  #needsMarking(feed: ReplicaFeed): boolean {
    const { allocationId } = feed.replica;
    const isCandidate = feed.hasCaughtUp && feed.hasSafeCommit && !feed.failure && this.#feeds.has(allocationId);
    return isCandidate && !this.plan.inSync.includes(allocationId);
  }

  #markInSync(feed: ReplicaFeed): void {
    const replica = feed.replica.allocationId;
    const ask = (): Promise<void> => this.host.askMaster(markInSync, { ...this.#identity, replica });
    void this.#insist(`mark ${replica}`, () => this.#needsMarking(feed), ask);
  }

  #drop(): void {
    const ask = async (): Promise<void> => {
      const copies = this.#copiesToDrop();
      const reason = copies.map((id) => this.#feeds.get(id)?.failure?.message ?? "it has missed a write").join("; ");
      try {
        await this.host.askMaster(dropCopies, { ...this.#identity, copies, reason: `replication failed: ${reason}` });
      } catch (error) {
        // Their senders know how long they may wait for a master, and can safely try again.
        const failure = retryOnPrimary(this.plan.shardId, "a copy could not be dropped", TrawlError.from(error));
        for (const waiter of this.#waiters.splice(0)) waiter.reject(failure);
        throw error;
      }
    };
    void this.#insist("drop", () => this.#copiesToDrop().length > 0, ask);
  }

  /** Promoting an in-sync copy is safe at any time. Draining first spares retries, and this copy a rollback. */
  #handOver(target: string): void {
    const isWanted = (): boolean => this.plan.handOverTo === target;
    const ask = async (): Promise<void> => {
      const replicate = async (): Promise<void> => void (await this.#replicate("false"));
      await this.writer.write([], "false", false, { id: undefined, replicate });
      if (isWanted()) await this.host.askMaster(primaryDrained, { ...this.#identity, target });
    };
    void this.#insist(`hand over ${target}`, isWanted, ask);
  }

  /** Asks until the plan shows the effect, or it is no longer wanted. */
  async #insist(errand: string, isWanted: () => boolean, ask: () => Promise<void>): Promise<void> {
    if (this.#errands.has(errand)) return;
    this.#errands.add(errand);
    const goesOn = (): boolean => !this.#stoppedBy && isWanted();
    while (goesOn()) {
      await ask().catch((error: unknown) => {
        if (TrawlError.from(error).type === "stale_primary_exception") this.depose();
      });
      if (goesOn()) await new Promise<void>((resolve) => this.host.clock.after(MASTER_RETRY_MILLIS, resolve));
    }
    this.#errands.delete(errand);
  }
}
