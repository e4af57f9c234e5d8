import type { Disk } from "../../base/disk.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { allocatedBytes, i32, u32, u8, withScratch, type Address } from "../../kernels/heap.js";
import { segmentKernels } from "../../kernels/segment.js";
import { Entry, type IndexedField, type ParsedDocument } from "../../mapping/parsed-document.js";
import type { PlainRoot } from "../../mapping/plain-document.js";
import { chooseCompression, LEAST_BYTES_FOR_RETRAINING } from "./choose-compression.js";
import type { Compression } from "./compression.js";
import type { IdContents, StoredContents } from "./contents.js";
import { EarlyCompression, type CompressElsewhere } from "./early-compression.js";
import { FieldBuffer } from "./field-buffer.js";
import { appendId, hashId, writeIds } from "./id-index.js";
import { sortedDocMap } from "./index-sort.js";
import { PagedWriter } from "./paged-writer.js";
import { PlainScanner } from "./plain-scanner.js";
import { RecordBuffer } from "./record-buffer.js";
import type { Codec, SegmentOptions, WrittenSegment } from "./segment-options.js";
import { readerOf } from "./segment-reader.js";
import { SEQ_NO_FIELD, type Segment, type StoredDocument } from "./segment.js";
import { StoredWriter } from "./stored-writer.js";

export type DocumentValues = ParsedDocument | PlainScanner;

export interface WrittenBuffer extends WrittenSegment {
  /** Each document's number in the segment, if sorting changed them. */
  readonly docMap?: Int32Array;
}

/** The documents that will be a shard's next segment. It lives in the heap, until `release`. */
export class SegmentBuffer {
  #heapBytes = 0;
  readonly #fields = new Map<string, FieldBuffer>();
  readonly #seqNos = this.#field({ path: SEQ_NO_FIELD, storage: "number" });
  readonly #records = new RecordBuffer();
  /** Per root: its number and the hash of its id. */
  readonly #ids = ByteVector.allocate();
  readonly #extra = ByteVector.allocate();
  #scanner: PlainScanner | undefined;
  #early: EarlyCompression | undefined;

  get sizeBytes(): number {
    return this.#heapBytes + (this.#early?.sizeBytes ?? 0);
  }

  /** Whether more documents would not change how it is compressed. */
  get isLarge(): boolean {
    return this.#records.totalBytes >= LEAST_BYTES_FOR_RETRAINING;
  }

  get docCount(): number {
    return this.#records.count;
  }

  /** If the source is plain, its values, which `add` must take before the thread scans another. */
  scan(root: PlainRoot, source: Uint8Array): PlainScanner | undefined {
    const allocatedBefore = allocatedBytes();
    if (this.#scanner?.root !== root) {
      this.#scanner?.release();
      this.#scanner = new PlainScanner(root, (field) => this.#field(field));
    }
    const isPlain = this.#scanner.scan(source);
    this.#heapBytes += allocatedBytes() - allocatedBefore;
    return isPlain ? this.#scanner : undefined;
  }

