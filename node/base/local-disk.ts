import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import type { Disk, ReadableFile, WritableFile } from "./disk.js";
import { corruption, diskFull } from "./errors.js";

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

function open(path: string): ReadableFile {
  const descriptor = fs.openSync(path, "r");
  return {
    size: fs.fstatSync(descriptor).size,
    readAt(offset, target) {
      try {
        for (let done = 0; done < target.length;) {
          const read = fs.readSync(descriptor, target, done, target.length - done, offset + done);
          if (read === 0) throw corruption(path, "unexpected end of file");
          done += read;
        }
      } catch (error) {
        throw readFailure(error, path);
      }
    },
    close: () => fs.closeSync(descriptor),
  };
}

function create(path: string): WritableFile {
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, "w", 0o600);
  } catch (error) {
    throw writeFailure(error, path);
  }
  return {
    writeAt(offset, bytes) {
      try {
        for (let done = 0; done < bytes.length;) {
          done += fs.writeSync(descriptor, bytes, done, bytes.length - done, offset + done);
        }
      } catch (error) {
        throw writeFailure(error, path);
      }
    },
    sync: () => fs.fdatasyncSync(descriptor),
    syncInBackground: () => fdatasync(descriptor),
    close: () => fs.closeSync(descriptor),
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
