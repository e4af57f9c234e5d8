import { METHODS, type Compression, type Decompress } from "./compression.js";
import type { StoredContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import type { Codec } from "./segment-options.js";
import type { StoredDocument } from "./segment.js";
import { RecordCursor } from "./stored-record.js";

export class StoredReader {
  readonly contents: StoredContents;
  #decompress: Decompress | undefined;
  /** The block that was read last, and the document at which its cursor stands. */
  #cursor = new RecordCursor(Buffer.alloc(0));
  #firstDoc = 0;
  #endDoc = 0;
  #cursorDoc = 0;

  constructor(private readonly file: PagedFile) {
    this.contents = file.contents.stored;
  }

  document(doc: number): StoredDocument {
    return this.#cursorAt(doc).read();
  }

  record(doc: number): Uint8Array {
    const cursor = this.#cursorAt(doc);
    const start = cursor.at;
    cursor.skip();
    return cursor.records.subarray(start, cursor.at);
  }

  /** For a new segment to inherit, unless the codec has changed. */
  compressionFor(codec: Codec): Compression | undefined {
    const { method, trialRatio } = this.contents;
    return codec === this.contents.codec ? { method, trialRatio, dictionary: this.#dictionary() } : undefined;
  }

  /** With `blockCount`, the number of documents. */
  firstDocOf(block: number): number {
    return this.file.int32(this.contents.firstDocsOffset + 4 * block);
  }

  compressedBlock(block: number): Buffer {
    const entry = this.contents.blockOffsetsOffset + 8 * block;
    const offset = this.file.float64(entry);
    return this.#read(offset, this.file.float64(entry + 8) - offset);
  }

  /** The caller moves the cursor past the document's record. */
  #cursorAt(doc: number): RecordCursor {
    if (doc < this.#firstDoc || doc >= this.#endDoc) this.#load(this.#blockOf(doc));
    else if (doc < this.#cursorDoc) [this.#cursor.at, this.#cursorDoc] = [0, this.#firstDoc];
    for (; this.#cursorDoc < doc; this.#cursorDoc++) this.#cursor.skip();
    this.#cursorDoc++;
    return this.#cursor;
  }

  #blockOf(doc: number): number {
    let low = 0;
    for (let high = this.contents.blockCount - 1; low < high;) {
      const middle = (low + high + 1) >> 1;
      if (this.firstDocOf(middle) > doc) high = middle - 1;
      else low = middle;
    }
    return low;
  }

  #load(block: number): void {
    const { method, dictionaryId: id, dictionaryBytes: sizeBytes } = this.contents;
    this.#decompress ??= METHODS[method].decompressor({ id, sizeBytes, read: () => this.#dictionary() });
    const [firstDoc, endDoc] = [this.firstDocOf(block), this.firstDocOf(block + 1)];
    this.#cursor = new RecordCursor(this.#decompress(this.compressedBlock(block)));
    this.#firstDoc = this.#cursorDoc = firstDoc;
    this.#endDoc = endDoc;
  }

  #dictionary(): Buffer {
    return this.#read(this.contents.dictionaryOffset, this.contents.dictionaryBytes);
  }

  #read(offset: number, length: number): Buffer {
    const bytes = Buffer.allocUnsafe(length);
    this.file.readOnce(offset, bytes);
    return bytes;
  }
}
