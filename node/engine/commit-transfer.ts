/** Copying a commit's files to another node. A file's name is never used twice, so it stands for its contents. */
import { basename, join } from "node:path";
import { crc32 } from "node:zlib";
import type { Clock } from "../base/clock.js";
import type { Disk, ReadableFile, WritableFile } from "../base/disk.js";
import { corruption, illegalArgument, TrawlError } from "../base/errors.js";
import { COMMIT_FILE, filesOf, readDeletes, writeCommit, type CommitPoint } from "./commit.js";
import { PAGE_BYTES, SEGMENT_MAGIC, SEGMENT_VERSION, TRAILER_BYTES } from "./segment/paged-writer.js";
import { translogFile } from "./translog/translog-format.js";
import { TranslogWriter } from "./translog/translog-writer.js";

const CHUNK_BYTES = 64 * PAGE_BYTES;

export interface FileChunk {
  readonly file: string;
  readonly offset: number;
  readonly bytes: Uint8Array;
  readonly checksum: number;
}

/** A file in chunks. Each has passed the file's own checksums first, so damage is never handed on. */
export function* readChunks(disk: Disk, directory: string, file: string, sizeBytes: number): Generator<FileChunk> {
  const path = join(directory, file);
  const isSegment = file.endsWith(".seg");
  if (!isSegment) readDeletes(disk, path);
  const source = disk.open(path);
  try {
    if (source.size !== sizeBytes) throw corruption(path, `not the ${sizeBytes} bytes of the commit`);
    const checkPages = isSegment ? pageChecker(source, path) : undefined;
    for (let offset = 0; offset < sizeBytes; offset += CHUNK_BYTES) {
      const bytes = read(source, offset, Math.min(CHUNK_BYTES, sizeBytes - offset));
      checkPages?.(offset, bytes);
      yield { file, offset, bytes, checksum: crc32(bytes) };
    }
  } finally {
    source.close();
  }
}

function read(file: ReadableFile, offset: number, length: number): Buffer {
  const bytes = Buffer.allocUnsafeSlow(length);
  file.readAt(offset, bytes);
  return bytes;
}

/** Checks a segment's tail, and returns a check for its pages. It leaves the page cache alone. */
function pageChecker(file: ReadableFile, path: string): (offset: number, bytes: Buffer) => void {
  const trailerAt = file.size - TRAILER_BYTES;
  const trailer = read(file, trailerAt, TRAILER_BYTES);
  const length = trailer.readDoubleLE(0);
  const isPossible = Number.isInteger(length) && length >= 0 && length <= trailerAt;
  const tail = isPossible ? read(file, length, trailerAt + 8 - length) : undefined;
  const isKnown = trailer.readUInt32LE(12) === SEGMENT_VERSION && trailer.toString("latin1", 16) === SEGMENT_MAGIC;
  if (!tail || !isKnown || crc32(tail) !== trailer.readUInt32LE(8)) throw corruption(path, "a damaged tail");
  return (offset, bytes) => {
    const pages = bytes.subarray(0, Math.max(0, length - offset));
    for (let at = 0, page = offset / PAGE_BYTES; at < pages.length; at += PAGE_BYTES, page++) {
      const isIntact = crc32(pages.subarray(at, at + PAGE_BYTES)) === tail.readUInt32LE(4 * page);
      if (!isIntact) throw corruption(path, `checksum mismatch in page ${page}`);
    }
  };
}

/**
 * Makes a directory hold another copy's commit. It has no commit at all until every file is whole and synced, so a
 * crash leaves either no shard or the whole one. Files that arrived before an interruption are used again.
 */
export class CommitImport {
  /** The sizes of the files that have yet to arrive, by name. */
  readonly #missing: Map<string, number>;
  #receiving: { readonly name: string; readonly file: WritableFile; offset: number } | undefined;
  #isClosed = false;

  constructor(
    private readonly disk: Disk,
    private readonly clock: Clock,
    private readonly directory: string,
    private readonly point: CommitPoint,
    /** Of the files that will arrive, if some are stubs. */
    sizes: ReadonlyMap<string, number> = filesOf(point),
  ) {
    this.#missing = new Map(sizes);
    const stray = [...this.#missing.keys()].find((name) => name !== basename(name));
    if (stray !== undefined) throw illegalArgument(`[${stray}] is not the name of a file`);
  }

  /** Gives up what the directory held, and returns the names of the files that it needs. */
  async prepare(): Promise<string[]> {
    const { disk, directory } = this;
    disk.makeDirectory(directory);
    disk.remove(join(directory, COMMIT_FILE));
    disk.syncDirectory(directory);
    for (const name of disk.list(directory)) {
      const isIntact = await this.#isIntact(name);
      this.#checkOpen();
      if (isIntact) disk.syncFile(join(directory, name));
      else disk.remove(join(directory, name));
      if (isIntact) this.#missing.delete(name);
    }
    return [...this.#missing.keys()];
  }

  /** Files arrive one at a time, each in order. */
  async write({ file: name, offset, bytes, checksum }: FileChunk): Promise<void> {
    this.#checkOpen();
    const path = join(this.directory, name);
    const sizeBytes = this.#missing.get(name);
    const isNext = (this.#receiving?.name ?? name) === name && (this.#receiving?.offset ?? 0) === offset;
    if (sizeBytes === undefined || !isNext) throw corruption(path, `an unexpected chunk at byte ${offset}`);
    if (crc32(bytes) !== checksum) throw corruption(path, `a damaged chunk at byte ${offset}`);
    const receiving = (this.#receiving ??= { name, file: this.disk.create(path), offset });
    receiving.file.writeAt(offset, bytes);
    receiving.offset += bytes.length;
    if (receiving.offset < sizeBytes) return;
    this.#receiving = undefined;
    try {
      await receiving.file.syncInBackground();
    } catch (error) {
      // The cache may go on showing what the disk has lost, and the file would pass for intact.
      if (!this.#isClosed) this.disk.remove(path);
      throw error;
    } finally {
      receiving.file.close();
    }
    this.#missing.delete(name);
  }

  finish(globalCheckpoint: number): void {
    this.#checkOpen();
    const { disk, directory, point } = this;
    if (this.#missing.size > 0) throw corruption(directory, `${this.#missing.size} files have not arrived`);
    new TranslogWriter(disk, join(directory, translogFile(point.generation))).close();
    writeCommit(disk, directory, { ...point, globalCheckpoint: Math.min(globalCheckpoint, point.maxSeqNo), logs: [] });
    this.close();
  }

  close(): void {
    this.#isClosed = true;
    this.#receiving?.file.close();
    this.#receiving = undefined;
  }

  async #isIntact(name: string): Promise<boolean> {
    const sizeBytes = this.#missing.get(name);
    if (sizeBytes === undefined) return false;
    const chunks = readChunks(this.disk, this.directory, name, sizeBytes);
    try {
      // The thread's other shards get a turn between chunks.
      while (!this.#isClosed && !chunks.next().done) await new Promise<void>((resolve) => this.clock.soon(resolve));
      return true;
    } catch {
      return false;
    } finally {
      chunks.return(undefined);
    }
  }

  #checkOpen(): void {
    if (this.#isClosed) throw new TrawlError(503, "already_closed_exception", "the copying of files has ended");
  }
}
