import { randomBytes } from "node:crypto";
import type { Disk } from "../../base/disk.js";
import { isDiskFull } from "../../base/errors.js";

/** A file that only takes up room, so that there is some to give back when the disk is full. */
export class Reserve {
  #heldBytes = 0;

  constructor(
    private readonly disk: Disk,
    private readonly path: string,
  ) {}

  /** Takes at least this much, or else all that is left. */
  hold(bytes: number): void {
    if (this.#heldBytes >= bytes) return;
    this.#heldBytes = 0;
    let file;
    try {
      file = this.disk.create(this.path);
      // Zeros would take no room on a file system that compresses.
      file.writeAt(0, randomBytes(bytes));
      this.#heldBytes = bytes;
    } catch (error) {
      if (!isDiskFull(error)) throw error;
    } finally {
      file?.close();
    }
  }

  release(): void {
    this.#heldBytes = 0;
    this.disk.remove(this.path);
  }
}