  /** Returns the number of the root document. `values` were made from `document.source`. */
  add(values: DocumentValues, document: StoredDocument): number {
    const allocatedBefore = allocatedBytes();
    const root = values instanceof PlainScanner ? this.#addPlain(values, document) : this.#addParsed(values, document);
    segmentKernels.columnAppend(this.#seqNos.values.handle, root, document.seqNo, 0);
    appendId(this.#ids, root, hashId(document.id));
    this.#heapBytes += allocatedBytes() - allocatedBefore;
    return root;
  }

  document(root: number): StoredDocument {
    return this.#records.document(root);
  }

  forEachIdHash(visit: (hash: number) => void): void {
    for (let entry = this.#ids.data >> 2, end = this.#ids.end >> 2; entry < end; entry += 2) visit(i32[entry + 1]);
  }

  firstNested(root: number): number {
    let first = root;
    while (first > 0 && this.#records.isNested(first - 1)) first--;
    return first;
  }

  /** For a large buffer, whenever it has grown. Sorting would change the records' order. */
  compressEarly({ codec, sort }: SegmentOptions, previous: Segment | undefined, compress: CompressElsewhere): void {
    if (sort.length > 0) return;
    this.#early ??= new EarlyCompression(this.#records, codec, this.#chooseCompression(codec, previous));
    this.#early.advance(compress);
  }

  /** Writes the segment and leaves the buffer as it was. `previous` lends its compression dictionary. */
  write(disk: Pick<Disk, "create">, path: string, { codec, sort }: SegmentOptions, previous?: Segment): WrittenBuffer {
    return withScratch(() => {
      const { docCount } = this;
      const rootCount = this.#ids.length / 8;
      const docMap =
        sort.length === 0
          ? 0
          : sortedDocMap(docCount, sort, (field, entries) => this.#fields.get(field)?.appendSortEntries(entries));
      const file = new PagedWriter(disk, path);
      const fields = [...this.#fields.values()].map((field) => field.write(file, docCount, docMap));
      const stored = this.#writeStored(file, codec, docMap, previous);
      const sizeBytes = file.finish({ docCount, rootCount, fields, stored, ids: this.#writeIds(file, docMap) });
      return {
        docCount,
        rootCount,
        sizeBytes,
        docMap: docMap ? i32.slice(docMap >> 2, (docMap >> 2) + docCount) : undefined,
      };
    });
  }

  release(): void {
    for (const field of this.#fields.values()) field.release();
    this.#records.release();
    this.#ids.release();
    this.#extra.release();
    this.#scanner?.release();
    this.#early?.release();
  }

  #field(field: IndexedField): FieldBuffer {
    let buffer = this.#fields.get(field.path);
    if (!buffer) this.#fields.set(field.path, (buffer = new FieldBuffer(field)));
    return buffer;
  }

  #addPlain(scanner: PlainScanner, document: StoredDocument): number {
    const doc = this.docCount;
    this.#records.add(document, 0);
    scanner.index(doc);
    return doc;
  }

  #addParsed(parsed: ParsedDocument, document: StoredDocument): number {
    const first = this.docCount;
    let nestedCount = 0;
    for (let i = 0; i < parsed.length; i++) if (parsed.kinds[i] === Entry.END_NESTED) nestedCount++;
    this.#addValues(parsed, this.#records.add(document, nestedCount), first);
    return first + nestedCount;
  }

  #addValues(parsed: ParsedDocument, source: Address, doc: number): void {
    const { kinds, fields, starts, ends, numbers } = parsed;
    const sourceLength = parsed.source.length;
    const extra = this.#copyExtra(parsed) - sourceLength;
    for (let i = 0; i < parsed.length; i++) {
      const field = this.#field(fields[i]);
      const text = starts[i] + (starts[i] < sourceLength ? source : extra);
      const length = ends[i] - starts[i];
      switch (kinds[i]) {
        case Entry.NUMBER:
          segmentKernels.columnAppend(field.values.handle, doc, numbers[i], starts[i]);
          if (ends[i] === 1) field.wide = true;
          break;
        case Entry.KEYWORD:
          segmentKernels.inverterAddKeyword(field.inverter, doc, text, length);
          break;
        case Entry.STANDARD_TEXT:
          segmentKernels.inverterAddText(field.inverter, field.values.handle, doc, text, length, numbers[i]);
          break;
        case Entry.TOKEN:
          segmentKernels.inverterAddToken(field.inverter, field.values.handle, doc, text, length, numbers[i]);
          break;
        case Entry.END_TOKENS:
          segmentKernels.inverterEndValue(field.inverter, field.values.handle, doc, numbers[i]);
          break;
        case Entry.END_NESTED:
          doc++;
      }
    }
  }

  #copyExtra({ extra, extraLength }: ParsedDocument): Address {
    this.#extra.length = 0;
    const address = this.#extra.append(extraLength);
    // Making a view to copy from costs as much as this loop does for a few dozen bytes.
    if (extraLength <= 64) for (let i = 0; i < extraLength; i++) u8[address + i] = extra[i];
    else u8.set(extra.subarray(0, extraLength), address);
    return address;
  }

  #chooseCompression(codec: Codec, previous: Segment | undefined): Compression {
    return chooseCompression(this.#records, codec, previous && readerOf(previous).stored.compressionFor(codec));
  }

  #writeStored(file: PagedWriter, codec: Codec, docMap: Address, previous: Segment | undefined): StoredContents {
    const early = this.#early?.codec === codec && !docMap ? this.#early : undefined;
    const writer = new StoredWriter(file, codec, early?.compression ?? this.#chooseCompression(codec, previous));
    const order = new Int32Array(this.docCount);
    for (let doc = 0; doc < order.length; doc++) order[docMap ? i32[(docMap >> 2) + doc] : doc] = doc;
    for (let doc = 0; doc < order.length;) {
      const taken = early?.addRun(doc, writer);
      if (taken) doc += taken;
      else writer.add(this.#records.record(order[doc++]));
    }
    return writer.finish();
  }

  #writeIds(file: PagedWriter, docMap: Address): IdContents {
    const entries = ByteVector.scratch();
    for (let entry = this.#ids.data >> 2, end = this.#ids.end >> 2; entry < end; entry += 2) {
      appendId(entries, docMap ? i32[(docMap >> 2) + i32[entry]] : i32[entry], u32[entry + 1]);
    }
    return writeIds(file, entries, this.docCount);
  }
}
