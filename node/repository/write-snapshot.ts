/** A snapshot's way into the catalog: a claim, then its blobs, then one change that turns the claim into the snapshot. */
import { TrawlError } from "../base/errors.js";
import { repositoryError } from "./blob-store.js";
import { changeCatalog } from "./catalog.js";
import { readRecord, writeRecord } from "./format.js";
import type { Catalog, Claim, SnapshotContents, SnapshotInfo, StoredIndex } from "./format.js";
import type { Repository } from "./repository.js";

export interface NewSnapshot {
  readonly name: string;
  readonly uuid: string;
  readonly clusterUuid: string;
}

export interface Claimed {
  readonly claimId: string;
  /** For each index that an earlier snapshot has, the blob of its `StoredIndex` there. */
  readonly bases: readonly (readonly [index: string, blob: string])[];
}

export function invalidSnapshotName(repository: string, name: string, problem: string): TrawlError {
  const reason = `[${repository}:${name}] Invalid snapshot name [${name}], ${problem}`;
  return new TrawlError(400, "invalid_snapshot_name_exception", reason);
}

export function snapshotMissing(repository: string, name: string): TrawlError {
  return new TrawlError(404, "snapshot_missing_exception", `[${repository}:${name}] is missing`);
}

export function checkNameIsFree(repository: string, snapshots: readonly SnapshotInfo[], name: string): void {
  if (snapshots.every((snapshot) => snapshot.name !== name)) return;
  throw invalidSnapshotName(repository, name, "snapshot with the same name already exists");
}

/** Each attempt has a claim of its own, so one that has been withdrawn never comes back. */
async function claim(
  repository: Repository,
  { name, uuid, clusterUuid }: NewSnapshot,
  chooseLenders: (catalog: Catalog) => Iterable<SnapshotInfo>,
): Promise<Claim> {
  const id = repository.newId();
  const { claims } = await changeCatalog(repository, (catalog) => {
    if (catalog.claims.some((each) => each.id === id)) return catalog;
    checkNameIsFree(repository.name, catalog.snapshots, name);
    const borrows = [...new Set(chooseLenders(catalog))].map(({ contents }) => contents);
    const added = { id, snapshotUuid: uuid, clusterUuid, madeAt: repository.clock.now(), borrows };
    return { ...catalog, claims: [...catalog.claims, added] };
  });
  return claims.find((each) => each.id === id)!;
}

/** An index of an earlier snapshot. */
export interface Origin {
  readonly snapshotUuid: string;
  readonly index: string;
}

/** Each index builds on the latest snapshot that has all of its shards, or else on the one that it was restored from. */
export async function beginSnapshot(
  repository: Repository,
  snapshot: NewSnapshot,
  indices: ReadonlyMap<string, Origin | undefined>,
): Promise<Claimed> {
  const lenders = new Map<string, { readonly snapshot: SnapshotInfo; readonly index: string }>();
  const { id, borrows } = await claim(repository, snapshot, ({ snapshots }) => {
    lenders.clear();
    for (const [name, origin] of indices) {
      const found = snapshots.find(({ uuid }) => uuid === origin?.snapshotUuid);
      if (found) lenders.set(name, { snapshot: found, index: origin!.index });
    }
    for (const each of snapshots) {
      const failed = new Set(each.failures.map(({ index }) => index));
      for (const index of each.indices) {
        if (indices.has(index) && !failed.has(index)) lenders.set(index, { snapshot: each, index });
      }
    }
    return Array.from(lenders.values(), (lender) => lender.snapshot);
  });
  const bases: [string, string][] = [];
  for (const root of borrows) {
    const blobs = new Map((await readRecord<SnapshotContents>(repository, root).catch(ignoreDamage))?.indices);
    for (const [name, lender] of lenders) {
      if (lender.snapshot.contents === root && blobs.has(lender.index)) bases.push([name, blobs.get(lender.index)!]);
    }
  }
  return { claimId: id, bases };
}

/** For reading a base: an old snapshot that is damaged must not stand in the way of a new one. */
export function ignoreDamage(error: unknown): undefined {
  if (!(error instanceof TrawlError && error.type === "corrupt_blob_exception")) throw error;
}

export function blobsOfIndex({ shards }: StoredIndex): string[] {
  return shards.flatMap((shard) => shard?.files.map(({ blob }) => blob) ?? []);
}

/** It fails if the claim has been withdrawn, as its blobs may then be gone. */
export async function finishSnapshot(
  repository: Repository,
  claimId: string,
  info: Omit<SnapshotInfo, "contents" | "endedAt">,
  contents: SnapshotContents,
): Promise<void> {
  const blob = await writeRecord(repository, claimId, "snapshot", contents);
  await changeCatalog(repository, (catalog) => {
    const { snapshots, claims } = catalog;
    if (snapshots.some(({ uuid }) => uuid === info.uuid)) return catalog;
    if (claims.every(({ id }) => id !== claimId)) {
      throw repositoryError(repository.name, `snapshot [${info.name}] was withdrawn by another writer`, 409);
    }
    checkNameIsFree(repository.name, snapshots, info.name);
    return {
      snapshots: [...snapshots, { ...info, endedAt: Math.max(info.startedAt, repository.clock.now()), contents: blob }],
      claims: claims.filter(({ snapshotUuid }) => snapshotUuid !== info.uuid),
    };
  });
}

/** Copies no data: the new snapshot refers to the same blobs. */
export async function cloneSnapshot(
  repository: Repository,
  target: NewSnapshot & { readonly startedAt: number },
  source: Pick<SnapshotInfo, "name" | "uuid">,
  indices: readonly string[],
): Promise<void> {
  let original!: SnapshotInfo;
  const { id } = await claim(repository, target, ({ snapshots }) => {
    const found = snapshots.find(({ uuid }) => uuid === source.uuid);
    if (!found) throw snapshotMissing(repository.name, source.name);
    return [(original = found)];
  });
  const contents = await readRecord<SnapshotContents>(repository, original.contents);
  const wanted = new Set(indices);
  const kept = contents.indices.filter(([name]) => wanted.has(name));
  const dataStreams = contents.dataStreams.filter(([, stream]) => stream.indices.every((index) => wanted.has(index)));
  const blobs = [contents.global ? [contents.global] : []];
  let shardCount = 0;
  for (const [, blob] of kept) {
    const index = await readRecord<StoredIndex>(repository, blob);
    blobs.push([blob], blobsOfIndex(index));
    shardCount += index.shards.length;
  }
  const { name, uuid, startedAt } = target;
  const failures = original.failures.filter(({ index }) => wanted.has(index));
  // Its metadata would make it a snapshot of the source's policy, and subject to that policy's retention.
  const info = {
    ...original,
    name,
    uuid,
    startedAt,
    indices,
    dataStreams: dataStreams.map(([each]) => each),
    shardCount,
    failures,
    metadata: undefined,
    mountedBy: undefined,
  };
  await finishSnapshot(repository, id, info, { ...contents, indices: kept, dataStreams, blobs: blobs.flat() });
}
