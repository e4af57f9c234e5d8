import type { Action } from "../../base/action.js";
import { REJECTED_EXECUTION } from "../../base/admission/overloaded.js";
import type { Cancel } from "../../base/clock.js";
import { isDamage, TrawlError } from "../../base/errors.js";
import { MIB } from "../../base/units.js";
import { readChunks, type FileChunk } from "../../engine/commit-transfer.js";
import { filesOf, pointOf } from "../../engine/commit.js";
import type { RefreshPolicy } from "../../engine/operation.js";
import type { PeerProgress } from "../../engine/shard-storage.js";
import type { ShardWriter } from "../../engine/shard-writer.js";
import { termAt } from "../../engine/terms.js";
import type { LogCursor } from "../../engine/translog/log-cursor.js";
import type { GroupHost } from "./group-host.js";
import type { GroupPlan, PlannedReplica } from "./group-plan.js";
import * as actions from "./replica-actions.js";

/** Until the replica has said how much it has room for. */
const FIRST_WINDOW_BYTES = MIB;
const CONGESTED_RETRY_MILLIS = 50;
/** A session that fails is tried again after each of these in turn, and then the copy is given up. */
const RETRY_MILLIS = [10, 40, 150, 400, 800];
/** Writes wait meanwhile, so retries that each take long to fail, as on a link that drops everything, end sooner. */
const RETRYING_MILLIS = 3000;
const ANSWER_MILLIS = 30_000;
/** For a copy that holds up no write, to replay its log or to check its files. */
const OPENING_MILLIS = 30 * 60_000;
/** A copy that has not overtaken the writes after this many attempts is waited for, which slows them until it has. */
const MAX_CHASES = 3;
const NO_RECORDS = new Uint8Array(0);

export interface Primary {
  readonly host: GroupHost;
  readonly writer: ShardWriter;
  readonly plan: GroupPlan;
  /** Rises with each write. */
  readonly round: number;
  /** Something about a replica has changed. */
  update(): void;
  /** A replica has shown that there is a later term. */
  depose(): void;
}

interface Session {
  readonly number: number;
  cursor: LogCursor | undefined;
  /** The replica's log ends where the cursor starts. */
  isAligned: boolean;
  bytesInFlight: number;
  windowBytes: number;
  sentRound: number;
  sentPeers: PeerProgress | undefined;
}

/** A primary's side of one replica: a cursor into the log, and what the replica has confirmed. */
export class ReplicaFeed {
  /** No write is acknowledged without it. Once set, this holds for as long as the copy is assigned. */
  isAwaited = false;
  /** It has confirmed the whole log since it was first awaited, so it holds every acknowledged write. */
  hasCaughtUp = false;
  /** Until it has one, it could not follow a new primary that lacks its latest operations. */
  hasSafeCommit = false;
  /** It has answered a message that held the whole log, and that was sent in this round or later. */
  confirmedRound = -1;
  localCheckpoint: number | undefined;
  /** Why it was given up. */
  failure: TrawlError | undefined;
  #session: Session | undefined;
  #sessionCount = 0;
  #failedSessions = 0;
  #failingSince = 0;
  #cancelRetry: Cancel | undefined;
  #chase = { count: 0, seqNo: -1 };
  readonly #showing = new Set<(isShown: boolean) => void>();

  constructor(
    private readonly primary: Primary,
    readonly replica: PlannedReplica,
  ) {}

