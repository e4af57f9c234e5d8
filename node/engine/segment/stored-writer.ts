/**
 * Stored documents: a compression dictionary, blocks of records (see stored-record.ts) that are each compressed alone,
 * and their index (see block-index.ts).
 *
 *   stored = dictionary (block crc32:u32)* index
 */
import { createHash } from "node:crypto";
import { u8 } from "../../kernels/heap.js";
import { BlockCutter } from "./block-cutter.js";
import { BlockIndexWriter } from "./block-index.js";
import type { StoredBlock } from "./compression-method.js";
import type { Compression } from "./compression.js";
import type { StoredContents } from "./contents.js";
import { SEAL_BYTES, type PagedWriter } from "./paged-writer.js";
import type { Codec } from "./segment-options.js";

/** Takes every document's record in order. Nothing else may write to the file meanwhile. */
export class StoredWriter {
  readonly dictionaryId: string;
  readonly #cutter: BlockCutter;
  readonly #dictionaryOffset: number;
  readonly #index = new BlockIndexWriter();

  constructor(
    private readonly file: PagedWriter,
    private readonly codec: Codec,
    private readonly compression: Compression,
  ) {
    const { dictionary } = compression;
    this.dictionaryId = createHash("sha256").update(dictionary).digest("base64url");
    this.#cutter = new BlockCutter(compression, (block, docs) => this.#writeBlock(block, docs));
    this.#dictionaryOffset = file.position;
    file.write(dictionary);
  }

  add(record: Uint8Array): void {
    this.#cutter.add(record);
  }

  /** Takes a block that another `BlockCutter` has made with the same compression. */
  addBlock(block: Uint8Array, docs: number): void {
    this.#cutter.cut();
    this.#writeBlock(block, docs);
  }

  /** Takes a block of another segment with the same method and dictionary, as it is. */
  addCompressed(stored: StoredBlock, docs: number): void {
    this.#cutter.cut();
    const [block, length] = [stored.read(), stored.length + SEAL_BYTES];
    this.#index.add(this.file.position, length, docs);
    this.file.write(u8.subarray(block, block + length));
  }

  finish(): StoredContents {
    this.#cutter.cut();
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

  #writeBlock(block: Uint8Array, docs: number): void {
    this.#index.add(this.file.position, block.length + SEAL_BYTES, docs);
    this.file.writeSealed(block);
  }
}
