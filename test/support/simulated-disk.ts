import { basename, dirname } from "node:path";
import type { Clock } from "../../node/base/clock.js";
import type { Disk, ReadableFile, WritableFile } from "../../node/base/disk.js";
import { corruption, diskFull } from "../../node/base/errors.js";
import type { Random } from "./random.js";

const MAX_SYNC_MILLIS = 5;

interface Write {
  readonly offset: number;
  readonly bytes: Uint8Array;
}

class Inode {
  cached: Uint8Array = new Uint8Array(0);
  durable: Uint8Array = new Uint8Array(0);
  unsynced: Write[] = [];
}

type Entries = Map<string, Inode>;

class Directory {
  cached: Entries = new Map();
  durable: Entries = new Map();
  unsynced: ((entries: Entries) => void)[] = [];
  /** Its parent has not been synced since, so a power cut may bring it back. */
  isRemoved = false;

  change(change: (entries: Entries) => void): void {
    change(this.cached);
    this.unsynced.push(change);
  }
}

/**
 * `error` fails one operation. `crash` ends the process there: that operation and every later one throw. `full` cuts a
 * write short or refuses a create, fails a sync as `error` does, and spares the rest.
 */
export type Fault = "error" | "crash" | "full";

/**
 * One process's view of a file system that keeps only what it must. In a power cut each unsynced write is kept,
 * dropped, torn or garbled, and each unsynced create, rename and remove is kept or dropped, all independently. A
 * failed sync drops its data for good, though the cache still shows it, as Linux does.
 */
export class SimulatedDisk implements Disk {
  /** Calls so far that change the disk. */
  operations = 0;
  openFiles = 0;
  hasCrashed = false;
  /** Asked before each such call. */
  fault: (operation: string, path: string) => Fault | undefined = () => undefined;
  /** Asked before each read. `flip` hands over one wrong bit, and leaves the file as it is. */
  readFault: (path: string) => "error" | "flip" | undefined = () => undefined;
  /** What it claims to have. Only `fault` makes a write fail. */
  freeBytes = Infinity;

  constructor(
    private readonly clock: Pick<Clock, "after">,
    private readonly random: Random,
    private readonly directories = new Map<string, Directory>(),
  ) {}

  /** Ends this process, and returns the next one's view, with the cache intact. */
  afterCrash(): SimulatedDisk {
    this.hasCrashed = true;
    return new SimulatedDisk(this.clock, this.random, this.directories);
  }

  afterPowerCut(): SimulatedDisk {
    for (const [path, directory] of this.directories) {
      if (directory.isRemoved && this.random.chance(0.5)) this.#forget(path);
      directory.isRemoved = false;
      for (const change of directory.unsynced.splice(0)) if (this.random.chance(0.5)) change(directory.durable);
      directory.cached = new Map(directory.durable);
      for (const inode of directory.durable.values()) {
        for (const write of inode.unsynced.splice(0)) inode.durable = this.#partlyWritten(inode.durable, write);
        inode.cached = inode.durable;
      }
    }
    return this.afterCrash();
  }

  /** The files of a directory as far as they are synced. A file's bytes keep their identity until its next sync. */
  durableFiles(path: string): Map<string, Uint8Array> {
    const directory = this.directories.get(path);
    const entries = directory && !directory.isRemoved ? [...directory.durable] : [];
    return new Map(entries.map(([name, inode]) => [name, inode.durable]));
  }

  contents(path: string): Uint8Array {
    return this.#inode(path).cached.slice();
  }

  /** Puts a file in place, durably, to damage one or to load a sample. */
  setContents(path: string, bytes: Uint8Array): void {
    const inode = new Inode();
    inode.cached = inode.durable = new Uint8Array(bytes);
    const directory = this.#directory(dirname(path));
    for (const entries of [directory.cached, directory.durable]) entries.set(basename(path), inode);
  }

  open(path: string): ReadableFile {
    const inode = this.#inode(path);
    const handle = this.#handle();
    return {
      size: inode.cached.length,
      readAt: (offset, target) => {
        handle.check();
        if (offset + target.length > inode.cached.length) throw corruption(path, "unexpected end of file");
        target.set(inode.cached.subarray(offset, offset + target.length));
        const fault = this.readFault(path);
        if (fault === "error") throw corruption(path, "a failed read (EIO: i/o error, read)");
        if (fault === "flip") target[this.random.int(0, target.length - 1)] ^= 1 << this.random.int(0, 7);
      },
      close: handle.close,
    };
  }

