/** What one node says about itself. */
import { defineAction } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import type { AdmissionStats } from "../admission/admission-stats.js";
import type { CopyFigures, StatsSums } from "./index-stats.js";
import type { FsStats, HttpStats, OsInfo, OsStats, ProcessStats, RuntimeInfo, RuntimeStats } from "./process-probe.js";

export interface NodeDetails {
  readonly trawlVersion: string;
  /** Without secrets. */
  readonly settings: Settings;
  readonly os: OsInfo | undefined;
  readonly runtime: RuntimeInfo | undefined;
  readonly threadCounts: Readonly<Record<string, number>>;
  readonly indexingBufferBytes: number;
}

export type PoolStats = {
  readonly threads: number;
  readonly active: number;
  readonly queue: number;
  readonly rejected?: number;
  readonly completed: number;
};

export interface MeasuredCopy {
  readonly index: string;
  readonly shard: number;
  readonly primary: boolean;
  readonly allocationId: string;
  readonly figures: CopyFigures;
}

/** By metric, under the names of `_nodes/stats`. */
export interface NodeStats {
  readonly indices?: StatsSums;
  readonly os?: OsStats;
  readonly process?: ProcessStats;
  readonly jvm?: RuntimeStats;
  readonly thread_pool?: Readonly<Record<string, PoolStats>>;
  readonly fs?: FsStats;
  readonly transport?: JsonObject;
  readonly http?: HttpStats;
  readonly breaker?: JsonObject;
  readonly ingest?: JsonObject;
  readonly discovery?: JsonObject;
  readonly indexing_pressure?: JsonObject;
  readonly admission?: AdmissionStats;
  readonly adaptive_selection?: JsonObject;
  /** Not metrics of the API: the sums of the primaries alone, and each copy's own figures. */
  readonly primaries?: StatsSums;
  readonly copies?: readonly MeasuredCopy[];
}

export type NodeMetric = keyof NodeStats;

export const nodeDetails = defineAction<undefined, NodeDetails>("monitor/details");
export const nodeStats = defineAction<readonly NodeMetric[], NodeStats & { readonly timestamp: number }>(
  "monitor/stats",
);
