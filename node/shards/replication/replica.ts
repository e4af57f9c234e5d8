import type { Clock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import type { FileChunk } from "../../engine/commit-transfer.js";
import { filesOf, type CommitPoint } from "../../engine/commit.js";
import type { RefreshPolicy } from "../../engine/operation.js";
import type { LocalShard } from "../local-shard.js";
import { shardNotOpen } from "../shard-errors.js";
import { planCopying } from "../shard-source.js";
import * as writerActions from "../writer-actions.js";
import type { Align, Aligned, Append, Appended, ToReplica } from "./replica-actions.js";

export const STATE_WAIT_MILLIS = 30_000;

/**
 * A replica's side of replication, on the main thread. It hands its primary's messages to the writer in order, and
 * refuses those of an earlier term or session.
 */
export class Replica {
  #session = { primaryTerm: 0, session: 0 };
  #turn: Promise<unknown> = Promise.resolve();
  #needsTombstones = true;
  /** Where and when a recovery began to follow the log. */
  #start = { seqNo: -1, at: 0 };
  /** Of the files that are on their way, by name. */
  #fileSizes = new Map<string, number>();

  /** `fail` gives the copy up. */
  constructor(
    private readonly shard: LocalShard,
    private readonly node: { readonly cluster: ClusterView; readonly clock: Clock },
    private readonly fail: (error: TrawlError) => void,
  ) {}

  align(request: ToReplica & Align): Promise<Aligned> {
    const { shard } = this;
    const { primaryTerm, session, terms } = request;
    this.#checkTerm(request);
    const isLater = primaryTerm > this.#session.primaryTerm || session > this.#session.session;
    if (isLater) this.#session = { primaryTerm, session };
    return this.#inTurn(request, async () => {
      if (shard.filled) await shard.filled;
      let maxSeqNo = shard.state === "open" ? await shard.call(writerActions.agreedSeqNo, { terms }) : undefined;
      this.#check(request);
      if (maxSeqNo === undefined) {
        this.#needsTombstones = true;
        maxSeqNo = await shard
          .open({ mayCreate: false, isOnlyCopy: false, agreeWith: terms })
          .catch((error: unknown) => {
            // A copy that is not in sync yet can start over from the primary's files. One that is must leave the set first.
            if (!this.#isRecovering) this.#giveUp(error);
            return undefined;
          });
      }
      if (this.#isRecovering && maxSeqNo !== undefined) {
        const total = request.maxSeqNo - maxSeqNo;
        this.#start = { seqNo: maxSeqNo, at: this.node.clock.elapsed() };
        shard.recovery.stage = "TRANSLOG";
        shard.recovery.operations = { totalOnStart: total, total, recovered: 0, millis: 0 };
      }
      return { maxSeqNo, needsTombstones: this.#needsTombstones };
    });
  }

  async append(request: ToReplica & Append): Promise<Appended> {
    const { shard } = this;
    // The turn ends once the writer has the records, so that the next ones can share their sync.
    const [appending] = await this.#inTurn(request, async () => {
      const hasMapping = (): boolean => shard.index.mappingVersion >= request.mappingVersion;
      if (!hasMapping())
        await this.node.cluster.waitFor(() => hasMapping() || shard.state === "closed", STATE_WAIT_MILLIS);
      this.#check(request);
      if (!hasMapping() || shard.state !== "open") throw shardNotOpen(request.shardId);
      this.#needsTombstones = false;
      // Searches may be sent here as soon as the master starts the copy. A refresh that passed it by must not show.
      return [shard.append(request, request.isAwaited && this.#isRecovering)];
    });
    const appended = await appending;
    if (this.#isRecovering) this.#noteProgress(appended.maxSeqNo, request.isAwaited);
    return appended;
  }

  async show(request: ToReplica & { readonly refresh: RefreshPolicy; readonly seqNo: number }): Promise<void> {
    this.#checkTerm(request);
    await this.shard.call(writerActions.show, { refresh: request.refresh, seqNo: request.seqNo });
  }

  beginCopy(request: ToReplica & { readonly point: CommitPoint }): Promise<string[]> {
    const { shard } = this;
    const { point } = request;
    return this.#inTurn(request, async () => {
      await shard.shut(true);
      const directory = await this.#store(shard.locate());
      this.#check(request);
      if (!this.#isRecovering) throw new TrawlError(409, "illegal_state_exception", "a started copy keeps its data");
      const missing = await this.#store(shard.call(writerActions.beginImport, { directory, point }));
      const sizes = (this.#fileSizes = filesOf(point));
      shard.recovery.stage = "INDEX";
      planCopying(shard.recovery, sizes, missing);
      return missing;
    });
  }

  copyChunk(request: ToReplica & { readonly chunk: FileChunk }): Promise<void> {
    const { chunk } = request;
    return this.#inTurn(request, async () => {
      const { files, bytes } = this.shard.recovery;
      await this.#store(this.shard.call(writerActions.importChunk, { chunk }));
      bytes.recovered += chunk.bytes.length;
      if (chunk.offset + chunk.bytes.length === this.#fileSizes.get(chunk.file)) files.recovered++;
    });
  }

  finishCopy(request: ToReplica & { readonly globalCheckpoint: number }): Promise<void> {
    const { globalCheckpoint } = request;
    return this.#inTurn(request, () => this.#store(this.shard.call(writerActions.finishImport, { globalCheckpoint })));
  }

  copyTombstones(request: ToReplica & { readonly piece: Uint8Array }): Promise<void> {
    return this.#inTurn(request, () => this.shard.call(writerActions.importTombstones, { piece: request.piece }));
  }

  get #isRecovering(): boolean {
    return this.shard.copy.state === "initializing";
  }

  #noteProgress(maxSeqNo: number, isAwaited: boolean): void {
    const { recovery } = this.shard;
    const { operations } = recovery;
    operations.recovered = maxSeqNo - this.#start.seqNo;
    operations.total = Math.max(operations.total, operations.recovered);
    operations.millis = Math.round(this.node.clock.elapsed() - this.#start.at);
    if (isAwaited) recovery.stage = "FINALIZE";
  }

  #inTurn<Result>(request: ToReplica, step: () => Promise<Result>): Promise<Result> {
    const result = this.#turn.then(() => {
      this.#check(request);
      return step();
    });
    this.#turn = result.catch(() => undefined);
    return result;
  }

  #check(request: ToReplica): void {
    this.#checkTerm(request);
    if (request.primaryTerm !== this.#session.primaryTerm || request.session !== this.#session.session) {
      throw new TrawlError(409, "illegal_state_exception", `session [${request.session}] has ended`);
    }
  }

  #checkTerm({ shardId, primaryTerm }: ToReplica): void {
    const { index, state, copy } = this.shard;
    const term = index.primaryTerms[shardId.shard];
    if (primaryTerm < term) {
      throw new TrawlError(409, "stale_primary_exception", `term [${primaryTerm}] has been followed by [${term}]`);
    }
    if (state === "closed" || copy.primary || primaryTerm > term) throw shardNotOpen(shardId);
  }

  #store<Result>(work: Promise<Result>): Promise<Result> {
    return work.catch((error: unknown) => this.#giveUp(error));
  }

  #giveUp(error: unknown): never {
    this.fail(TrawlError.from(error));
    throw error;
  }
}
