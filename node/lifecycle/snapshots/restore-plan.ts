/** Reads all that a restore needs from the repository, so that the change itself is pure. */
import { JavaPattern } from "../../analysis/java-pattern.js";
import { illegalArgument, indexNotFound, TrawlError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { forEachLimited } from "../../coordinator/search/for-each-limited.js";
import { readCatalog } from "../../repository/catalog.js";
import { readRecord, type SnapshotContents, type SnapshotInfo, type StoredIndex } from "../../repository/format.js";
import type { Repository } from "../../repository/repository.js";
import type { RestoreRequest } from "./actions.js";
import type { GlobalState } from "./global-state.js";
import { selectNames } from "./repository-changes.js";

const INDICES_AT_ONCE = 8;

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
  readonly global: GlobalState | undefined;
}

export function cannotRestore({ repository, snapshot }: RestoreRequest, problem: string): TrawlError {
  return new TrawlError(400, "snapshot_restore_exception", `[${repository}:${snapshot}] ${problem}`);
}

function renamer({ rename }: RestoreRequest): (name: string) => string {
  if (!rename) return (name) => name;
  const pattern = new JavaPattern(rename.pattern, new JsonFields({}, "rename_pattern", illegalArgument));
  const replace = pattern.replacer(rename.replacement);
  return (name) => {
    let renamed = "";
    let end = 0;
    for (const match of pattern.matches(name)) {
      renamed += name.slice(end, match.start()) + replace(match);
      end = match.end();
    }
    return renamed + name.slice(end);
  };
}

export async function planRestore(repository: Repository, request: RestoreRequest): Promise<RestorePlan> {
  const { snapshots } = await readCatalog(repository);
  const snapshot = snapshots.find(({ name }) => name === request.snapshot);
  if (!snapshot) throw cannotRestore(request, "snapshot does not exist");
  if (request.includeGlobalState && !snapshot.includeGlobalState) {
    throw cannotRestore(request, "cannot restore global state since the snapshot was created without global state");
  }
  const contents = await readRecord<SnapshotContents>(repository, snapshot.contents);
  const names = selectNames(snapshot.indices, request.indices, (name) => {
    if (!request.ignoreUnavailable) throw indexNotFound(name);
  });
  const rename = renamer(request);
  const sources = new Map<string, string>();
  for (const name of names) {
    const target = rename(name);
    const other = sources.get(target);
    if (other)
      throw cannotRestore(request, `indices [${name}] and [${other}] are renamed into the same index [${target}]`);
    if (!request.partial && snapshot.failures.some(({ index }) => index === name)) {
      throw cannotRestore(request, `index [${name}] wasn't fully snapshotted - cannot restore`);
    }
    sources.set(target, name);
  }
  const blobs = new Map(contents.indices);
  const indices: PlannedIndex[] = [];
  await forEachLimited([...sources], INDICES_AT_ONCE, async ([target, name], position) => {
    const blob = blobs.get(name)!;
    const { shards, ...stored } = await readRecord<StoredIndex>(repository, blob);
    indices[position] = { target, blob, stored, terms: shards.map((shard) => shard?.commit.terms.at(-1)?.[0] ?? 0) };
  });
  const global = request.includeGlobalState ? await readRecord<GlobalState>(repository, contents.global!) : undefined;
  return { snapshot, indices, global };
}
