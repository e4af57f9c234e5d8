import type { ReadableFile } from "./disk.js";
import { corruption } from "./errors.js";

/** Bytes in memory, read as if they were the file at `path`. */
export function readableBytes(path: string, bytes: Uint8Array): ReadableFile {
  return {
    size: bytes.length,
    readAt(offset, target) {
      if (offset + target.length > bytes.length) throw corruption(path, "unexpected end of file");
      target.set(bytes.subarray(offset, offset + target.length));
    },
    close: () => undefined,
  };
}
