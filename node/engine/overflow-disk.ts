import type { Disk, ReadableFile, WritableFile } from "../base/disk.js";
import { isDiskFull } from "../base/errors.js";
import type { MemoryLedger, Reservation } from "../base/memory-ledger.js";
import { readableBytes } from "../base/readable-bytes.js";

interface HeldSegment {
  /** In shared memory, for the search threads. */
  readonly bytes: Uint8Array;
  readonly charge: Reservation;
  isWritten: boolean;
}

/**
 * One shard's view of its disk. A new segment that does not fit is held in memory, so that searches go on seeing all
 * that the translog holds. Syncing it puts it on the disk; readers keep using the memory until it is removed.
 */
export class OverflowDisk implements Disk {
  /** By path. */
  readonly #held = new Map<string, HeldSegment>();

  constructor(
    private readonly disk: Disk,
    private readonly memory: MemoryLedger,
  ) {}

  get hasUnwritten(): boolean {
    return this.#held.size > 0 && [...this.#held.values()].some(({ isWritten }) => !isWritten);
  }

  heldBytes(path: string): Uint8Array | undefined {
    return this.#held.get(path)?.bytes;
  }

  open(path: string): ReadableFile {
    const bytes = this.heldBytes(path);
    return bytes ? readableBytes(path, bytes) : this.disk.open(path);
  }

  create(path: string): WritableFile {
    return path.endsWith(".seg") ? this.#createSegment(path) : this.disk.create(path);
  }

  syncFile(path: string): void {
    const held = this.#held.get(path);
    if (held && !held.isWritten) this.#writeOut(path, held);
    this.disk.syncFile(path);
  }

  remove(path: string): void {
    this.#held.get(path)?.charge.release();
    this.#held.delete(path);
    this.disk.remove(path);
  }

  syncDirectory = (path: string): void => this.disk.syncDirectory(path);
  makeDirectory = (path: string): void => this.disk.makeDirectory(path);
  list = (path: string): string[] => this.disk.list(path);
  rename = (from: string, to: string): void => this.disk.rename(from, to);
  availableBytes = (path: string): number => this.disk.availableBytes(path);

  close(): void {
    for (const { charge } of this.#held.values()) charge.release();
    this.#held.clear();
  }

  /** A segment is written from start to end, and synced only after it is closed. */
  #createSegment(path: string): WritableFile {
    let file: WritableFile | undefined;
    let size = 0;
    let overflow: { parts: Uint8Array[]; charge: Reservation } | undefined;
    const unsupported = (): never => {
      throw new Error(`[${path}] is synced while it is open`);
    };
    return {
      writeAt: (offset, bytes) => {
        try {
          if (!overflow) (file ??= this.disk.create(path)).writeAt(offset, bytes);
        } catch (error) {
          if (!isDiskFull(error)) throw error;
          const parts = size > 0 ? [this.#readStart(path, size)] : [];
          this.disk.remove(path);
          // If the ledger has no room either, its refusal fails the shard.
          overflow = {
            parts,
            charge: this.memory.reserve("write_buffers", size, "a segment that the disk has no room for"),
          };
        }
        overflow?.charge.grow(bytes.length);
        overflow?.parts.push(new Uint8Array(bytes));
        size = offset + bytes.length;
      },
      sync: unsupported,
      syncInBackground: unsupported,
      close: () => {
        file?.close();
        if (overflow)
          this.#held.set(path, { bytes: joinShared(overflow.parts), charge: overflow.charge, isWritten: false });
      },
    };
  }

  #readStart(path: string, size: number): Uint8Array {
    const file = this.disk.open(path);
    try {
      const bytes = new Uint8Array(size);
      file.readAt(0, bytes);
      return bytes;
    } finally {
      file.close();
    }
  }

  #writeOut(path: string, held: HeldSegment): void {
    const file = this.disk.create(path);
    try {
      file.writeAt(0, held.bytes);
      held.isWritten = true;
    } finally {
      file.close();
      if (!held.isWritten) this.disk.remove(path);
    }
  }
}

function joinShared(parts: readonly Uint8Array[]): Uint8Array {
  const bytes = new Uint8Array(new SharedArrayBuffer(parts.reduce((sum, { length }) => sum + length, 0)));
  let offset = 0;
  for (const part of parts) {
    bytes.set(part, offset);
    offset += part.length;
  }
  return bytes;
}