  create(path: string): WritableFile {
    this.#operate("create", path);
    const inode = new Inode();
    this.#directory(dirname(path)).change((entries) => entries.set(basename(path), inode));
    const handle = this.#handle();
    const write = (offset: number, bytes: Uint8Array): void => {
      const copy = { offset, bytes: new Uint8Array(bytes) };
      inode.cached = written(inode.cached, copy);
      inode.unsynced.push(copy);
    };
    return {
      writeAt: (offset, bytes) => {
        handle.check();
        this.#operate("write", path, () => write(offset, bytes.subarray(0, this.random.int(0, bytes.length))));
        write(offset, bytes);
      },
      sync: () => {
        handle.check();
        this.#sync(path, inode, inode.unsynced.length);
      },
      syncInBackground: async () => {
        const covered = inode.unsynced.length;
        await new Promise<void>((resolve) => this.clock.after(this.random.int(0, MAX_SYNC_MILLIS), resolve));
        handle.check();
        this.#sync(path, inode, covered);
      },
      close: handle.close,
    };
  }

  syncFile(path: string): void {
    const inode = this.#inode(path);
    this.#sync(path, inode, inode.unsynced.length);
  }

  syncDirectory(path: string): void {
    this.#operate("syncDirectory", path);
    const directory = this.#directory(path);
    for (const change of directory.unsynced.splice(0)) change(directory.durable);
    for (const [name, { isRemoved }] of this.directories) if (isRemoved && dirname(name) === path) this.#forget(name);
  }

  makeDirectory(path: string): void {
    this.#operate("makeDirectory", path);
    for (let name = path; name !== dirname(name); name = dirname(name)) {
      if (this.directories.get(name)?.isRemoved) this.#forget(name);
    }
    for (let name = path; !this.directories.has(name); name = dirname(name))
      this.directories.set(name, new Directory());
  }

  list(path: string): string[] {
    const names = [...(this.directories.get(path)?.cached.keys() ?? [])];
    for (const [name, { isRemoved }] of this.directories) {
      if (!isRemoved && name !== path && dirname(name) === path) names.push(basename(name));
    }
    return names.sort();
  }

  rename(from: string, to: string): void {
    this.#operate("rename", from);
    const inode = this.#inode(from);
    this.#directory(dirname(from)).change((entries) => {
      entries.delete(basename(from));
      entries.set(basename(to), inode);
    });
  }

  remove(path: string): void {
    this.#operate("remove", path);
    for (const [name, directory] of this.directories) {
      if (!isWithin(name, path)) continue;
      directory.isRemoved = true;
      for (const file of directory.cached.keys()) directory.change((entries) => entries.delete(file));
    }
    this.directories.get(dirname(path))?.change((entries) => entries.delete(basename(path)));
  }

  availableBytes(): number {
    return this.freeBytes;
  }

  #forget(path: string): void {
    for (const name of this.directories.keys()) if (isWithin(name, path)) this.directories.delete(name);
  }

  #operate(operation: string, path: string, beforeFailing?: (fault: Fault) => void): void {
    if (this.hasCrashed) throw new Error("the process has crashed");
    this.operations++;
    const fault = this.fault(operation, path);
    if (!fault || (fault === "full" && !["create", "write", "sync"].includes(operation))) return;
    beforeFailing?.(fault);
    if (fault === "full" && operation !== "sync") throw diskFull(path);
    this.hasCrashed = fault === "crash";
    throw new Error(`EIO: i/o error, ${operation} '${path}'`);
  }

  #sync(path: string, inode: Inode, writes: number): void {
    this.#operate("sync", path, (fault) => fault !== "crash" && inode.unsynced.splice(0, writes));
    for (const write of inode.unsynced.splice(0, writes)) inode.durable = written(inode.durable, write);
  }

  #partlyWritten(file: Uint8Array, { offset, bytes }: Write): Uint8Array {
    const start = this.random.pick([0, this.random.int(0, bytes.length)]);
    const part = bytes.subarray(start, this.random.int(start, bytes.length));
    switch (this.random.pick(["kept", "kept", "dropped", "torn", "garbled"])) {
      case "kept":
        return written(file, { offset, bytes });
      case "torn":
        return written(file, { offset: offset + start, bytes: part });
      case "garbled":
        return written(file, { offset: offset + start, bytes: part.map(() => this.random.int(0, 255)) });
      default:
        return file;
    }
  }

  #handle(): { check(): void; close(): void } {
    let isOpen = true;
    const check = (): void => {
      if (!isOpen) throw new Error("EBADF: the file is closed");
    };
    this.openFiles++;
    return {
      check,
      close: () => {
        check();
        isOpen = false;
        this.openFiles--;
      },
    };
  }

  #directory(path: string): Directory {
    const directory = this.directories.get(path);
    if (!directory || directory.isRemoved) throw new Error(`ENOENT: no such directory '${path}'`);
    return directory;
  }

  #inode(path: string): Inode {
    const inode = this.#directory(dirname(path)).cached.get(basename(path));
    if (!inode) throw new Error(`ENOENT: no such file '${path}'`);
    return inode;
  }
}

function isWithin(path: string, directory: string): boolean {
  return path === directory || path.startsWith(`${directory}/`);
}

function written(file: Uint8Array, { offset, bytes }: Write): Uint8Array {
  const result = new Uint8Array(Math.max(file.length, offset + bytes.length));
  result.set(file);
  result.set(bytes, offset);
  return result;
}
