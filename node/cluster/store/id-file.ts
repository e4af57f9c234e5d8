import { join } from "node:path";
import type { Disk } from "../../base/disk.js";
import { corruption } from "../../base/errors.js";
import { readFile } from "./read-file.js";
import { writeFile } from "./write-file.js";

/** The file `KIND-id` holds one line: `trawl-KIND 1 ID`, where 1 is the version of this format. */
type Kind = "node" | "cluster" | "founder";

export function readId(disk: Disk, directory: string, kind: Kind): string | undefined {
  const stored = readFile(disk, directory, `${kind}-id`);
  if (!stored) return undefined;
  const match = /^trawl-(\w+) 1 (\S+)\n$/.exec(stored.toString());
  if (match?.[1] !== kind) throw corruption(join(directory, `${kind}-id`), `no ${kind} id of a known format`);
  return match[2];
}

export function writeId(disk: Disk, directory: string, kind: Kind, id: string): void {
  writeFile(disk, directory, `${kind}-id`, `trawl-${kind} 1 ${id}\n`);
}
