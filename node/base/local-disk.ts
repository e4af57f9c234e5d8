import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import type { Disk, ReadableFile, WritableFile } from "./disk.js";
import { corruption, diskFull } from "./errors.js";
import { Awake, type Sleeper } from "./resting.js";

const fdatasync = promisify(fs.fdatasync);

const NO_ROOM = new Set(["ENOSPC", "EDQUOT"]);

function writeFailure(error: unknown, path: string): unknown {
  return NO_ROOM.has((error as NodeJS.ErrnoException).code ?? "") ? diskFull(path) : error;
}

/** A bad sector, or a file system's own checksum, has lost the data as surely as a flipped bit. */
function readFailure(error: unknown, path: string): unknown {
  const { code, message } = error as NodeJS.ErrnoException;
  return code === "EIO" ? corruption(path, `a failed read (${message})`) : error;
}

const awake = new Awake(1);

/**
 * An open file. On a worker it gives up its descriptor while it is not used, and opens again by name. So there, no file
 * may be renamed or removed while it is needed.
 */
class Descriptor implements Sleeper {
  #number: number | undefined;
  #isClosed = false;
  /**
   * From a write until a sync on this thread: only the descriptor that took the write is sure to hear that it failed to
   * reach the disk. A sync in the background does not end it, as more may be written meanwhile.
   */
  isBusy = false;

  constructor(
    private readonly path: string,
    private readonly flags: "r" | "w",
  ) {
    this.#number = fs.openSync(path, flags, 0o600);
    awake.use(this);
  }

  use(): number {
    this.#number ??= this.#reopen();
    awake.use(this);
    return this.#number;
  }

  rest(): boolean {
    if (!this.isBusy) this.#release();
    return !this.isBusy;
  }

  close(): void {
    this.#isClosed = true;
    this.#release();
  }

  #reopen(): number {
    if (this.#isClosed) throw new Error(`[${this.path}] is used after it was closed`);
    try {
      return fs.openSync(this.path, this.flags === "w" ? "r+" : "r");
    } catch (error) {
      throw (error as NodeJS.ErrnoException).code === "ENOENT" ? corruption(this.path, "the file has gone") : error;
    }
  }

  #release(): void {
    const number = this.#number;
    this.#number = undefined;
    awake.forget(this);
    if (number !== undefined) fs.closeSync(number);
  }
}

function open(path: string): ReadableFile {
  const descriptor = new Descriptor(path, "r");
  return {
    size: fs.fstatSync(descriptor.use()).size,
    readAt(offset, target) {
      try {
        for (let done = 0; done < target.length;) {
          const read = fs.readSync(descriptor.use(), target, done, target.length - done, offset + done);
          if (read === 0) throw corruption(path, "unexpected end of file");
          done += read;
        }
      } catch (error) {
        throw readFailure(error, path);
      }
    },
    close: () => descriptor.close(),
  };
}

function create(path: string): WritableFile {
  let descriptor: Descriptor;
  try {
    descriptor = new Descriptor(path, "w");
  } catch (error) {
    throw writeFailure(error, path);
  }
  return {
    writeAt(offset, bytes) {
      descriptor.isBusy = true;
      try {
        for (let done = 0; done < bytes.length;) {
          done += fs.writeSync(descriptor.use(), bytes, done, bytes.length - done, offset + done);
        }
      } catch (error) {
        throw writeFailure(error, path);
      }
    },
    sync() {
      fs.fdatasyncSync(descriptor.use());
      descriptor.isBusy = false;
    },
    async syncInBackground() {
      descriptor.isBusy = true;
      await fdatasync(descriptor.use());
    },
    close: () => descriptor.close(),
  };
}

function sync(path: string): void {
  const descriptor = fs.openSync(path, "r");
  try {
    fs.fsyncSync(descriptor);
  } finally {
    fs.closeSync(descriptor);
  }
}

function makeDirectory(path: string): void {
  const firstMade = fs.mkdirSync(resolve(path), { recursive: true });
  if (firstMade === undefined) return;
  for (let made = resolve(path); made.length >= firstMade.length; made = dirname(made)) sync(dirname(made));
}

export const localDisk: Disk = {
  open,
  create,
  syncFile: sync,
  syncDirectory: sync,
  makeDirectory,
  list: (path) => (fs.existsSync(path) ? fs.readdirSync(path) : []),
  rename: (from, to) => fs.renameSync(from, to),
  remove: (path) => fs.rmSync(path, { recursive: true, force: true }),
  availableBytes(path) {
    const { blocks, bavail, bsize } = fs.statfsSync(path);
    // Some file systems in user space report no size at all.
    return blocks === 0 ? Infinity : bavail * bsize;
  },
};
