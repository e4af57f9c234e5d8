import { join } from "node:path";
import type { Disk } from "../../base/disk.js";

/** The whole of a small file, or nothing if the directory lacks it. */
export function readFile(disk: Disk, directory: string, name: string): Buffer | undefined {
  if (!disk.list(directory).includes(name)) return undefined;
  const file = disk.open(join(directory, name));
  try {
    const bytes = Buffer.alloc(file.size);
    file.readAt(0, bytes);
    return bytes;
  } finally {
    file.close();
  }
}