  /** It has been told of every checkpoint, and has nothing left to sync. */
  get isSettled(): boolean {
    const { storage } = this.primary.writer;
    if (!this.#session?.isAligned) return true;
    const sent = this.#session.sentPeers;
    const isTold = sent?.checkpoint === storage.globalCheckpoint && sent.wantedFrom === storage.history.wantedFrom;
    return isTold && Math.min(this.localCheckpoint ?? -1, storage.localCheckpoint) === storage.maxSeqNo;
  }

  connect(): void {
    const session: Session = {
      number: ++this.#sessionCount,
      cursor: undefined,
      isAligned: false,
      bytesInFlight: 0,
      windowBytes: FIRST_WINDOW_BYTES,
      sentRound: -1,
      sentPeers: undefined,
    };
    this.#session = session;
    this.#align(session).catch((error: unknown) => this.#broke(session, error));
  }

  /** Sends what the replica lacks, as far as the window allows; and a message for this round even if it lacks nothing. */
  pump(): void {
    const session = this.#session;
    const { storage } = this.primary.writer;
    while (session?.isAligned && session.bytesInFlight <= session.windowBytes && !this.primary.writer.isStopped) {
      const cursor = session.cursor!;
      const previousSeqNo = cursor.nextSeqNo - 1;
      if (previousSeqNo >= storage.maxSeqNo && session.sentRound === this.primary.round) return;
      try {
        const records = previousSeqNo < storage.maxSeqNo ? cursor.read() : NO_RECORDS;
        this.#append(session, previousSeqNo, records).catch((error: unknown) => this.#broke(session, error));
      } catch (error) {
        this.primary.writer.disownHistory();
        return this.#broke(session, error);
      }
    }
  }

  /** Tells whether the replica's searches have come to see that operation. */
  show(refresh: RefreshPolicy, seqNo: number): Promise<boolean> {
    return new Promise((resolve) => {
      const finish = (isShown: boolean): void => {
        this.#showing.delete(finish);
        resolve(isShown);
      };
      this.#showing.add(finish);
      const request = { ...this.#address(this.#sessionCount), refresh, seqNo };
      this.primary.host.send(this.replica.nodeId, actions.show, request, Infinity).then(
        () => finish(true),
        () => finish(false),
      );
    });
  }

  close(): void {
    this.#endSession();
    this.#cancelRetry?.();
    for (const finish of this.#showing) finish(false);
  }

  async #align(session: Session): Promise<void> {
    const { writer, host } = this.primary;
    let aligned = await this.#findPosition(session);
    if (aligned.maxSeqNo !== undefined) session.cursor = writer.storage.openCursor(aligned.maxSeqNo + 1);
    if (!session.cursor) {
      if (this.isAwaited) throw new TrawlError(500, "illegal_state_exception", "the log lacks what the copy needs");
      await this.#copyFiles(session);
      aligned = await this.#findPosition(session);
    }
    if (aligned.needsTombstones) {
      for (const piece of writer.storage.contents.tombstones.export(host.clock.elapsed())) {
        await this.#call(session, actions.copyTombstones, { piece });
      }
    }
    session.isAligned = true;
    this.#chase = { count: 0, seqNo: writer.maxSeqNo };
    this.pump();
  }

  #findPosition(session: Session): Promise<actions.Aligned> {
    const { terms, maxSeqNo } = this.primary.writer.storage;
    const request = { stateVersion: this.primary.plan.stateVersion, terms, maxSeqNo };
    return this.#call(session, actions.align, request, this.isAwaited ? ANSWER_MILLIS : OPENING_MILLIS);
  }

  async #copyFiles(session: Session): Promise<void> {
    const { writer } = this.primary;
    writer.tryFlush();
    const { storage } = writer;
    const point = pointOf(storage.commit);
    const sizes = filesOf(point);
    session.cursor = storage.openCursor(point.maxSeqNo + 1);
    const letGo = storage.contents.store.hold(point);
    try {
      for (const file of await this.#call(session, actions.beginCopy, { point }, OPENING_MILLIS)) {
        const sizeBytes = sizes.get(file);
        if (sizeBytes === undefined) throw new TrawlError(500, "illegal_state_exception", `no file [${file}]`);
        for (const chunk of this.#chunksOf(file, sizeBytes)) await this.#call(session, actions.copyChunk, { chunk });
      }
      await this.#call(session, actions.finishCopy, { globalCheckpoint: storage.globalCheckpoint });
    } finally {
      letGo();
      writer.release([]);
    }
  }

  *#chunksOf(file: string, sizeBytes: number): Generator<FileChunk> {
    const { host, writer } = this.primary;
    try {
      yield* readChunks(host.disk, writer.storage.directory, file, sizeBytes);
    } catch (error) {
      if (isDamage(error)) host.foundDamage(error);
      throw error;
    }
  }

