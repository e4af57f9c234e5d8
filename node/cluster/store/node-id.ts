import { randomBytes } from "node:crypto";
import { join } from "node:path";
import type { Disk } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";
import { readFile } from "./read-file.js";

const FILE_NAME = "node-id";
const CONTENTS = /^trawl-node 1 ([\w-]+)\n$/;

/** 22 characters that are safe in a URL and a file name. */
export function randomId(): string {
  return randomBytes(16).toString("base64url");
}

/** The id of the node that owns a data directory, made on first use. */
export function loadNodeId(disk: Disk, directory: string, newId: () => string = randomId): string {
  const path = join(directory, FILE_NAME);
  const stored = readFile(disk, directory, FILE_NAME);
  if (stored) {
    const match = CONTENTS.exec(stored.toString());
    if (!match) throw corruption(path, "no node id of a known format");
    return match[1];
  }
  const id = newId();
  disk.makeDirectory(directory);
  const file = disk.create(`${path}.new`);
  try {
    file.writeAt(0, Buffer.from(`trawl-node 1 ${id}\n`));
    file.sync();
  } finally {
    file.close();
  }
  disk.rename(`${path}.new`, path);
  disk.syncDirectory(directory);
  return id;
}
