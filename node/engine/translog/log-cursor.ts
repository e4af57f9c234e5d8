import type { Disk, ReadableFile } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";
import { MIB } from "../../base/units.js";
import {
  COUNT_OFFSET,
  FIRST_SEQ_NO_OFFSET,
  HEADER_BYTES,
  RECORD_HEADER_BYTES,
  RecordKind,
  recordLength,
  splitRecords,
} from "./translog-format.js";
import type { Landmark } from "./translog-writer.js";

const READ_BYTES = MIB;

/** One file of the log, as far as it has been written. */
export interface LogExtent {
  readonly path: string;
  readonly sizeBytes: number;
  readonly landmarks: readonly Landmark[];
}

/** Reads a shard's log from some operation on, across its files and as it grows. The log is kept until `close`. */
export class LogCursor {
  #path: string | undefined;
  #offset = 0;
  /** The record of a schema that no batch has followed yet. */
  #schema: Buffer | undefined;

  constructor(
    private readonly disk: Disk,
    public nextSeqNo: number,
    private readonly locate: (seqNo: number) => LogExtent,
    readonly close: () => void,
  ) {}

  /**
   * The next records, in a buffer of their own: at least one batch, which must exist, and none that starts after
   * `lastSeqNo`. Throws on damage.
   */
  read(lastSeqNo = Infinity): Uint8Array {
    const log = this.locate(this.nextSeqNo);
    if (log.path !== this.#path) {
      const landmark = log.landmarks.findLast(({ seqNo }) => seqNo <= this.nextSeqNo);
      this.#path = log.path;
      this.#offset = landmark?.offset ?? HEADER_BYTES;
      this.#schema = landmark?.schema;
    }
    const taken: Buffer[] = [];
    const file = this.disk.open(log.path);
    try {
      while (taken.length === 0) {
        for (const record of this.#nextRecords(file, log)) if (this.nextSeqNo <= lastSeqNo) this.#take(record, taken);
      }
    } finally {
      file.close();
    }
    const joined = Buffer.allocUnsafeSlow(taken.reduce((sum, { length }) => sum + length, 0));
    taken.reduce((at, record) => at + record.copy(joined, at), 0);
    return joined;
  }

  #nextRecords(file: ReadableFile, { path, sizeBytes }: LogExtent): Buffer[] {
    const room = sizeBytes - this.#offset;
    const read = (length: number): Buffer => {
      if (length > room || length <= RECORD_HEADER_BYTES) throw corruption(path, `no operation ${this.nextSeqNo}`);
      const bytes = Buffer.allocUnsafe(length);
      file.readAt(this.#offset, bytes);
      return bytes;
    };
    const bytes = read(Math.min(room, READ_BYTES));
    const firstLength = recordLength(bytes, 0);
    return splitRecords(firstLength > bytes.length ? read(firstLength) : bytes, path);
  }

  #take(record: Buffer, taken: Buffer[]): void {
    this.#offset += record.length;
    if (record[RECORD_HEADER_BYTES] === RecordKind.SCHEMA) {
      this.#schema = record;
      return;
    }
    const firstSeqNo = record.readDoubleLE(FIRST_SEQ_NO_OFFSET);
    if (firstSeqNo < this.nextSeqNo) return;
    if (firstSeqNo > this.nextSeqNo) throw corruption(this.#path!, `no batch starts at operation ${this.nextSeqNo}`);
    if (this.#schema) taken.push(this.#schema);
    taken.push(record);
    this.#schema = undefined;
    this.nextSeqNo += record.readUInt32LE(COUNT_OFFSET);
  }
}
