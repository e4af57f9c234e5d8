import { join } from "node:path";
import type { Disk } from "../base/disk.js";
import { recoverCommit, replayTranslog } from "./recovery.js";
import { SegmentStore } from "./segment-store.js";
import type { SegmentOptions } from "./segment/segment-options.js";
import { ShardContents } from "./shard-contents.js";
import { Tombstones } from "./tombstones.js";
import { translogFile } from "./translog/translog-format.js";
import { TranslogWriter } from "./translog/translog-writer.js";
import type { WriterSettings } from "./writer-settings.js";

export interface StorageOptions {
  readonly directory: string;
  /** Whether an empty shard may be made if there is none. */
  readonly mayCreate: boolean;
  /** Starts the names of new segments. It must differ each time a shard opens. */
  readonly namePrefix: string;
}

/** One shard's directory: a commit, and the one translog that holds every operation after it. */
export class ShardStorage {
  readonly contents: ShardContents;
  generation: number;
  translog: TranslogWriter;
  readonly #directory: string;

  /** Recovers what the directory holds and commits it, so that no log is ever appended to after a crash. */
  constructor(
    private readonly disk: Disk,
    { directory, mayCreate, namePrefix }: StorageOptions,
    settings: WriterSettings,
    now: number,
    bufferLimitBytes: number,
  ) {
    const commit = recoverCommit(disk, directory, mayCreate);
    const store = new SegmentStore(disk, directory, namePrefix);
    this.#directory = directory;
    this.generation = commit?.generation ?? 0;
    this.contents = new ShardContents(disk, store, new Tombstones(settings.tombstoneMillis), commit?.maxSeqNo ?? -1);
    try {
      if (commit) {
        store.load(commit);
        replayTranslog(disk, this.#translogPath(this.generation), this.contents, now, bufferLimitBytes);
      }
      this.translog = this.#commit(settings.segment);
    } catch (error) {
      this.contents.close();
      throw error;
    }
  }

  get hasUncommittedChanges(): boolean {
    return this.translog.operationCount > 0 || this.contents.store.obsoleteBytes > 0;
  }

  flush(options: SegmentOptions): void {
    const previous = this.translog;
    this.translog = this.#commit(options);
    previous.close();
  }

  close(): void {
    this.translog.close();
    this.contents.close();
  }

  #commit(options: SegmentOptions): TranslogWriter {
    this.contents.writeBuffer(options);
    const translog = new TranslogWriter(this.disk, this.#translogPath(this.generation + 1));
    try {
      this.contents.store.commit(this.generation + 1, this.contents.maxSeqNo);
      this.disk.remove(this.#translogPath(this.generation++));
      return translog;
    } catch (error) {
      translog.close();
      throw error;
    }
  }

  #translogPath(generation: number): string {
    return join(this.#directory, translogFile(generation));
  }
}
