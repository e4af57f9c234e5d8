import { join } from "node:path";
import type { Disk } from "../../base/disk.js";
import type { ClosedLog } from "../commit.js";
import type { WriterSettings } from "../writer-settings.js";
import { LogCursor, type LogExtent } from "./log-cursor.js";
import { translogFile } from "./translog-format.js";
import type { Landmark } from "./translog-writer.js";

/** The files of a shard's log that no longer grow: which of them are still needed, and who reads them. */
export class LogHistory {
  /** Oldest first, without gaps up to the growing file. */
  logs: readonly ClosedLog[] = [];
  /** Operations before this one are not offered, because some of them could not be read. */
  readableFrom = 0;
  /** For files that were written since the shard opened. */
  readonly landmarks = new WeakMap<ClosedLog, readonly Landmark[]>();
  readonly #cursors = new Set<LogCursor>();

  constructor(
    private readonly disk: Disk,
    private readonly directory: string,
    /** The first operation that another copy may ask for. */
    public wantedFrom: number,
  ) {}

  pathOf(generation: number): string {
    return join(this.directory, translogFile(generation));
  }

  /** Those of `logs` that a rollback or a cursor needs, and within limits those that an absent copy may want. */
  needed(logs: readonly ClosedLog[], safeSeqNo: number, limits: WriterSettings["history"], now: number): ClosedLog[] {
    let neededFrom = safeSeqNo + 1;
    for (const { nextSeqNo } of this.#cursors) neededFrom = Math.min(neededFrom, nextSeqNo);
    let newerBytes = 0;
    const lastUnneeded = logs.findLastIndex(({ lastSeqNo, sizeBytes, closedAt }) => {
      const isWithinLimits = newerBytes < limits.bytes && now - closedAt < limits.millis;
      newerBytes += sizeBytes;
      return lastSeqNo < neededFrom && !((limits.isFollowed || lastSeqNo >= this.wantedFrom) && isWithinLimits);
    });
    return logs.slice(lastUnneeded + 1);
  }

  /** Nothing if the log no longer reaches back that far. The growing file starts at `firstGrowing`. */
  openCursor(seqNo: number, firstGrowing: number, growing: () => LogExtent): LogCursor | undefined {
    if (seqNo < Math.max(this.readableFrom, this.logs.at(0)?.firstSeqNo ?? firstGrowing)) return undefined;
    const locate = (wanted: number): LogExtent => {
      const log = this.logs.find(({ lastSeqNo }) => lastSeqNo >= wanted);
      if (!log) return growing();
      return { path: this.pathOf(log.generation), sizeBytes: log.sizeBytes, landmarks: this.landmarks.get(log) ?? [] };
    };
    const cursor = new LogCursor(this.disk, seqNo, locate, () => void this.#cursors.delete(cursor));
    this.#cursors.add(cursor);
    return cursor;
  }
}
