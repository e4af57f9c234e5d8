import { randomBytes } from "node:crypto";
import type { Disk } from "../../base/disk.js";
import { readId, writeId } from "./id-file.js";

/** 22 characters that are safe in a URL and a file name. */
export function randomId(): string {
  return randomBytes(16).toString("base64url");
}

/** The id of the node that owns a data directory, made on first use. */
export function loadNodeId(disk: Disk, directory: string, newId: () => string = randomId): string {
  const stored = readId(disk, directory, "node");
  if (stored !== undefined) return stored;
  const id = newId();
  writeId(disk, directory, "node", id);
  return id;
}
