import { indexNotFound } from "../base/errors.js";
import type { ClusterState, IndexMetadata } from "./cluster-state.js";
import { changesBetween, edited, summarize } from "./layered-map.js";

const namesByUuid = summarize<IndexMetadata, ReadonlyMap<string, string>>(new Map(), (names, changes) => {
  const edits = new Map<string, string | undefined>();
  const replaced = changes.filter(({ before, after }) => before?.uuid !== after?.uuid);
  for (const { before } of replaced) if (before) edits.set(before.uuid, undefined);
  for (const { key, after } of replaced) if (after) edits.set(after.uuid, key);
  return edited(names, edits);
});

export function findIndexByUuid({ indices }: ClusterState, uuid: string): IndexMetadata | undefined {
  const name = namesByUuid(indices).get(uuid);
  return name === undefined ? undefined : indices.get(name);
}

/** Throws if one has been deleted since the request was made. */
export function indicesByUuid(state: ClusterState, uuids: readonly string[]): IndexMetadata[] {
  return [...new Set(uuids)].map((uuid) => {
    const index = findIndexByUuid(state, uuid);
    if (!index) throw indexNotFound(uuid);
    return index;
  });
}

/** The indices of `next` that are new, or whose metadata or routing has changed. */
export function changedIndices(previous: ClusterState, next: ClusterState): Set<IndexMetadata> {
  const changed = new Set([
    ...changesBetween(previous.indices, next.indices).map(({ after }) => after),
    ...changesBetween(previous.routing, next.routing).map(({ key }) => findIndexByUuid(next, key)),
  ]);
  changed.delete(undefined);
  return changed as Set<IndexMetadata>;
}
