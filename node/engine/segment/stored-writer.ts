/**
 * Stored documents: a compression dictionary, blocks of records (see stored-record.ts) that are each one zstd frame,
 * and two tables with an entry per block and one more for the end.
 *
 *   stored = dictionary block* firstDoc:i32* blockOffset:f64*
 */
import { ByteVector } from "../../kernels/byte-vector.js";
import { bytes, f64, i32, u8 } from "../../kernels/heap.js";
import { CODECS, compressor, type Transform } from "./compression.js";
import type { StoredContents } from "./contents.js";
import type { PagedWriter } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";

/** Takes every document's record in order. Nothing else may write to the file meanwhile. */
export class StoredWriter {
  readonly #compress: Transform;
  readonly #dictionaryOffset: number;
  readonly #pending = ByteVector.scratch();
  readonly #firstDocs = ByteVector.scratch();
  readonly #offsets = ByteVector.scratch();
  #pendingDocs = 0;
  #writtenDocs = 0;

  constructor(
    private readonly file: PagedWriter,
    private readonly codec: Codec,
    private readonly dictionary: Buffer,
  ) {
    this.#compress = compressor(codec, dictionary);
    this.#dictionaryOffset = file.position;
    file.write(dictionary);
  }

  add(record: Uint8Array): void {
    u8.set(record, this.#pending.append(record.length));
    this.#pendingDocs++;
    if (this.#pending.length >= CODECS[this.codec].blockBytes) this.#compressPending();
  }

  /** Takes a block of another segment with the same codec and dictionary, as it is. */
  addCompressed(block: Uint8Array, docs: number): void {
    this.#compressPending();
    this.#writeBlock(block, docs);
  }

  finish(): StoredContents {
    this.#compressPending();
    const blockCount = this.#firstDocs.length / 4;
    this.#markBoundary();
    return {
      codec: this.codec,
      dictionaryOffset: this.#dictionaryOffset,
      dictionaryBytes: this.dictionary.length,
      blockCount,
      firstDocsOffset: this.file.writeAligned(this.#firstDocs.view()),
      blockOffsetsOffset: this.file.writeAligned(this.#offsets.view()),
    };
  }

  #compressPending(): void {
    if (this.#pendingDocs === 0) return;
    this.#writeBlock(this.#compress(bytes.subarray(this.#pending.data, this.#pending.end)), this.#pendingDocs);
    this.#pending.length = this.#pendingDocs = 0;
  }

  #writeBlock(block: Uint8Array, docs: number): void {
    this.#markBoundary();
    this.file.write(block);
    this.#writtenDocs += docs;
  }

  #markBoundary(): void {
    i32[this.#firstDocs.append(4) >> 2] = this.#writtenDocs;
    f64[this.#offsets.append(8) >> 3] = this.file.position;
  }
}
