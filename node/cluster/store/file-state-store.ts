/**
 * The cluster state of a single node, in the file `cluster-state`. Version 1; integers are little-endian.
 *
 *   file   = "TRCS" version:u32 syncedLength:u32 crc32(syncedLength):u32 record+
 *   record = crc32:u32 length:u32 json:bytes[length]
 *   json   = [stateVersion, [[key, text or null]...]]
 *
 * A record's checksum covers its length and JSON. The first record holds every key, each later one a commit. A file is
 * born whole, by rename, and replaced in the same way once it is mostly history. `syncedLength` is raised after each
 * sync: damage before it has lost a commit and is refused, while damage after it is a torn write and is dropped.
 *
 * `cluster-state.reserve` holds room for the next file, so that the node can start and delete an index on a full disk.
 */
import { join } from "node:path";
import { crc32 } from "node:zlib";
import type { Disk, WritableFile } from "../../base/disk.js";
import { corruption, isDiskFull, TrawlError } from "../../base/errors.js";
import { MIB } from "../../base/units.js";
import { readFile } from "./read-file.js";
import { Reserve } from "./reserve.js";
import type { StateChanges, StateStore, StoredState } from "./state-store.js";

const FILE_NAME = "cluster-state";
const MAGIC = "TRCS";
const FORMAT_VERSION = 1;
const SYNCED_LENGTH_OFFSET = 8;
const HEADER_BYTES = 16;
const RECORD_HEADER_BYTES = 8;

type Commit = readonly [version: number, changes: readonly (readonly [string, string | null])[]];

export class FileStateStore implements StateStore {
  readonly #disk: Disk;
  readonly #directory: string;
  readonly #path: string;
  readonly #historyBytes: number;
  readonly #reserve: Reserve;
  #entries = new Map<string, string>();
  #version = 0;
  /** Absent at first and after a failure, so that nothing is ever appended to a file whose end is in doubt. */
  #file: WritableFile | undefined;
  #length = 0;
  #rewriteAtLength = 0;
  #loaded = false;

  /** The file is rewritten once it has doubled and grown by a further `historyBytes`. */
  constructor(disk: Disk, directory: string, historyBytes = MIB) {
    this.#disk = disk;
    this.#directory = directory;
    this.#path = join(directory, FILE_NAME);
    this.#historyBytes = historyBytes;
    this.#reserve = new Reserve(disk, `${this.#path}.reserve`);
  }

