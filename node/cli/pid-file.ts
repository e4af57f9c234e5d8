import { renameSync, writeFileSync } from "node:fs";

/** A reader sees the old id or the new one, never an empty file. */
export function writePidFile(path: string, pid: number): void {
  writeFileSync(`${path}.new`, `${pid}\n`);
  renameSync(`${path}.new`, path);
}
