import type { Channel } from "../base/channel.js";
import type { Disk } from "../base/disk.js";
import { TrawlError } from "../base/errors.js";
import { readableBytes } from "../base/readable-bytes.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { sharedIndex, type CompiledIndex } from "../engine/compiled-index.js";
import { findDocument } from "../engine/find-document.js";
import type { LiveSegment } from "../engine/live-segment.js";
import { openSegment } from "../engine/segment/segment-reader.js";
import type { Segment } from "../engine/segment/segment.js";
import type { ShardSnapshot } from "../engine/shard-snapshot.js";
import type { ShardReader } from "../search/shard-reader.js";
import { findDocuments } from "./find-documents.js";
import { closeCopy, closeReader, getVisible, openReader, type OpenReader } from "./reader-actions.js";

interface Copy {
  readonly shard: number;
  /** By path. They outlive the reader that opened them, since the next snapshot has mostly the same ones. */
  readonly segments: Map<string, Segment>;
  latestIndex: CompiledIndex;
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
      this.#entries.delete(readerId);
      closeSegments(this.#copies.get(copyId)!, unusedPaths);
    });
    main.handle(closeCopy, (copyId) => {
      const copy = this.#copies.get(copyId)!;
      this.#copies.delete(copyId);
      for (const [readerId, entry] of this.#entries) if (entry.copy === copy) this.#entries.delete(readerId);
      closeSegments(copy, [...copy.segments.keys()]);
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
    const copy = known ?? { shard, segments: new Map<string, Segment>(), latestIndex: index };
    copy.latestIndex = index;
    this.#copies.set(copyId, copy);
    this.#entries.set(readerId, { copy, index, snapshot });
  }

  #entry(readerId: number): Entry {
    const entry = this.#entries.get(readerId);
    if (!entry) throw new TrawlError(503, "already_closed_exception", "the shard is closed");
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

function closeSegments({ segments }: Copy, paths: readonly string[]): void {
  for (const path of paths) {
    segments.get(path)?.close();
    segments.delete(path);
  }
}
