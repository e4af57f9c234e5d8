/** The one way in which stored data is read. A cache in front of a repository can implement it too. */
export interface ReadableFile {
  readonly size: number;
  /** Fills `target` from `offset`, or throws a `corruption` if the file ends first or the disk cannot read it. */
  readAt(offset: number, target: Uint8Array): void;
  close(): void;
}

export interface WritableFile {
  /** Writes all of `bytes` at `offset`. They survive a power cut only once a later sync has returned. */
  writeAt(offset: number, bytes: Uint8Array): void;
  /** After a failure the file is suspect: a second sync can succeed though the data is lost. */
  sync(): void;
  /** The same, while this thread goes on working. */
  syncInBackground(): Promise<void>;
  close(): void;
}

/**
 * All that the node asks of a file system, so that tests can put a failing one in its place. Calls block: they are
 * for workers and for start-up. A create, rename or remove survives a power cut only once its directory is synced.
 *
 * A create or a write that finds no room throws `diskFull`, and may be tried again. A sync never throws that.
 */
export interface Disk {
  open(path: string): ReadableFile;
  /** Starts an empty file, replacing any of that name. */
  create(path: string): WritableFile;
  /** Syncs a file that was written and closed earlier. */
  syncFile(path: string): void;
  syncDirectory(path: string): void;
  /** Makes the directory and its parents, durably. */
  makeDirectory(path: string): void;
  /** The names in a directory; none if it does not exist. */
  list(path: string): string[];
  rename(from: string, to: string): void;
  /** Removes a file, or a directory with its contents. A missing one is no error. */
  remove(path: string): void;
  /** What may still be written to the file system of this directory. */
  availableBytes(path: string): number;
}
