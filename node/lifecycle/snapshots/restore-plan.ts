/** Reads all that a restore needs from the repository, so that the change itself is pure. */
import type { DataStream } from "../../cluster/data-streams.js";
import { forEachLimited } from "../../coordinator/search/for-each-limited.js";
import { readCatalog } from "../../repository/catalog.js";
import { readRecord, type SnapshotContents, type SnapshotInfo, type StoredIndex } from "../../repository/format.js";
import type { Repository } from "../../repository/repository.js";
import { checkLength } from "../../repository/verify.js";
import type { RestoreRequest } from "./actions.js";
import type { GlobalState } from "./global-state.js";
import { cannotRestore, chooseNames, type RestoredStream } from "./restore-names.js";

const INDICES_AT_ONCE = 8;
const FILES_AT_ONCE = 32;

export interface PlannedIndex {
  readonly target: string;
  readonly blob: string;
  readonly stored: Omit<StoredIndex, "shards">;
  /** By shard, the last in its commit. */
  readonly terms: readonly number[];
}

export interface RestorePlan {
  readonly snapshot: SnapshotInfo;
  readonly indices: readonly PlannedIndex[];
  readonly streams: readonly RestoredStream[];
  readonly global: GlobalState | undefined;
}

export async function planRestore(repository: Repository, request: RestoreRequest): Promise<RestorePlan> {
  const { snapshots } = await readCatalog(repository);
  const snapshot = snapshots.find(({ name }) => name === request.snapshot);
  if (!snapshot) throw cannotRestore(request, "snapshot does not exist");
  if (request.includeGlobalState && !snapshot.includeGlobalState) {
    throw cannotRestore(request, "cannot restore global state since the snapshot was created without global state");
  }
  const contents = await readRecord<SnapshotContents>(repository, snapshot.contents);
  const { sources, streams } = chooseNames(
    request,
    snapshot.indices,
    new Map(contents.dataStreams) as Map<string, DataStream>,
  );
  const names = new Set(sources.values());
  const failure = request.partial ? undefined : snapshot.failures.find(({ index }) => names.has(index));
  if (failure) throw cannotRestore(request, `index [${failure.index}] wasn't fully snapshotted - cannot restore`);
  const blobs = new Map(contents.indices);
  const indices: PlannedIndex[] = [];
  await forEachLimited([...sources], INDICES_AT_ONCE, async ([target, name], position) => {
    const blob = blobs.get(name)!;
    const { shards, ...stored } = await readRecord<StoredIndex>(repository, blob);
    indices[position] = { target, blob, stored, terms: shards.map((shard) => shard?.commit.terms.at(-1)?.[0] ?? 0) };
  });
  const global = request.includeGlobalState ? await readRecord<GlobalState>(repository, contents.global!) : undefined;
  return { snapshot, indices, streams, global };
}

/** For an index that is to replace a closed one, so that it keeps its name if the restore is bound to fail. */
export async function checkWhole(
  repository: Repository,
  request: RestoreRequest,
  { target, blob }: PlannedIndex,
): Promise<void> {
  const { shards } = await readRecord<StoredIndex>(repository, blob);
  if (shards.includes(null)) {
    throw cannotRestore(request, `cannot restore partial index [${target}] because such index already exists`);
  }
  await forEachLimited(
    shards.flatMap((shard) => shard!.files),
    FILES_AT_ONCE,
    (file) => checkLength(repository, file),
  );
}
