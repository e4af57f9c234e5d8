import { sum } from "../base/sum.js";
import { changeCatalog, readGeneration } from "./catalog.js";
import { BLOBS, readRecord, type Catalog, type Claim, type SnapshotContents, type SnapshotInfo } from "./format.js";
import type { Repository } from "./repository.js";

const MAX_ATTEMPTS = 5;
/** Only what has this form is ever deleted, in case the location holds someone else's files too. */
const OWN_BLOB = /^blobs\/([\w-]{16,})\/[\w-][\w.-]*$/;

export interface Swept {
  readonly blobs: number;
  readonly bytes: number;
}

/**
 * Takes snapshots out of the catalog, finished or not. Withdrawing a claim fails its snapshot and harms no other.
 * Returns those that `isSpared` has kept there.
 */
export async function removeSnapshots(
  repository: Repository,
  uuids: readonly string[],
  isAbandoned: (claim: Claim) => boolean,
  isSpared: (snapshot: SnapshotInfo) => boolean = () => false,
): Promise<SnapshotInfo[]> {
  const doomed = new Set(uuids);
  const left = await changeCatalog(repository, (catalog) => {
    const snapshots = catalog.snapshots.filter((snapshot) => !doomed.has(snapshot.uuid) || isSpared(snapshot));
    const claims = catalog.claims.filter((claim) => !doomed.has(claim.snapshotUuid) && !isAbandoned(claim));
    const isSame = snapshots.length === catalog.snapshots.length && claims.length === catalog.claims.length;
    return isSame ? catalog : { snapshots, claims };
  });
  return left.snapshots.filter(({ uuid }) => doomed.has(uuid));
}

/**
 * Deletes the blobs that nothing needs. They are listed before the catalog is read, so each was written under a claim
 * that this catalog still has or that is over. A later claim can borrow only what is needed already. What is garbage
 * here is therefore garbage for ever, however long the deleting takes and whoever else writes.
 */
export async function sweep(repository: Repository): Promise<Swept> {
  const garbage = new Map<string, number>();
  for await (const { name, sizeBytes } of repository.store.list(BLOBS)) {
    if (OWN_BLOB.test(name)) garbage.set(name, sizeBytes);
  }
  let generation = await readGeneration(repository);
  // Blobs without a catalog mean that it has been lost, not that nothing needs them.
  if (generation.number === 0) return { blobs: 0, bytes: 0 };
  for (let attempt = 1; ; attempt++) {
    try {
      await spareNeeded(repository, generation.catalog, garbage);
      break;
    } catch (error) {
      // Another writer may have deleted the snapshot that could not be read.
      const latest = await readGeneration(repository);
      if (latest.number <= generation.number || attempt === MAX_ATTEMPTS) throw error;
      generation = latest;
    }
  }
  await repository.store.delete([...garbage.keys()]);
  return { blobs: garbage.size, bytes: sum([...garbage.values()]) };
}

async function spareNeeded(
  repository: Repository,
  { snapshots, claims }: Catalog,
  garbage: Map<string, number>,
): Promise<void> {
  const claimed = new Set(claims.map(({ id }) => id));
  for (const name of garbage.keys()) if (claimed.has(name.split("/")[1])) garbage.delete(name);
  const roots = new Set([...snapshots.map(({ contents }) => contents), ...claims.flatMap(({ borrows }) => borrows)]);
  for (const root of roots) {
    garbage.delete(root);
    for (const blob of (await readRecord<SnapshotContents>(repository, root)).blobs) garbage.delete(blob);
  }
}
