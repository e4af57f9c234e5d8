import type { Channel } from "../base/channel.js";
import type { Disk } from "../base/disk.js";
import { TrawlError } from "../base/errors.js";
import { readableBytes } from "../base/readable-bytes.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { Awake, SHARD_REST_PERIODS, SHARDS_SPARED, type Sleeper } from "../base/resting.js";
import { sharedIndex, type CompiledIndex } from "../engine/compiled-index.js";
import { findDocument } from "../engine/find-document.js";
import type { LiveSegment } from "../engine/live-segment.js";
import { openSegment } from "../engine/segment/segment-reader.js";
import type { Segment } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import type { ShardReader } from "../search/shard-reader.js";
import { findDocuments } from "./find-documents.js";
import { closeCopy, closeReader, getVisible, openReader, type OpenReader } from "./reader-actions.js";

const awake = new Awake(SHARD_REST_PERIODS, SHARDS_SPARED);

class Copy implements Sleeper {
  /** By path. They outlive the reader that opened them, since the next snapshot has mostly the same ones. */
  readonly segments = new Map<string, Segment>();
  /** By reader id. */
  readonly entries = new Map<number, Entry>();

  constructor(
    readonly shard: number,
    public latestIndex: CompiledIndex,
  ) {}

  closeSegments(paths: readonly string[]): void {
    for (const path of paths) {
      this.segments.get(path)?.close();
      this.segments.delete(path);
    }
  }

  rest(): boolean {
    for (const entry of this.entries.values()) entry.segments = entry.reader = undefined;
    this.closeSegments([...this.segments.keys()]);
    return true;
  }
}

/** Nothing is opened or compiled until a task needs it, so that an error goes to that task. */
interface Entry {
  readonly copy: Copy;
  readonly index: CompiledIndex;
  readonly snapshot: ShardSnapshot;
  segments?: readonly LiveSegment[];
  reader?: ShardReader;
}

/** A search worker's side of reader leases. It also answers gets that a snapshot can serve. */
export class WorkerReaders {
  readonly #copies = new Map<number, Copy>();
  readonly #entries = new Map<number, Entry>();

  constructor(
    main: Channel,
    private readonly disk: Disk,
    memory: MemoryLedger,
  ) {
    main.handle(openReader, (request) => this.#add(request));
    main.handle(closeReader, ({ copyId, readerId, unusedPaths }) => {
      const copy = this.#copies.get(copyId)!;
      this.#entries.delete(readerId);
      copy.entries.delete(readerId);
      copy.closeSegments(unusedPaths);
    });
    main.handle(closeCopy, (copyId) => {
      const copy = this.#copies.get(copyId)!;
      this.#copies.delete(copyId);
      for (const readerId of copy.entries.keys()) this.#entries.delete(readerId);
      copy.rest();
      awake.forget(copy);
    });
    main.handle(getVisible, ({ readerId, ids }, transfer) => {
      const segments = this.#segmentsOf(this.#entry(readerId));
      return findDocuments(memory, ids, transfer, (id) => findDocument(segments, id));
    });
  }

  /** The reader whose id `ReaderLease.openOn` gave. Do not keep it beyond the task. */
  get(readerId: number): ShardReader {
    const entry = this.#entry(readerId);
    const { index, copy } = entry;
    return (entry.reader ??= {
      indexName: index.schema.name,
      indexUuid: index.schema.uuid,
      shard: copy.shard,
      settings: index.schema.settings,
      mapping: index.mapping,
      indexSort: index.settings.segment.sort,
      segments: this.#segmentsOf(entry),
    });
  }

  #add({ copyId, readerId, shard, schema, snapshot }: OpenReader): void {
    const known = this.#copies.get(copyId);
    const index = schema ? sharedIndex(schema) : known!.latestIndex;
    const copy = known ?? new Copy(shard, index);
    copy.latestIndex = index;
    this.#copies.set(copyId, copy);
    const entry = { copy, index, snapshot };
    this.#entries.set(readerId, entry);
    copy.entries.set(readerId, entry);
  }

  #entry(readerId: number): Entry {
    const entry = this.#entries.get(readerId);
    if (!entry) throw new TrawlError(503, "already_closed_exception", "the shard is closed");
    awake.use(entry.copy);
    return entry;
  }

  #segmentsOf(entry: Entry): readonly LiveSegment[] {
    const open = entry.copy.segments;
    return (entry.segments ??= entry.snapshot.segments.map(({ path, deleted, deletedRoots, held }) => {
      const segment = open.get(path) ?? openSegment(held ? { open: () => readableBytes(path, held) } : this.disk, path);
      open.set(path, segment);
      return { segment, deleted, deletedRoots };
    }));
  }
}
