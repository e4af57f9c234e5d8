/** What the master sends of a state. Many nodes get the same, so its contents are encoded and compressed only once. */
import { constants, deflateRawSync, inflateRawSync } from "node:zlib";
import { decodeMessage, encodeMessage } from "../../transport/codec.js";
import type { ClusterState } from "../cluster-state.js";
import { applyDiff, diffStates, keepIdentity, type Diff } from "./state-diff.js";

export interface Publication extends Pick<ClusterState, "clusterUuid" | "epoch" | "version"> {
  /** The contents are a diff from this version, or without one the whole state. */
  readonly baseVersion: number | undefined;
  readonly contents: Uint8Array;
}

export function publicationOf(state: ClusterState, base: ClusterState | undefined): Publication {
  const { clusterUuid, epoch, version, indices, routing } = state;
  const value = base ? diffStates(base, state) : { ...state, indices: new Map(indices), routing: new Map(routing) };
  const contents = deflateRawSync(encodeMessage(value), { level: constants.Z_BEST_SPEED });
  return { clusterUuid, epoch, version, baseVersion: base?.version, contents };
}

/** `current` must be the base, if there is one. Whatever has not changed keeps its identity. */
export function readPublication({ baseVersion, contents }: Publication, current: ClusterState): ClusterState {
  const value = decodeMessage(inflateRawSync(contents));
  return baseVersion === undefined
    ? keepIdentity(current, value as ClusterState)
    : applyDiff(current, value as Diff | undefined);
}
