import type { Settings } from "../base/settings.js";
import type { ClusterState } from "./cluster-state.js";

/** All that a change may take from outside the state. */
export interface ChangeContext {
  readonly now: number;
  readonly newId: () => string;
  /** The master's own settings, which stand behind the cluster's. */
  readonly nodeSettings: Settings;
  /** By node id, as each last reported it. */
  readonly diskUsage: ReadonlyMap<string, DiskUsage>;
}

export interface DiskUsage {
  readonly totalBytes: number;
  readonly availableBytes: number;
}

/** A pure function. It throws to refuse, and returns the same state if there is nothing to do. */
export type Change = (state: ClusterState, context: ChangeContext) => ClusterState;
