import { KIB } from "../../base/units.js";
import { allocate, scratch, type Address } from "../../kernels/heap.js";
import { BlockCursor } from "./block-index.js";
import type { ReadRecord, StoredBlock } from "./compression-method.js";
import { METHODS, type Compression } from "./compression.js";
import type { StoredContents } from "./contents.js";
import type { PagedFile } from "./paged-file.js";
import { SEAL_BYTES } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";
import type { StoredDocument } from "./segment.js";
import { RecordCursor } from "./stored-record.js";

/** The block that this thread read last, unless it was larger. Hits are often neighbours. */
const HELD_BYTES = 32 * KIB;
const HELD = allocate(HELD_BYTES);
let heldReader = 0;
let heldOffset = 0;
let readerCount = 0;

/** As a `StoredBlock`, it is the block of the document that was last asked for. */
export class StoredReader implements StoredBlock {
  readonly contents: StoredContents;
  readonly #number = ++readerCount;
  readonly #blocks: BlockCursor;
  #readRecord: ReadRecord | undefined;

  constructor(private readonly file: PagedFile) {
    this.contents = file.contents.stored;
    this.#blocks = new BlockCursor(file, this.contents);
  }

  get offset(): number {
    return this.#blocks.offset;
  }

  get length(): number {
    return this.#blocks.length - SEAL_BYTES;
  }

  document(doc: number): StoredDocument {
    return new RecordCursor(this.record(doc)).read();
  }

  record(doc: number): Buffer {
    this.#readRecord ??= METHODS[this.contents.method].reader({
      id: this.contents.dictionaryId,
      sizeBytes: this.contents.dictionaryBytes,
      read: (length) => this.file.read(this.contents.dictionaryOffset, length),
    });
    return this.#readRecord(this, doc - this.#blocks.seek(doc).firstDoc);
  }

  /** For a new segment to inherit, unless the codec has changed. */
  compressionFor(codec: Codec): Compression | undefined {
    const { method, trial, dictionaryOffset, dictionaryBytes } = this.contents;
    if (codec !== this.contents.codec) return undefined;
    return { method, trial, dictionary: this.file.read(dictionaryOffset, dictionaryBytes) };
  }

  /** Moves to a document's block, and returns the document after that block. */
  seekBlock(doc: number): number {
    return this.#blocks.seek(doc).endDoc;
  }

  /** The block's checksum follows it. */
  read(): Address {
    const { offset, length } = this.#blocks;
    if (heldReader === this.#number && heldOffset === offset) return HELD;
    const block = length > HELD_BYTES ? scratch(length) : HELD;
    heldReader = 0;
    this.file.readSealed(offset, length, block);
    if (block === HELD) heldReader = this.#number;
    heldOffset = offset;
    return block;
  }
}
