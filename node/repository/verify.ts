import { crc32 } from "node:zlib";
import { TrawlError } from "../base/errors.js";
import { corruptBlob, repositoryError } from "./blob-store.js";
import { readCatalog } from "./catalog.js";
import { readRecord, type SnapshotContents, type StoredFile, type StoredIndex } from "./format.js";
import type { Repository } from "./repository.js";
import { downloadFile, type Transfer } from "./shard-files.js";

const MAX_ANOMALIES = 1000;

/** A blob for the other nodes to find. */
export async function withProbe<Result>(
  repository: Repository,
  use: (blob: string) => Promise<Result>,
): Promise<Result> {
  const { store } = repository;
  const blob = `probes/${repository.newId()}`;
  await store.create(blob, Buffer.from(blob));
  try {
    if (await store.create(blob, Buffer.from(blob))) {
      throw repositoryError(repository.name, "ignores conditional writes, so two writers could damage it");
    }
    return await use(blob);
  } finally {
    await store.delete([blob]);
  }
}

/** Throws unless this node sees the master's blob, and can write beside it. Without one it only reads. */
export async function checkAccess(repository: Repository, probe: string | undefined): Promise<void> {
  const { store } = repository;
  if (probe === undefined) return void (await readCatalog(repository));
  if ((await store.read(probe))?.toString() !== probe) {
    throw repositoryError(repository.name, "is not shared with the master: a file that it wrote is not here");
  }
  const own = `${probe}-${repository.newId()}`;
  await store.write(own, probe.length, [Buffer.from(probe)]);
  await store.delete([own]);
}

export async function checkLength({ name, store }: Repository, file: StoredFile, signal?: AbortSignal): Promise<void> {
  const end = await store.read(file.blob, { offset: file.sizeBytes - 1, length: 2 }, signal);
  if (end?.length !== 1) throw corruptBlob(name, file.blob, end ? "has the wrong length" : "is missing");
}

export interface Anomaly {
  readonly snapshot: string;
  readonly index?: string;
  readonly blob: string;
  readonly reason: string;
}

export interface Integrity {
  readonly snapshots: number;
  readonly blobs: number;
  readonly bytes: number;
  /** Only the first are listed. */
  readonly anomalyCount: number;
  readonly anomalies: readonly Anomaly[];
}

/** Reads every record, and of each file either its end or all of it. */
export async function verifyIntegrity(
  repository: Repository,
  transfer: Transfer,
  readsAll: boolean,
): Promise<Integrity> {
  const { snapshots } = await readCatalog(repository);
  const anomalies: Anomaly[] = [];
  const totals = { anomalyCount: 0, bytes: 0 };
  const verdicts = new Map<string, Promise<void>>();
  async function check<Result>(where: Omit<Anomaly, "reason">, work: Promise<Result>): Promise<Result | undefined> {
    try {
      return await work;
    } catch (error) {
      if (!(error instanceof TrawlError && error.type === "corrupt_blob_exception")) throw error;
      if (totals.anomalyCount++ < MAX_ANOMALIES) anomalies.push({ ...where, reason: error.message });
    }
  }
  async function checkFile(file: StoredFile): Promise<void> {
    await checkLength(repository, file, transfer.signal);
    if (!readsAll) return;
    for await (const { offset, bytes, checksum } of downloadFile(repository, file, transfer)) {
      if (crc32(bytes) !== checksum)
        throw corruptBlob(repository.name, file.blob, `does not match its checksum at byte ${offset}`);
      totals.bytes += bytes.length;
    }
  }
  const read = <Record>(where: Omit<Anomaly, "reason">): Promise<Record | undefined> =>
    check(where, readRecord<Record>(repository, where.blob));

  for (const { name: snapshot, contents: root } of snapshots) {
    const contents = await read<SnapshotContents>({ snapshot, blob: root });
    if (contents?.global) await read({ snapshot, blob: contents.global });
    for (const [index, blob] of contents?.indices ?? []) {
      transfer.signal.throwIfAborted();
      const stored = await read<StoredIndex>({ snapshot, index, blob });
      for (const file of stored?.shards.flatMap((shard) => shard?.files ?? []) ?? []) {
        if (!verdicts.has(file.blob)) verdicts.set(file.blob, checkFile(file));
        await check({ snapshot, index, blob: file.blob }, verdicts.get(file.blob)!);
      }
    }
  }
  return { snapshots: snapshots.length, blobs: verdicts.size, ...totals, anomalies };
}
