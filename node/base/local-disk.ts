import fs from "node:fs";
import { dirname, resolve } from "node:path";
import { promisify } from "node:util";
import type { Disk, ReadableFile, WritableFile } from "./disk.js";
import { corruption } from "./errors.js";

const fdatasync = promisify(fs.fdatasync);

function open(path: string): ReadableFile {
  const descriptor = fs.openSync(path, "r");
  return {
    size: fs.fstatSync(descriptor).size,
    readAt(offset, target) {
      for (let done = 0; done < target.length;) {
        const read = fs.readSync(descriptor, target, done, target.length - done, offset + done);
        if (read === 0) throw corruption(path, "unexpected end of file");
        done += read;
      }
    },
    close: () => fs.closeSync(descriptor),
  };
}

function create(path: string): WritableFile {
  const descriptor = fs.openSync(path, "w", 0o600);
  return {
    writeAt(offset, bytes) {
      for (let done = 0; done < bytes.length;) {
        done += fs.writeSync(descriptor, bytes, done, bytes.length - done, offset + done);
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
};
