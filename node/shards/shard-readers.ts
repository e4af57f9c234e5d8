import type { Channel } from "../base/channel.js";
import type { MemoryLedger, Reservation } from "../base/memory-ledger.js";
import { sumBy } from "../base/sum.js";
import { isMounted, type IndexMetadata, type ShardId } from "../cluster/cluster-state.js";
import type { IndexSchema } from "../engine/compiled-index.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import { FOLLOWED_SETTING, MOUNTED_SETTING } from "../engine/writer-settings.js";
import { closeCopy, closeReader, openReader } from "./reader-actions.js";
import type { ReaderLease } from "./reader-lease.js";
import { shardNotOpen } from "./shard-errors.js";

export function schemaOf(index: IndexMetadata): IndexSchema {
  const { name, uuid, settingsVersion, mapping, mappingVersion } = index;
  let { settings } = index;
  if (isMounted(index)) settings = { ...settings, [MOUNTED_SETTING]: "true" };
  if (index.followers) settings = { ...settings, [FOLLOWED_SETTING]: "true" };
  return { name, uuid, settings, settingsVersion, mapping, mappingVersion };
}

export function hasSameSchema(a: IndexMetadata, b: IndexMetadata | undefined): boolean {
  return a.mappingVersion === b?.mappingVersion && a.settingsVersion === b.settingsVersion;
}

interface Reader {
  readonly id: number;
  readonly snapshot: ShardSnapshot;
  readonly index: IndexMetadata;
  readonly workers: Set<Channel>;
  /** Its leases, plus one while it is the current reader. */
  holds: number;
}

function deleteBytes({ segments }: ShardSnapshot): number {
  return sumBy(segments, ({ deleted }) => deleted?.length ?? 0);
}

let lastReaderId = 0;

/** The main thread's account of who reads which snapshot of one shard, and so of which segments are still needed. */
export class ShardReaders {
  #current: Reader | undefined;
  #closed = false;
  /** By path: how many readers have the segment. */
  readonly #uses = new Map<string, number>();
  /** The workers that have had some reader, and the index as each was last told of it. */
  readonly #told = new Map<Channel, IndexMetadata>();

  /** The readers that leases keep after a newer one has come, with the charge for their deletes. */
  readonly #outdated = new Map<Reader, Reservation>();

  constructor(
    private readonly memory: MemoryLedger,
    private readonly copyId: number,
    private readonly shardId: ShardId,
    private readonly onUnused: (paths: readonly string[]) => void,
  ) {}

  get snapshot(): ShardSnapshot | undefined {
    return this.#current?.snapshot;
  }

  /** Sets what new leases see. */
  advance(snapshot: ShardSnapshot, index: IndexMetadata): void {
    if (this.#closed) return;
    for (const { path } of snapshot.segments) this.#uses.set(path, (this.#uses.get(path) ?? 0) + 1);
    const previous = this.#current;
    this.#current = { id: ++lastReaderId, snapshot, index, workers: new Set(), holds: 1 };
    if (!previous) return;
    if (previous.holds > 1) {
      this.#outdated.set(previous, this.memory.charge("reader_contexts", deleteBytes(previous.snapshot)));
    }
    this.letGo(previous);
  }

  lease(): ReaderLease {
    if (!this.#current) throw shardNotOpen(this.shardId);
    return new Lease(this, this.shardId, this.#current);
  }

  /** Ends every lease, and settles once no worker has the shard's files open. */
  async close(): Promise<void> {
    this.#closed = true;
    this.#current = undefined;
    for (const reservation of this.#outdated.values()) reservation.release();
    await Promise.allSettled([...this.#told.keys()].map((worker) => worker.call(closeCopy, this.copyId)));
  }

  get isOpen(): boolean {
    return !this.#closed;
  }

  send(reader: Reader, worker: Channel): void {
    const { id: readerId, index, snapshot } = reader;
    const schema = hasSameSchema(index, this.#told.get(worker)) ? undefined : schemaOf(index);
    worker.notify(openReader, { copyId: this.copyId, readerId, shard: this.shardId.shard, schema, snapshot });
    this.#told.set(worker, index);
    reader.workers.add(worker);
  }

  letGo(reader: Reader): void {
    if (--reader.holds > 0 || this.#closed) return;
    this.#outdated.get(reader)?.release();
    this.#outdated.delete(reader);
    const unusedPaths: string[] = [];
    for (const { path } of reader.snapshot.segments) {
      const uses = this.#uses.get(path)! - 1;
      if (uses > 0) this.#uses.set(path, uses);
      else if (this.#uses.delete(path)) unusedPaths.push(path);
    }
    for (const worker of unusedPaths.length > 0 ? this.#told.keys() : reader.workers) {
      worker.notify(closeReader, { copyId: this.copyId, readerId: reader.id, unusedPaths });
    }
    if (unusedPaths.length > 0) this.onUnused(unusedPaths);
  }
}

class Lease implements ReaderLease {
  #released = false;

  constructor(
    private readonly readers: ShardReaders,
    readonly shardId: ShardId,
    private readonly reader: Reader,
  ) {
    reader.holds++;
  }

  get index(): IndexMetadata {
    return this.reader.index;
  }

  get isOpen(): boolean {
    return !this.#released && this.readers.isOpen;
  }

  openOn(worker: Channel): number {
    if (!this.isOpen) throw shardNotOpen(this.shardId);
    if (!this.reader.workers.has(worker)) this.readers.send(this.reader, worker);
    return this.reader.id;
  }

  retain(): ReaderLease {
    if (!this.isOpen) throw shardNotOpen(this.shardId);
    return new Lease(this.readers, this.shardId, this.reader);
  }

  release(): void {
    if (this.#released) return;
    this.#released = true;
    this.readers.letGo(this.reader);
  }
}
