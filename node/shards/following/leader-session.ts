import { illegalArgument, isDamage, TrawlError } from "../../base/errors.js";
import { sumBy } from "../../base/sum.js";
import { sleep } from "../../cluster/waiting.js";
import { readChunks, type FileChunk } from "../../engine/commit-transfer.js";
import { filesOf, pointOf, type CommitPoint } from "../../engine/commit.js";
import { termAt } from "../../engine/terms.js";
import type { LogCursor } from "../../engine/translog/log-cursor.js";
import { RECORD_HEADER_BYTES, RecordKind, recordLength } from "../../engine/translog/translog-format.js";
import type { ReplicationGroup } from "../replication/replication-group.js";
import { notPrimary } from "../shard-errors.js";
import { HISTORY_DIVERGED, HISTORY_GONE, type LeaderRead } from "./following-actions.js";

const NO_RECORDS = new Uint8Array(0);
/** A global checkpoint that stands still for this long waits for a copy that is absent. */
const STALL_MILLIS = 1000;
const SAFE_COMMIT_MILLIS = 20_000;
const SAFE_COMMIT_POLL_MILLIS = 50;

interface Hold {
  readonly sizes: ReadonlyMap<string, number>;
  readonly letGo: () => void;
  reading?: Generator<FileChunk, undefined>;
}

function historyGone(seqNo: number): TrawlError {
  return new TrawlError(409, HISTORY_GONE, `the leader no longer has the operations from [${seqNo}] on`);
}

/** A primary's side of one shard of another cluster: the cursor and the commit that a replica would have. */
export class LeaderSession {
  #cursor: LogCursor | undefined;
  /** The record of the schema that holds at the cursor. */
  #schema: Buffer | undefined;
  #hold: Hold | undefined;
  #stall = { seqNo: -2, since: 0 };

  constructor(private readonly group: ReplicationGroup) {}

  changes({ seqNo, term, schema }: Extract<LeaderRead, { kind: "changes" }>): Uint8Array {
    const { writer, plan } = this.group;
    const { storage } = writer;
    // This primary has been deposed and does not know, so it cannot judge the follower.
    if (term > plan.primaryTerm) throw notPrimary(plan.shardId);
    if (seqNo >= 0 && (seqNo > storage.maxSeqNo || termAt(storage.terms, seqNo) !== term)) {
      throw new TrawlError(409, HISTORY_DIVERGED, `the leader has no operation [${seqNo}] of term [${term}]`);
    }
    this.#releaseCommit();
    const cursor = this.#cursorAt(seqNo + 1);
    if (seqNo >= storage.globalCheckpoint) {
      this.#advanceCheckpoint();
      return NO_RECORDS;
    }
    try {
      return this.#withSchema(cursor.read(storage.globalCheckpoint), schema);
    } catch (error) {
      this.close();
      // The follower may have named the middle of a batch, so this says nothing against the log that replicas use.
      throw isDamage(error) ? historyGone(seqNo + 1) : error;
    }
  }

  /** It holds no operation that a failover could undo. */
  async holdCommit(): Promise<CommitPoint> {
    const { writer, host } = this.group;
    const { storage } = writer;
    this.close();
    writer.flush();
    const point = pointOf(storage.commit);
    const hold = (this.#hold = { sizes: filesOf(point), letGo: storage.contents.store.hold(point) });
    this.#cursorAt(point.maxSeqNo + 1);
    const deadline = host.clock.elapsed() + SAFE_COMMIT_MILLIS;
    while (storage.globalCheckpoint < point.maxSeqNo && this.#hold === hold && host.clock.elapsed() < deadline) {
      this.#advanceCheckpoint();
      await sleep(host.clock, SAFE_COMMIT_POLL_MILLIS);
    }
    const isSafe = storage.globalCheckpoint >= point.maxSeqNo && writer.primaryTerm === this.group.plan.primaryTerm;
    if (isSafe && this.#hold === hold) return point;
    throw new TrawlError(503, "unavailable_shards_exception", "the leader's replicas have not confirmed its commit");
  }

  chunk(file: string, offset: number): FileChunk {
    const { host, writer } = this.group;
    const hold = this.#hold;
    const sizeBytes = hold?.sizes.get(file);
    if (!hold || sizeBytes === undefined) {
      throw new TrawlError(
        409,
        "illegal_state_exception",
        `the leader holds no commit with [${file}] for this follower`,
      );
    }
    if (offset === 0) {
      hold.reading?.return(undefined);
      hold.reading = readChunks(host.disk, writer.storage.directory, file, sizeBytes);
    }
    try {
      const chunk = hold.reading?.next().value;
      if (chunk?.file === file && chunk.offset === offset) return chunk;
      throw illegalArgument(`byte [${offset}] of [${file}] was asked for out of turn`);
    } catch (error) {
      if (isDamage(error)) host.foundDamage(error);
      throw error;
    }
  }

  /** Past the retention limit, a log is held only while it is smaller than the files that would be sent in its place. */
  get holdsTooMuch(): boolean {
    const { history, index, contents } = this.group.writer.storage;
    const from = this.#cursor?.nextSeqNo ?? Infinity;
    const held = history.logs.filter(({ lastSeqNo }) => lastSeqNo >= from).slice(1);
    const heldBytes = sumBy(held, ({ sizeBytes }) => sizeBytes);
    return heldBytes > index.settings.history.bytes + contents.store.sizeBytes;
  }

  close(): void {
    this.#cursor?.close();
    this.#cursor = undefined;
    this.#releaseCommit();
  }

  #releaseCommit(): void {
    const hold = this.#hold;
    if (!hold) return;
    this.#hold = undefined;
    hold.reading?.return(undefined);
    hold.letGo();
    this.group.writer.release([]);
  }

  #cursorAt(seqNo: number): LogCursor {
    if (this.#cursor?.nextSeqNo === seqNo) return this.#cursor;
    const cursor = this.group.writer.storage.openCursor(seqNo);
    this.#cursor?.close();
    this.#cursor = cursor;
    if (cursor) return cursor;
    throw historyGone(seqNo);
  }

  /** A cursor gives a schema once, but a follower that has restarted or failed over needs it again. */
  #withSchema({ buffer, byteOffset, length }: Uint8Array, known: number): Uint8Array {
    const records = Buffer.from(buffer, byteOffset, length);
    const isSchemaAt = (offset: number): boolean => records[offset + RECORD_HEADER_BYTES] === RecordKind.SCHEMA;
    const earlier = isSchemaAt(0) ? undefined : this.#schema;
    for (let at = 0; at < length; at += recordLength(records, at)) {
      if (isSchemaAt(at)) this.#schema = Buffer.from(records.subarray(at, at + recordLength(records, at)));
    }
    return earlier && earlier.readUInt32LE() !== known ? new Uint8Array(Buffer.concat([earlier, records])) : records;
  }

  /** After a failover only a write moves the checkpoint past an absent copy, and an empty one will do. */
  #advanceCheckpoint(): void {
    const { globalCheckpoint: seqNo, localCheckpoint } = this.group.writer.storage;
    const now = this.group.host.clock.elapsed();
    if (seqNo === localCheckpoint || seqNo !== this.#stall.seqNo) this.#stall = { seqNo, since: now };
    if (now - this.#stall.since < STALL_MILLIS) return;
    this.#stall.since = now;
    this.group.write([], "false", false, undefined).catch(() => undefined);
  }
}
