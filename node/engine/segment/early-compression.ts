/**
 * Compresses a large buffer's records on another thread while the buffer still fills, which takes the dearest part of
 * writing a segment off the shard's own. Nothing ever waits for it: the writer compresses whatever has not come back.
 */
import { freeBytes } from "../../base/free-bytes.js";
import { KIB } from "../../base/units.js";
import { ByteVector } from "../../kernels/byte-vector.js";
import { allocate, release, u8, withScratch, type Address } from "../../kernels/heap.js";
import { BlockCutter } from "./block-cutter.js";
import type { Compression } from "./compression.js";
import type { RecordBuffer } from "./record-buffer.js";
import type { Codec } from "./segment-options.js";
import { RecordCursor } from "./stored-record.js";
import type { StoredWriter } from "./stored-writer.js";

/** Plain data for the other thread. */
export interface CompressJob {
  readonly compression: Compression;
  /** Whole records, in a buffer of their own. */
  readonly records: Uint8Array;
}

export interface CompressedRun {
  /** In a buffer of their own. */
  readonly blocks: Uint8Array;
  /** Per block: its length and its number of documents. */
  readonly sizes: Uint32Array;
}

/** Gives nothing if no thread has time. */
export type CompressElsewhere = (job: CompressJob) => Promise<CompressedRun | undefined>;

interface Run {
  readonly docCount: number;
  done?: { readonly blocks: Address; readonly sizes: Uint32Array };
}

const MAX_RUNNING_JOBS = 3;
const LEAST_RUN_BYTES = 256 * KIB;

export function compressRun({ compression, records }: CompressJob): CompressedRun {
  return withScratch(() => {
    const blocks = ByteVector.scratch();
    const sizes: number[] = [];
    // A dictionary arrives from another thread as a plain array.
    const cutter = new BlockCutter(
      { ...compression, dictionary: Buffer.from(compression.dictionary) },
      (block, docs) => {
        u8.set(block, blocks.append(block.length));
        sizes.push(block.length, docs);
      },
    );
    const source = ByteVector.scratch();
    u8.set(records, source.append(records.length));
    for (const cursor = new RecordCursor(Buffer.from(records.buffer)); cursor.at < records.length;) {
      const start = cursor.at;
      cursor.skip();
      cutter.addAt(source.data + start, cursor.at - start);
    }
    cutter.cut();
    freeBytes(records);
    return { blocks: blocks.view().slice(), sizes: Uint32Array.from(sizes) };
  });
}

export class EarlyCompression {
  /** Of the runs that are away, and of those that have come back. */
  sizeBytes = 0;
  /** By first document. */
  readonly #runs = new Map<number, Run>();
  #nextChunk = 0;
  #running = 0;
  #isReleased = false;

  constructor(
    private readonly records: RecordBuffer,
    readonly codec: Codec,
    readonly compression: Compression,
  ) {}

  /** Sends off the records that are ready, a few runs at a time. */
  advance(compress: CompressElsewhere): void {
    for (let chunk; this.#running < MAX_RUNNING_JOBS && (chunk = this.records.fullChunk(this.#nextChunk));) {
      const run: Run = { docCount: chunk.docCount };
      this.#runs.set(chunk.firstDoc, run);
      this.#nextChunk++;
      if (chunk.bytes.length >= LEAST_RUN_BYTES && run.docCount > 1) void this.#send(run, chunk.bytes, compress);
    }
  }

  /** Adds the blocks of the run that starts at `doc`, if they have come back. Returns how many documents they hold. */
  addRun(doc: number, writer: StoredWriter): number {
    const run = this.#runs.get(doc);
    if (!run?.done) return 0;
    const { blocks, sizes } = run.done;
    for (let i = 0, at = blocks; i < sizes.length; at += sizes[i], i += 2) {
      writer.addBlock(u8.subarray(at, at + sizes[i]), sizes[i + 1]);
    }
    return run.docCount;
  }

  release(): void {
    this.#isReleased = true;
    for (const { done } of this.#runs.values()) if (done) release(done.blocks);
    this.#runs.clear();
  }

  async #send(run: Run, records: Uint8Array, compress: CompressElsewhere): Promise<void> {
    this.#running++;
    this.sizeBytes += records.length;
    try {
      const result = await compress({ compression: this.compression, records: records.slice() });
      if (result && !this.#isReleased) {
        run.done = { blocks: allocate(result.blocks.length), sizes: result.sizes };
        u8.set(result.blocks, run.done.blocks);
        this.sizeBytes += result.blocks.length;
      }
      freeBytes(result?.blocks);
    } catch {
      // The writer does the run itself, and then meets whatever is really wrong.
    }
    this.#running--;
    this.sizeBytes -= records.length;
  }
}
