import type { Disk } from "../base/disk.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { MIB } from "../base/units.js";
import type { Mapping } from "../mapping/mapping.js";
import { findInSegment } from "./find-document.js";
import { IdFilter, type IdSource } from "./id-filter.js";
import { IdTable } from "./id-table.js";
import type { DeleteOperation, IndexOperation } from "./operation.js";
import type { OwnedSegment, SegmentStore } from "./segment-store.js";
import type { CompressElsewhere } from "./segment/early-compression.js";
import { hashId } from "./segment/id-index.js";
import { SegmentBuffer, type DocumentValues } from "./segment/segment-buffer.js";
import type { SegmentOptions } from "./segment/segment-options.js";
import { readerOf } from "./segment/segment-reader.js";
import type { Segment, StoredDocument } from "./segment/segment.js";
import type { Tombstones } from "./tombstones.js";

// The columns of the version map. DOC is -1 once the document is deleted.
const DOC = 0;
const VERSION = 1;
const SEQ_NO = 2;
const PRIMARY_TERM = 3;
const COLUMNS = 4;

/** A smaller segment has too little text to lend a good compression dictionary. */
const LARGE_SEGMENT_BYTES = 2 * MIB;

/** In a smaller buffer, learning its keys would cost the kernel more than it saves. */
const LEAST_DOCS_TO_SCAN = 8;

/** Where a live document is. Valid until the next change to the shard. */
export interface LiveDocument {
  readonly version: number;
  readonly seqNo: number;
  readonly primaryTerm: number;
  /** Nothing for a document in the buffer. */
  readonly owner: OwnedSegment | undefined;
  readonly doc: number;
  /** For a document in a segment, where finding it means reading it. */
  readonly stored: StoredDocument | undefined;
  /** Its row in the version map, if it is in the buffer. */
  readonly row: number;
}

/**
 * A shard's documents with every operation applied: its segments, and a buffer of what came after them. An old version
 * is marked deleted as its successor arrives, so an id has at most one live document, and the version map needs to
 * cover only the buffer.
 */
export class ShardContents implements IdSource {
  readonly counts = { index_total: 0, delete_total: 0 };
  readonly idFilter: IdFilter;
  #buffer: SegmentBuffer | undefined;
  #versions = new IdTable(COLUMNS);
  #deletedInBuffer: number[] = [];

  constructor(
    private readonly disk: Disk,
    readonly store: SegmentStore,
    readonly tombstones: Tombstones,
    public maxSeqNo: number,
    memory: MemoryLedger,
  ) {
    this.idFilter = new IdFilter(memory, this);
  }

  get bufferBytes(): number {
    return this.#buffer ? this.#buffer.sizeBytes + this.#versions.sizeBytes : 0;
  }

  get versionMapBytes(): number {
    return (this.#buffer ? this.#versions.sizeBytes : 0) + this.tombstones.sizeBytes;
  }

  find(id: string): LiveDocument | undefined {
    if (!this.idFilter.mayHave(hashId(id))) return undefined;
    const row = this.#versions.find(id);
    if (row < 0) return this.#findInSegments(id);
    const rows = this.#versions.rows;
    const doc = rows[row + DOC] | 0;
    if (doc < 0) return undefined;
    const version = rows[row + VERSION];
    return {
      version,
      seqNo: rows[row + SEQ_NO],
      primaryTerm: rows[row + PRIMARY_TERM],
      owner: undefined,
      doc,
      stored: undefined,
      row,
    };
  }

  idCount(): number {
    return this.store.segments.reduce((sum, { segment }) => sum + segment.rootCount, this.#versions.size);
  }

  forEachIdHash(visit: (hash: number) => void): void {
    for (const { segment } of this.store.segments) readerOf(segment).ids.forEach(visit);
    this.#buffer?.forEachIdHash(visit);
  }

  read({ stored, doc }: LiveDocument): StoredDocument {
    return stored ?? this.#buffer!.document(doc);
  }

  /** The values of a plain document, for the `index` that must follow. Any other is for the mapping to parse. */
  scan({ plain }: Mapping, { routing, source }: IndexOperation): DocumentValues | undefined {
    const isWorthIt = plain && routing === undefined && this.#versions.size >= LEAST_DOCS_TO_SCAN;
    return isWorthIt ? this.#buffer!.scan(plain, source) : undefined;
  }

  index(operation: IndexOperation, values: DocumentValues, replaced: LiveDocument | undefined): void {
    if (replaced) this.#markDeleted(replaced);
    else this.idFilter.add(hashId(operation.id));
    const doc = (this.#buffer ??= new SegmentBuffer()).add(values, operation);
    const row = this.#versions.add(operation.id);
    const rows = this.#versions.rows;
    rows[row + DOC] = doc;
    rows[row + VERSION] = operation.version;
    rows[row + SEQ_NO] = this.maxSeqNo = operation.seqNo;
    rows[row + PRIMARY_TERM] = operation.primaryTerm;
    this.counts.index_total++;
  }

  delete(operation: DeleteOperation, deleted: LiveDocument | undefined, now: number): void {
    if (deleted) this.#markDeleted(deleted);
    this.tombstones.add(operation.id, operation.version, now);
    this.maxSeqNo = operation.seqNo;
    this.counts.delete_total++;
  }

  compressEarly(options: SegmentOptions, compress: CompressElsewhere): void {
    if (this.#buffer?.isLarge) this.#buffer.compressEarly(options, this.#lender(), compress);
  }

  /** Turns the buffer into a segment. Searches see it only from the next refresh on. */
  writeBuffer(options: SegmentOptions): void {
    if (this.#buffer && this.#deletedInBuffer.length < this.#versions.size) {
      const path = this.store.newPath();
      const { docMap } = this.#buffer.write(this.disk, path, options, this.#lender());
      const { deletes } = this.store.append(path);
      for (const root of this.#deletedInBuffer) deletes.add(docMap ? docMap[root] : root);
    }
    this.#dropBuffer();
    this.store.dropEmpty();
  }

  close(): void {
    this.#dropBuffer();
    this.idFilter.clear();
    this.store.close();
  }

  #lender(): Segment | undefined {
    return this.store.segments.findLast(({ segment }) => segment.sizeBytes >= LARGE_SEGMENT_BYTES)?.segment;
  }

  #findInSegments(id: string): LiveDocument | undefined {
    const segments = this.store.segments;
    for (let i = segments.length - 1; i >= 0; i--) {
      const owner = segments[i];
      const found = findInSegment(owner.segment, owner.deletes.bits, id);
      if (!found) continue;
      const { doc, stored } = found;
      return {
        version: stored.version,
        seqNo: stored.seqNo,
        primaryTerm: stored.primaryTerm,
        owner,
        doc,
        stored,
        row: -1,
      };
    }
    this.idFilter.noteMiss();
    return undefined;
  }

  #markDeleted({ owner, doc, row }: LiveDocument): void {
    if (owner) {
      owner.deletes.add(doc);
    } else {
      this.#versions.rows[row + DOC] = -1;
      this.#deletedInBuffer.push(doc);
    }
  }

  #dropBuffer(): void {
    if (!this.#buffer) return;
    this.#buffer.release();
    this.#buffer = undefined;
    this.#versions.release();
    this.#versions = new IdTable(COLUMNS);
    this.#deletedInBuffer = [];
  }
}
