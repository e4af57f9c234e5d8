import { ByteVector } from "../../kernels/byte-vector.js";
import { u8, type Address } from "../../kernels/heap.js";
import { METHODS, type Compression } from "./compression.js";
import type { Compress, Method } from "./compression-method.js";

/** Gathers records into blocks, and compresses each. It lives in scratch memory. */
export class BlockCutter {
  readonly #method: Method;
  readonly #compress: Compress;
  readonly #pending = ByteVector.scratch();
  #pendingDocs = 0;

  /** The block that `take` gets is valid until the next. */
  constructor(
    { method, dictionary }: Compression,
    private readonly take: (block: Uint8Array, docs: number) => void,
  ) {
    this.#method = METHODS[method];
    this.#compress = this.#method.compressor(dictionary);
  }

  add(record: Uint8Array): void {
    u8.set(record, this.#pending.append(record.length));
    this.#added();
  }

  /** The same for a record in the heap, which then needs no view. */
  addAt(record: Address, length: number): void {
    this.#pending.appendCopy(record, length);
    this.#added();
  }

  cut(): void {
    if (this.#pendingDocs === 0) return;
    this.take(this.#compress(this.#pending.data, this.#pending.length), this.#pendingDocs);
    this.#pending.length = this.#pendingDocs = 0;
  }

  #added(): void {
    const { blockDocs, blockBytes } = this.#method;
    if (++this.#pendingDocs >= blockDocs || this.#pending.length >= blockBytes) this.cut();
  }
}