  // A commit that failed may have reached the file, but the next one replaces that file. So once read, memory decides.
  async load(): Promise<StoredState> {
    if (!this.#loaded) {
      this.#disk.makeDirectory(this.#directory);
      const bytes = readFile(this.#disk, this.#directory, FILE_NAME);
      for (const [version, changes] of bytes ? decodeFile(bytes, this.#path) : []) {
        applyChanges(this.#entries, changes);
        this.#version = version;
      }
      this.#loaded = true;
    }
    return Promise.resolve({ version: this.#version, entries: new Map(this.#entries) });
  }

  async commit(previousVersion: number, changes: StateChanges): Promise<void> {
    if (!this.#loaded || previousVersion !== this.#version) {
      const reason = `the stored cluster state is not at version [${previousVersion}]`;
      throw new TrawlError(503, "failed_to_commit_cluster_state_exception", reason);
    }
    try {
      await this.#write(changes);
      this.#reserve.hold(this.#rewriteAtLength);
    } catch (error) {
      this.close();
      throw error;
    }
    applyChanges(this.#entries, changes);
    this.#version++;
  }

  /** Takes another store's state for its own. It reaches the file with the next commit. */
  adopt({ version, entries }: StoredState): void {
    this.close();
    this.#entries = new Map(entries);
    this.#version = version;
    this.#loaded = true;
  }

  close(): void {
    const file = this.#file;
    this.#file = undefined;
    file?.close();
  }

  async #write(changes: StateChanges): Promise<void> {
    try {
      if (this.#file && this.#length < this.#rewriteAtLength) await this.#append(this.#file, changes);
      else await this.#rewrite(changes);
    } catch (error) {
      if (!isDiskFull(error)) throw error;
      this.#reserve.release();
      await this.#rewrite(changes);
    }
  }

  async #append(file: WritableFile, changes: StateChanges): Promise<void> {
    const record = encodeRecord([this.#version + 1, [...changes]]);
    file.writeAt(this.#length, record);
    await file.syncInBackground();
    this.#length += record.length;
    file.writeAt(SYNCED_LENGTH_OFFSET, encodeSyncedLength(this.#length));
  }

  async #rewrite(changes: StateChanges): Promise<void> {
    this.close();
    const entries = new Map(this.#entries);
    applyChanges(entries, changes);
    const record = encodeRecord([this.#version + 1, [...entries]]);
    this.#length = HEADER_BYTES + record.length;
    this.#rewriteAtLength = 2 * this.#length + this.#historyBytes;
    const start = Buffer.alloc(SYNCED_LENGTH_OFFSET);
    start.write(MAGIC);
    start.writeUInt32LE(FORMAT_VERSION, MAGIC.length);
    const temporary = `${this.#path}.new`;
    this.#file = this.#disk.create(temporary);
    this.#file.writeAt(0, Buffer.concat([start, encodeSyncedLength(this.#length), record]));
    // What was released and is not needed must not go to others during the sync.
    this.#reserve.hold(this.#rewriteAtLength);
    await this.#file.syncInBackground();
    this.#disk.rename(temporary, this.#path);
    this.#disk.syncDirectory(this.#directory);
  }
}

export function applyChanges(entries: Map<string, string>, changes: Iterable<readonly [string, string | null]>): void {
  for (const [key, text] of changes) {
    if (text === null) entries.delete(key);
    else entries.set(key, text);
  }
}

function encodeSyncedLength(length: number): Buffer {
  const bytes = Buffer.alloc(8);
  bytes.writeUInt32LE(length);
  bytes.writeUInt32LE(crc32(bytes.subarray(0, 4)), 4);
  return bytes;
}

function encodeRecord(commit: Commit): Buffer {
  const record = Buffer.concat([Buffer.alloc(RECORD_HEADER_BYTES), Buffer.from(JSON.stringify(commit))]);
  record.writeUInt32LE(record.length - RECORD_HEADER_BYTES, 4);
  record.writeUInt32LE(crc32(record.subarray(4)));
  return record;
}

function decodeFile(bytes: Buffer, path: string): Commit[] {
  if (bytes.length < HEADER_BYTES || bytes.toString("latin1", 0, MAGIC.length) !== MAGIC) {
    throw corruption(path, "no cluster state");
  }
  const format = bytes.readUInt32LE(MAGIC.length);
  if (format !== FORMAT_VERSION) throw corruption(path, `unknown format version [${format}]`);
  const commits: Commit[] = [];
  let offset = HEADER_BYTES;
  while (offset + RECORD_HEADER_BYTES <= bytes.length) {
    const end = offset + RECORD_HEADER_BYTES + bytes.readUInt32LE(offset + 4);
    if (end > bytes.length || crc32(bytes.subarray(offset + 4, end)) !== bytes.readUInt32LE(offset)) break;
    commits.push(JSON.parse(bytes.toString("utf8", offset + RECORD_HEADER_BYTES, end)) as Commit);
    offset = end;
  }
  // The synced length is written in place, so it can be torn itself, and then says nothing.
  const syncedLength = bytes.readUInt32LE(SYNCED_LENGTH_OFFSET);
  const trusted = encodeSyncedLength(syncedLength).equals(bytes.subarray(SYNCED_LENGTH_OFFSET, HEADER_BYTES));
  if (commits.length === 0 || (trusted && offset < syncedLength)) throw corruption(path, `damage at byte ${offset}`);
  return commits;
}
