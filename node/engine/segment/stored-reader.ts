import { scratch, withScratch, type Address } from "../../kernels/heap.js";
import { BlockCursor } from "./block-index.js";
import { METHODS, type Compression, type Decompress } from "./compression.js";
import type { StoredContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import { SEAL_BYTES } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";
import type { StoredDocument } from "./segment.js";
import { RecordCursor } from "./stored-record.js";

export class StoredReader {
  readonly contents: StoredContents;
  readonly #blocks: BlockCursor;
  #decompress: Decompress | undefined;
  /** The block that was read last, and the document at which its cursor stands. */
  #cursor = new RecordCursor(Buffer.alloc(0));
  #firstDoc = 0;
  #endDoc = 0;
  #cursorDoc = 0;

  constructor(private readonly file: PagedFile) {
    this.contents = file.contents.stored;
    this.#blocks = new BlockCursor(file, this.contents);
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

  /** The document after the last in this one's block. */
  blockEnd(doc: number): number {
    return this.#blocks.seek(doc).endDoc;
  }

  /** Lends `use` the block that holds a document, with its checksum at the end. */
  withBlock<Result>(doc: number, use: (block: Address, length: number) => Result): Result {
    const { offset, length } = this.#blocks.seek(doc);
    return withScratch(() => {
      const block = scratch(length);
      this.file.readSealed(offset, length, block);
      return use(block, length);
    });
  }

  /** The caller moves the cursor past the document's record. */
  #cursorAt(doc: number): RecordCursor {
    if (doc < this.#firstDoc || doc >= this.#endDoc) this.#load(doc);
    else if (doc < this.#cursorDoc) [this.#cursor.at, this.#cursorDoc] = [0, this.#firstDoc];
    for (; this.#cursorDoc < doc; this.#cursorDoc++) this.#cursor.skip();
    this.#cursorDoc++;
    return this.#cursor;
  }

  #load(doc: number): void {
    const { method, dictionaryId: id, dictionaryBytes: sizeBytes } = this.contents;
    this.#decompress ??= METHODS[method].decompressor({ id, sizeBytes, read: () => this.#dictionary() });
    this.#cursor = new RecordCursor(
      this.withBlock(doc, (block, length) => this.#decompress!(block, length - SEAL_BYTES)),
    );
    this.#firstDoc = this.#cursorDoc = this.#blocks.firstDoc;
    this.#endDoc = this.#blocks.endDoc;
  }

  #dictionary(): Buffer {
    return this.file.read(this.contents.dictionaryOffset, this.contents.dictionaryBytes);
  }
}
