/**
 * Stored documents: a compression dictionary, blocks of records (see stored-record.ts) that are each compressed alone,
 * and their index (see block-index.ts).
 *
 *   stored = dictionary (block crc32:u32)* index
 */
import { createHash } from "node:crypto";
import { ByteVector } from "../../kernels/byte-vector.js";
import { u8 } from "../../kernels/heap.js";
import { BlockIndexWriter } from "./block-index.js";
import type { Compress, Method, StoredBlock } from "./compression-method.js";
import { METHODS, type Compression } from "./compression.js";
import type { StoredContents } from "./contents.js";
import { SEAL_BYTES, type PagedWriter } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";

/** Takes every document's record in order. Nothing else may write to the file meanwhile. */
export class StoredWriter {
  readonly dictionaryId: string;
  readonly #method: Method;
  readonly #compress: Compress;
  readonly #dictionaryOffset: number;
  readonly #pending = ByteVector.scratch();
  readonly #index = new BlockIndexWriter();
  #pendingDocs = 0;

  constructor(
    private readonly file: PagedWriter,
    private readonly codec: Codec,
    private readonly compression: Compression,
  ) {
    const { method, dictionary } = compression;
    this.dictionaryId = createHash("sha256").update(dictionary).digest("base64url");
    this.#method = METHODS[method];
    this.#compress = this.#method.compressor(dictionary);
    this.#dictionaryOffset = file.position;
    file.write(dictionary);
  }

  add(record: Uint8Array): void {
    u8.set(record, this.#pending.append(record.length));
    const { blockDocs, blockBytes } = this.#method;
    if (++this.#pendingDocs >= blockDocs || this.#pending.length >= blockBytes) this.#compressPending();
  }

  /** Takes a block of another segment with the same method and dictionary, as it is. */
  addCompressed(stored: StoredBlock, docs: number): void {
    this.#compressPending();
    const [block, length] = [stored.read(), stored.length + SEAL_BYTES];
    this.#index.add(this.file.position, length, docs);
    this.file.write(u8.subarray(block, block + length));
  }

  finish(): StoredContents {
    this.#compressPending();
    return {
      codec: this.codec,
      method: this.compression.method,
      trial: this.compression.trial,
      dictionaryId: this.dictionaryId,
      dictionaryOffset: this.#dictionaryOffset,
      dictionaryBytes: this.compression.dictionary.length,
      ...this.#index.finish(this.file),
    };
  }

  #compressPending(): void {
    if (this.#pendingDocs === 0) return;
    const block = this.#compress(this.#pending.data, this.#pending.length);
    this.#index.add(this.file.position, block.length + SEAL_BYTES, this.#pendingDocs);
    this.file.writeSealed(block);
    this.#pending.length = this.#pendingDocs = 0;
  }
}
