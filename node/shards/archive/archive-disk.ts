import { join } from "node:path";
import type { Channel } from "../../base/channel.js";
import { checkpoint } from "../../base/checkpoint.js";
import type { Clock } from "../../base/clock.js";
import type { Disk } from "../../base/disk.js";
import { TrawlError } from "../../base/errors.js";
import { noteProgress } from "../../base/progress.js";
import { readableBytes } from "../../base/readable-bytes.js";
import { sharedIndex } from "../../engine/compiled-index.js";
import { openSegment, readerOf } from "../../engine/segment/segment-reader.js";
import { throughStub, type ArchivedSegment } from "../../engine/segment/stub.js";
import { isTimeField } from "../../mapping/time-field.js";
import type { BlobRange } from "../../repository/blob-store.js";
import { BLOCK_BYTES, blockName, blockUsed, fetchBlock, Mailbox, nextPin, useCache } from "./archive-actions.js";

/** The thread serves no other search meanwhile. */
const FETCH_MILLIS = 30_000;
const WAIT_SLICE_MILLIS = 100;
/** The main thread hears of a block's use at most this often. */
const REPORT_MILLIS = 1000;

/** A worker's way to the blocks: the cache's files directly, and the main thread for those that are not there. */
class BlockReader {
  directory = "";
  #mailbox: Mailbox | undefined;
  /** The block that the mailbox holds. */
  #held: string | undefined;
  readonly #reported = new Set<string>();
  #reportedAt = 0;

  constructor(
    private readonly main: Channel,
    private readonly disk: Disk,
    private readonly clock: Clock,
  ) {}

  read(segment: ArchivedSegment, offset: number, target: Uint8Array): void {
    for (let done = 0; done < target.length;) {
      const within = (offset + done) % BLOCK_BYTES;
      const block = (offset + done - within) / BLOCK_BYTES;
      const part = target.subarray(done, done + BLOCK_BYTES - within);
      const name = blockName(segment, block);
      if (!this.#readCached(name, within, part)) {
        if (this.#held !== name) this.#fetch(segment, block);
        part.set(this.#mailbox!.bytes.subarray(within, within + part.length));
      }
      done += part.length;
    }
  }

  /** No file stays open, so one that is evicted frees its space at once. */
  #readCached(name: string, within: number, part: Uint8Array): boolean {
    let file;
    try {
      file = this.disk.open(join(this.directory, name));
      file.readAt(within, part);
    } catch {
      return false;
    } finally {
      file?.close();
    }
    if (this.clock.elapsed() - this.#reportedAt > REPORT_MILLIS) {
      this.#reported.clear();
      this.#reportedAt = this.clock.elapsed();
    }
    if (!this.#reported.has(name)) this.main.notify(blockUsed, name);
    this.#reported.add(name);
    return true;
  }

  #fetch(segment: ArchivedSegment, block: number): void {
    const failure = (reason: string): TrawlError => new TrawlError(503, "repository_exception", reason);
    const mailbox = this.#mailbox ?? new Mailbox();
    // If the wait is given up, a late answer must not land where the next one is expected.
    this.#mailbox = this.#held = undefined;
    Atomics.store(mailbox.cells, 0, Mailbox.EMPTY);
    this.main.notify(fetchBlock, { segment, block, mailbox: mailbox.shared });
    const deadline = this.clock.elapsed() + FETCH_MILLIS;
    while (Atomics.load(mailbox.cells, 0) === Mailbox.EMPTY) {
      noteProgress();
      checkpoint();
      if (this.clock.elapsed() > deadline) throw failure(`[${segment.repository}] has not delivered [${segment.blob}]`);
      Atomics.wait(mailbox.cells, 0, Mailbox.EMPTY, WAIT_SLICE_MILLIS);
    }
    this.#mailbox = mailbox;
    if (mailbox.cells[0] === Mailbox.FAILURE) throw failure(Buffer.from(mailbox.bytes).toString());
    this.#held = blockName(segment, block);
  }
}

/** A worker's disk, on which a stub opens as the segment that it stands for. */
export function withArchive(disk: Disk, main: Channel, clock: Clock): Disk {
  const blocks = new BlockReader(main, disk, clock);
  main.handle(useCache, (directory) => void (blocks.directory = directory));
  main.handle(nextPin, ({ stub, path, schema }) => {
    let missing: BlobRange | undefined;
    const file = throughStub(readableBytes(path, stub), path, () => (offset, { length }) => {
      missing = { offset, length };
      throw new Error("not pinned");
    });
    let segment;
    try {
      segment = readerOf(openSegment({ open: () => file }, path));
      const { mapping } = sharedIndex(schema);
      for (const field of segment.fields.keys()) if (isTimeField(mapping, field)) segment.column(field);
    } catch (error) {
      if (!missing) throw error;
    } finally {
      segment?.close();
    }
    return missing;
  });
  return {
    ...disk,
    open(path) {
      const file = disk.open(path);
      if (!path.endsWith(".seg")) return file;
      try {
        return throughStub(file, path, (segment) => (offset, target) => blocks.read(segment, offset, target));
      } catch (error) {
        file.close();
        throw error;
      }
    },
  };
}
