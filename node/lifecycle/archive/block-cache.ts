import fs from "node:fs/promises";
import { join } from "node:path";
import { crc32 } from "node:zlib";
import { defineAction } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import type { Clock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import type { Logger } from "../../base/logger.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import type { ArchivedSegment } from "../../engine/segment/stub.js";
import { corruptBlob } from "../../repository/blob-store.js";
import {
  BLOCK_BYTES,
  blockName,
  blockUsed,
  fetchBlock,
  Mailbox,
  useCache,
} from "../../shards/archive/archive-actions.js";
import type { Transport } from "../../transport/transport.js";
import type { Repositories } from "../snapshots/repositories.js";

const READ_AHEAD_BLOCKS = 3;
/** Beyond this many fetches at once, only what a search waits for is fetched. */
const MAX_READING_AHEAD = 8;
/** While a repository has kept a block this long, searches fail at once rather than each hold up a thread. */
const STALLED_MILLIS = 25_000;
/** A file takes at least this much of a disk. */
const LEAST_FILE_BYTES = 4096;

export interface CacheStats {
  readonly capacityBytes: number;
  readonly usedBytes: number;
  readonly blocks: number;
  readonly fetches: number;
  readonly fetchedBytes: number;
  readonly evictions: number;
}

export const cacheStats = defineAction<undefined, CacheStats>("archive/cache-stats");
/** Of the indices with these UUIDs. */
export const clearCache = defineAction<readonly string[], void>("archive/clear-cache");

export interface CacheHost {
  readonly cluster: ClusterView;
  readonly clock: Clock;
  readonly transport: Transport;
  readonly logger: Logger;
}

/**
 * The blocks of archived segments that this node has read lately, each in a file. It starts empty, so nothing is synced.
 * A search does not depend on it: a block that cannot be stored still reaches the worker.
 */
export class BlockCache {
  /** Sizes by name, the least recently used first. */
  readonly #blocks = new Map<string, number>();
  readonly #fetching = new Map<string, Promise<Buffer>>();
  readonly #downloads = new Set<{ readonly repository: string; readonly since: number }>();
  readonly #counts = { usedBytes: 0, fetches: 0, fetchedBytes: 0, evictions: 0 };
  /** Changes to the directory take turns, so that it never holds more than the table says. */
  #turn: Promise<unknown> = Promise.resolve();

  constructor(
    private readonly host: CacheHost,
    private readonly repositories: Repositories,
    private readonly directory: string,
    private readonly capacityBytes: number,
  ) {
    void this.#inTurn(() => fs.rm(directory, { recursive: true, force: true }));
    host.transport.handle(cacheStats, () => ({ ...this.#counts, capacityBytes, blocks: this.#blocks.size }));
    host.transport.handle(clearCache, (indexUuids) => this.#clear(indexUuids));
    host.cluster.onChange(({ deletedIndices }, previous) => {
      if (this.#blocks.size > 0 && deletedIndices !== previous.deletedIndices) void this.#clear(deletedIndices);
    });
  }

  serve(worker: Channel): void {
    worker.notify(useCache, this.directory);
    worker.handle(blockUsed, (name) => {
      const bytes = this.#blocks.get(name);
      if (this.#blocks.delete(name)) this.#blocks.set(name, bytes!);
    });
    worker.handle(fetchBlock, ({ segment, block, mailbox }) => {
      const { repository } = segment;
      if (this.#isStalled(repository)) return new Mailbox(mailbox).deliver(`[${repository}] is not answering`);
      void this.#fetch(segment, block)
        .catch((error: unknown) => TrawlError.from(error).message)
        .then((answer) => new Mailbox(mailbox).deliver(answer));
      if (this.#has(segment, block - 1)) this.#readAhead(segment, block);
    });
  }

  #isStalled(name: string): boolean {
    const now = this.host.clock.elapsed();
    return [...this.#downloads].some(({ repository, since }) => repository === name && now - since > STALLED_MILLIS);
  }

  #has(segment: ArchivedSegment, block: number): boolean {
    const name = blockName(segment, block);
    return this.#blocks.has(name) || this.#fetching.has(name);
  }

  #readAhead(segment: ArchivedSegment, after: number): void {
    const last = Math.min(after + READ_AHEAD_BLOCKS, segment.checksums.length - 1);
    for (let block = after + 1; block <= last && this.#fetching.size < MAX_READING_AHEAD; block++) {
      if (!this.#has(segment, block)) this.#fetch(segment, block).catch(() => undefined);
    }
  }

  #fetch(segment: ArchivedSegment, block: number): Promise<Buffer> {
    const name = blockName(segment, block);
    const known = this.#fetching.get(name);
    if (known) return known;
    const download = { repository: segment.repository, since: this.host.clock.elapsed() };
    this.#downloads.add(download);
    const fetched = this.#download(segment, block).finally(() => this.#downloads.delete(download));
    this.#fetching.set(name, fetched);
    void fetched
      .then((bytes) => this.#inTurn(() => this.#store(name, bytes)))
      .catch((error: unknown) => this.host.logger.warn({ err: error }, "could not read an archived block"))
      .finally(() => this.#fetching.delete(name));
    return fetched;
  }

  async #download({ repository, blob, sizeBytes, checksums }: ArchivedSegment, block: number): Promise<Buffer> {
    const offset = block * BLOCK_BYTES;
    const { store } = await this.repositories.get(repository);
    const bytes = await store.read(blob, { offset, length: Math.min(BLOCK_BYTES, sizeBytes - offset) });
    if (!bytes) throw corruptBlob(repository, blob, "is missing");
    this.#counts.fetches++;
    this.#counts.fetchedBytes += bytes.length;
    if (crc32(bytes) === checksums[block]) return bytes;
    throw corruptBlob(repository, blob, `does not match its checksum at byte ${offset}`);
  }

  async #store(name: string, bytes: Buffer): Promise<void> {
    const size = Math.max(bytes.length, LEAST_FILE_BYTES);
    if (size > this.capacityBytes) return;
    await this.#remove(name);
    for (const oldest of this.#blocks.keys()) {
      if (this.#counts.usedBytes + size <= this.capacityBytes) break;
      await this.#remove(oldest);
      this.#counts.evictions++;
    }
    const incoming = join(this.directory, "incoming");
    await fs.mkdir(this.directory, { recursive: true });
    await fs.writeFile(incoming, bytes, { mode: 0o600 });
    await fs.rename(incoming, join(this.directory, name));
    this.#blocks.set(name, size);
    this.#counts.usedBytes += size;
  }

  async #remove(name: string): Promise<void> {
    const size = this.#blocks.get(name);
    if (size === undefined) return;
    await fs.rm(join(this.directory, name), { force: true });
    this.#blocks.delete(name);
    this.#counts.usedBytes -= size;
  }

  #clear(indexUuids: readonly string[]): Promise<void> {
    const doomed = new Set(indexUuids);
    return this.#inTurn(async () => {
      for (const name of [...this.#blocks.keys()]) if (doomed.has(name.split(".", 1)[0])) await this.#remove(name);
    });
  }

  #inTurn(change: () => Promise<void>): Promise<void> {
    return (this.#turn = this.#turn
      .then(change)
      .catch((error: unknown) => this.host.logger.warn({ err: error }, "could not change the archive's cache")));
  }
}
