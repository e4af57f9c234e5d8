/**
 * Stored documents: a compression dictionary, blocks of records (see stored-record.ts) that are each compressed alone,
 * and two tables with an entry per block and one more for the end.
 *
 *   stored = dictionary block* firstDoc:i32* blockOffset:f64*
 */
import { createHash } from "node:crypto";
import { ByteVector } from "../../kernels/byte-vector.js";
import { f64, i32, u8 } from "../../kernels/heap.js";
import { METHODS, type Compress, type Compression } from "./compression.js";
import type { StoredContents } from "./contents.js";
import type { PagedWriter } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";

/** Takes every document's record in order. Nothing else may write to the file meanwhile. */
export class StoredWriter {
  readonly dictionaryId: string;
  readonly #compress: Compress;
  readonly #dictionaryOffset: number;
  readonly #pending = ByteVector.scratch();
  readonly #firstDocs = ByteVector.scratch();
  readonly #offsets = ByteVector.scratch();
  #pendingDocs = 0;
  #writtenDocs = 0;

  constructor(
    private readonly file: PagedWriter,
    private readonly codec: Codec,
    private readonly compression: Compression,
  ) {
    const { method, dictionary } = compression;
    this.dictionaryId = createHash("sha256").update(dictionary).digest("base64url");
    this.#compress = METHODS[method].compressor(dictionary);
    this.#dictionaryOffset = file.position;
    file.write(dictionary);
  }

  add(record: Uint8Array): void {
    u8.set(record, this.#pending.append(record.length));
    this.#pendingDocs++;
    if (this.#pending.length >= METHODS[this.compression.method].blockBytes) this.#compressPending();
  }

  /** Takes a block of another segment with the same method and dictionary, as it is. */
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
      method: this.compression.method,
      trialRatio: this.compression.trialRatio,
      dictionaryId: this.dictionaryId,
      dictionaryOffset: this.#dictionaryOffset,
      dictionaryBytes: this.compression.dictionary.length,
      blockCount,
      firstDocsOffset: this.file.writeAligned(this.#firstDocs.view()),
      blockOffsetsOffset: this.file.writeAligned(this.#offsets.view()),
    };
  }

  #compressPending(): void {
    if (this.#pendingDocs === 0) return;
    this.#writeBlock(this.#compress(this.#pending.data, this.#pending.length), this.#pendingDocs);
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
