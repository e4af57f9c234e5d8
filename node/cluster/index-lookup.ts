import { indexNotFound } from "../base/errors.js";
import type { ClusterState, IndexMetadata } from "./cluster-state.js";

export function findIndexByUuid(state: ClusterState, uuid: string): IndexMetadata | undefined {
  for (const index of state.indices.values()) if (index.uuid === uuid) return index;
  return undefined;
}

/** Throws if one has been deleted since the request was made. */
export function indicesByUuid(state: ClusterState, uuids: readonly string[]): IndexMetadata[] {
  const missing = new Set(uuids);
  const indices = [...state.indices.values()].filter((index) => missing.delete(index.uuid));
  for (const uuid of missing) throw indexNotFound(uuid);
  return indices;
}

export function openUuids(indices: ClusterState["indices"]): Set<string> {
  return new Set([...indices.values()].filter(({ state }) => state === "open").map(({ uuid }) => uuid));
}
