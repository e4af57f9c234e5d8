import { KIB, MIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { allocate, release, u32, u8, type Address } from "../../kernels/heap.js";
import type { Records } from "./choose-compression.js";
import type { StoredDocument } from "./segment.js";
import { RecordCursor, writeRecord } from "./stored-record.js";

/** The stored records of a buffer's documents, in chunks of the heap that never move. */
export class RecordBuffer implements Records {
  totalBytes = 0;
  readonly #chunks: Address[] = [];
  /** Per chunk: its first document. */
  readonly #firstDocs: number[] = [];
  /** Per document: its record's address and length. */
  readonly #extents = ByteVector.allocate();
  #next: Address = 0;
  #end: Address = 0;

  get count(): number {
    return this.#extents.length / 8;
  }

  /** Adds the records of a root and of the nested documents before it, and returns where its source now is. */
  add(document: StoredDocument, nestedCount: number): Address {
    for (let i = 0; i < nestedCount; i++) u8[this.#reserve(1)] = 0;
    return writeRecord(document, this.#reserve);
  }

  record(doc: number): Uint8Array {
    const extent = (this.#extents.data >> 2) + 2 * doc;
    return u8.subarray(u32[extent], u32[extent] + u32[extent + 1]);
  }

  /** The records of a chunk, if no more will join them. */
  fullChunk(
    chunk: number,
  ): { readonly firstDoc: number; readonly docCount: number; readonly bytes: Uint8Array } | undefined {
    if (chunk + 1 >= this.#chunks.length) return undefined;
    const [firstDoc, endDoc] = this.#firstDocs.slice(chunk, chunk + 2);
    const last = (this.#extents.data >> 2) + 2 * (endDoc - 1);
    return {
      firstDoc,
      docCount: endDoc - firstDoc,
      bytes: u8.subarray(this.#chunks[chunk], u32[last] + u32[last + 1]),
    };
  }

  isNested(doc: number): boolean {
    return u32[(this.#extents.data >> 2) + 2 * doc + 1] === 1;
  }

  document(doc: number): StoredDocument {
    return new RecordCursor(Buffer.from(this.record(doc))).read();
  }

  release(): void {
    this.#chunks.splice(0).forEach(release);
    this.#extents.release();
  }

  readonly #reserve = (size: number): Address => {
    if (this.#next + size > this.#end) {
      const chunkBytes = Math.max(size, Math.min(MIB, Math.max(4 * KIB, this.totalBytes)));
      this.#chunks.push((this.#next = allocate(chunkBytes)));
      this.#firstDocs.push(this.count);
      this.#end = this.#next + chunkBytes;
    }
    const extent = this.#extents.append(8) >> 2;
    u32[extent] = this.#next;
    u32[extent + 1] = size;
    this.#next += size;
    this.totalBytes += size;
    return u32[extent];
  };
}
