import { TrawlError } from "../base/errors.js";

export interface BlobRange {
  readonly offset: number;
  readonly length: number;
}

export interface ListedBlob {
  readonly name: string;
  readonly sizeBytes: number;
}

/**
 * All that a repository asks of a file system or a bucket. Names have slashes between their parts. A blob appears whole
 * or not at all, is durable once its call has returned, and every later read and listing sees it.
 */
export interface BlobStore {
  /** Nothing if there is no such blob. Fewer bytes than the range if the blob ends first. */
  read(name: string, range?: BlobRange, signal?: AbortSignal): Promise<Buffer | undefined>;
  write(name: string, sizeBytes: number, chunks: Chunks, signal?: AbortSignal): Promise<void>;
  /** Writes only if the name is free. Of several callers at most one gets true, but false may hide a lost success. */
  create(name: string, bytes: Uint8Array): Promise<boolean>;
  /** Every blob below a folder, in any order. */
  list(folder: string): AsyncIterable<ListedBlob>;
  /** A missing one is no error. */
  delete(names: readonly string[]): Promise<void>;
}

export type Chunks = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

export function repositoryError(repository: string, problem: string, status = 500, cause?: TrawlError): TrawlError {
  return new TrawlError(status, "repository_exception", `[${repository}] ${problem}`, {}, cause);
}

/** It is not a `corrupt_index_exception`, which would condemn a copy on this node's disk. */
export function corruptBlob(repository: string, blob: string, problem: string): TrawlError {
  return new TrawlError(500, "corrupt_blob_exception", `[${repository}] blob [${blob}] ${problem}`);
}

/** Names are read from the repository too, which anyone may have written. */
export function checkBlobName(name: string): void {
  if (name.split("/").every((part) => /^[\w-][\w.-]*$/.test(part))) return;
  throw new TrawlError(500, "corrupt_blob_exception", `[${name}] is not the name of a blob`);
}
