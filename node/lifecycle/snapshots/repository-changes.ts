import { TrawlError } from "../../base/errors.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import { isMounted, type ClusterState } from "../../cluster/cluster-state.js";
import { changedNames } from "../../cluster/settings/flat-settings.js";
import { SNAPSHOT_JOBS } from "../../cluster/snapshot-jobs.js";
import { rowsOf, withoutRows, withRow } from "../../cluster/tables.js";
import type { NamedRepository } from "./actions.js";
import { REPOSITORIES, repositoryMissing } from "./records.js";
import { dependentIndices, snapshotSourceOf } from "./restore-progress.js";

/** They do not change where the data is, so they may be put right while a job runs. */
const TUNING = /^(max_(snapshot|restore)_bytes_per_sec|max_retries|read_timeout|buffer_size)$/;

/** A mounted index checks each block that it reads, so its repository may be moved but not taken away. */
function checkUnused(state: ClusterState, name: string, change: "modify" | "unregister"): void {
  const job = [...rowsOf(state, SNAPSHOT_JOBS).values()].find(({ repository }) => repository === name);
  const index = dependentIndices(state).find(
    (each) => snapshotSourceOf(each)?.repository === name && (change === "unregister" || !isMounted(each)),
  );
  if (!job && !index) return;
  const use = job ? `a snapshot ${job.kind} is in progress` : `index [${index!.name}] reads from it`;
  const reason = `[${name}] trying to modify or unregister repository that is currently used: ${use}`;
  throw new TrawlError(409, "repository_conflict_exception", reason);
}

export function registerRepository(state: ClusterState, { name, type, settings }: NamedRepository): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  const before = rowsOf(state, REPOSITORIES).get(name);
  const changed = before && [...changedNames(before.settings, settings), ...(before.type === type ? [] : ["type"])];
  if (changed?.length === 0) return state;
  if (changed?.some((key) => !TUNING.test(key))) checkUnused(state, name, "modify");
  return withRow(state, REPOSITORIES, name, { type, settings, deletions: before?.deletions ?? 0 });
}

/** Their contents stay. */
export function unregisterRepositories(state: ClusterState, patterns: readonly string[]): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  const names = matchRepositories(state, patterns);
  for (const name of names) checkUnused(state, name, "unregister");
  return withoutRows(state, REPOSITORIES, names);
}

/** Sorted. No pattern means all. */
export function matchRepositories(state: ClusterState, patterns: readonly string[] | undefined): string[] {
  const names = [...rowsOf(state, REPOSITORIES).keys()];
  return selectNames(names, patterns ?? [], (name) => {
    throw repositoryMissing(name);
  }).sort();
}

/** Names, wildcards and `-exclusions` over a list. `missing` hears of each name that is spelt out and not there. */
export function selectNames(
  names: readonly string[],
  patterns: readonly string[],
  missing: (name: string) => void,
): string[] {
  const selected = new Set<string>();
  let wildcardSeen = false;
  for (const [position, written] of (patterns.length > 0 ? patterns : ["*"]).entries()) {
    const excludes: boolean = written.startsWith("-") && (wildcardSeen || (position === 0 && !names.includes(written)));
    const pattern: string = written === "_all" ? "*" : written.slice(Number(excludes));
    if (excludes && position === 0) for (const name of names) selected.add(name);
    const matches = names.filter((name) => matchesWildcard(pattern, name));
    wildcardSeen ||= excludes || pattern.includes("*");
    if (matches.length === 0 && !excludes && !pattern.includes("*")) missing(pattern);
    for (const name of matches) selected[excludes ? "delete" : "add"](name);
  }
  return [...selected];
}