  async #append(session: Session, previousSeqNo: number, records: Uint8Array): Promise<void> {
    const { round, writer } = this.primary;
    const { storage } = writer;
    const isWhole = session.cursor!.nextSeqNo > storage.maxSeqNo;
    const isAwaited = isWhole && this.isAwaited;
    const peers = { checkpoint: storage.globalCheckpoint, wantedFrom: storage.history.wantedFrom };
    const { length } = records;
    if (isWhole) session.sentRound = round;
    session.sentPeers = peers;
    session.bytesInFlight += length;
    const { maxSeqNo, localCheckpoint, hasSafeCommit, windowBytes } = await this.#call(session, actions.append, {
      previousSeqNo,
      previousTerm: termAt(storage.terms, previousSeqNo),
      records,
      mappingVersion: storage.index.schema.mappingVersion,
      peers,
      isAwaited,
    });
    session.bytesInFlight -= length;
    session.windowBytes = windowBytes;
    this.#failedSessions = 0;
    this.localCheckpoint = localCheckpoint;
    this.hasSafeCommit = hasSafeCommit;
    if (isWhole) this.confirmedRound = Math.max(this.confirmedRound, round);
    if (isAwaited) this.hasCaughtUp = true;
    if (!this.isAwaited && maxSeqNo >= this.#chase.seqNo) {
      this.#chase = { count: this.#chase.count + 1, seqNo: storage.maxSeqNo };
      this.isAwaited = isWhole || this.#chase.count >= MAX_CHASES;
      if (this.isAwaited) session.sentRound = -1;
    }
    this.primary.update();
    this.pump();
  }

  /** Throws if the session has ended meanwhile. */
  async #call<Fields, Response>(
    session: Session,
    action: Action<actions.ToReplica & Fields, Response>,
    fields: NoInfer<Fields>,
    timeoutMillis = ANSWER_MILLIS,
  ): Promise<Response> {
    const request = { ...this.#address(session.number), ...fields };
    const response = await this.primary.host.send(this.replica.nodeId, action, request, timeoutMillis);
    if (session !== this.#session) throw new TrawlError(503, "already_closed_exception", "the session has ended");
    return response;
  }

  #address(session: number): actions.ToReplica {
    const { shardId, primaryTerm } = this.primary.plan;
    return { shardId, allocationId: this.replica.allocationId, primaryTerm, session };
  }

  #broke(session: Session, thrown: unknown): void {
    if (session !== this.#session) return;
    const error = TrawlError.from(thrown);
    if (error.type === "stale_primary_exception") return this.primary.depose();
    this.#endSession();
    if (error.type === REJECTED_EXECUTION) {
      // This node's own queue to the replica is full, which says nothing against the copy.
      this.#cancelRetry = this.primary.host.clock.after(CONGESTED_RETRY_MILLIS, () => this.connect());
      return;
    }
    const now = this.primary.host.clock.elapsed();
    if (this.#failedSessions === 0) this.#failingSince = now;
    const delay = RETRY_MILLIS.at(this.#failedSessions++);
    const hasTime = !this.isAwaited || now - this.#failingSince < RETRYING_MILLIS;
    if (delay !== undefined && hasTime && error.type !== "receive_timeout_transport_exception") {
      this.#cancelRetry = this.primary.host.clock.after(delay, () => this.connect());
      return;
    }
    this.failure = error;
    this.close();
    this.primary.update();
  }

  #endSession(): void {
    this.#session?.cursor?.close();
    this.#session = undefined;
  }
}
