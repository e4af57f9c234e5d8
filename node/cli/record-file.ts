/** A small file of JSON: `{"format": 1, "value": ...}`. */
import { join } from "node:path";
import { corruption } from "../base/errors.js";
import { localDisk } from "../base/local-disk.js";
import { readFile } from "../cluster/store/read-file.js";
import { writeFile } from "../cluster/store/write-file.js";

const FORMAT = 1;

export function readRecord<Value>(directory: string, name: string): Value | undefined {
  const stored = readFile(localDisk, directory, name);
  if (!stored) return undefined;
  const { format, value } = JSON.parse(stored.toString()) as { format: unknown; value: Value };
  if (format !== FORMAT) throw corruption(join(directory, name), "not of a known format");
  return value;
}

export function writeRecord(directory: string, name: string, value: unknown): void {
  writeFile(localDisk, directory, name, `${JSON.stringify({ format: FORMAT, value })}\n`);
}
