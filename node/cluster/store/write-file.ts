import { join } from "node:path";
import type { Disk } from "../../base/disk.js";

/** Replaces a small file. After a crash it is the old one or the new one, whole. */
export function writeFile(disk: Disk, directory: string, name: string, text: string): void {
  const path = join(directory, name);
  disk.makeDirectory(directory);
  const file = disk.create(`${path}.new`);
  try {
    file.writeAt(0, Buffer.from(text));
    file.sync();
  } finally {
    file.close();
  }
  disk.rename(`${path}.new`, path);
  disk.syncDirectory(directory);
}
