/** What a node can learn of its process and machine. Names are those of `_nodes`; what cannot be read is left out. */
import type { ThreadSamples } from "./thread-samples.js";

export type OsInfo = {
  readonly name: string;
  readonly arch: string;
  readonly version: string;
  readonly available_processors: number;
};

export type OsStats = {
  readonly cpu: { readonly percent?: number; readonly load_average?: Readonly<Record<"1m" | "5m" | "15m", number>> };
  readonly mem: {
    readonly total_in_bytes: number;
    /** The container's limit, if that is lower. */
    readonly adjusted_total_in_bytes: number;
    readonly free_in_bytes: number;
    readonly used_in_bytes: number;
    readonly free_percent: number;
    readonly used_percent: number;
  };
};

export type ProcessStats = {
  readonly open_file_descriptors?: number;
  readonly max_file_descriptors?: number;
  /** The percentage is of all processors, since the previous reading. */
  readonly cpu: { readonly percent?: number; readonly total_in_millis: number };
  readonly mem: { readonly resident_in_bytes: number; readonly peak_resident_in_bytes: number };
};

/** Clients look for these under `jvm`. */
export type RuntimeInfo = {
  readonly pid: number;
  readonly version: string;
  readonly vm_name: string;
  readonly vm_version: string;
  readonly start_time_in_millis: number;
};

/** Summed over the JavaScript threads, each of which has a heap of its own. */
export type RuntimeStats = {
  readonly uptime_in_millis: number;
  readonly mem: {
    readonly heap_used_in_bytes: number;
    readonly heap_used_percent: number;
    readonly heap_committed_in_bytes: number;
    readonly heap_max_in_bytes: number;
  };
  readonly threads: { readonly count: number };
};

export type Space = {
  readonly total_in_bytes: number;
  readonly free_in_bytes: number;
  /** What a process without privileges can still use. */
  readonly available_in_bytes: number;
};

export type FsStats = {
  readonly total: Space;
  readonly data: readonly (Space & { readonly path: string })[];
  /** The data paths that are out of use. */
  readonly failed?: readonly { readonly path: string; readonly reason: string }[];
};

export type HttpStats = { readonly current_open: number; readonly total_opened: number };

export interface ProcessProbe {
  readonly osInfo: OsInfo;
  readonly runtimeInfo: RuntimeInfo;
  os(): OsStats;
  process(): Promise<ProcessStats>;
  runtime(): Promise<RuntimeStats>;
  fs(): Promise<FsStats | undefined>;
  http(): HttpStats | undefined;
  sampleThreads(millis: number, signal: AbortSignal | undefined): Promise<ThreadSamples[]>;
}
