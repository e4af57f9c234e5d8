import { defineAction } from "../../base/action.js";
import type { JsonObject } from "../../base/json.js";
import type { ClusterState } from "../cluster-state.js";
import { onceOnlyAction, type Committed } from "../master-actions.js";
import type { NamedVerdict } from "./verdict.js";

/** As the request gives it, with defaults filled in. Nodes go by id or by name. */
export type Command = { readonly index: string; readonly shard: number } & (
  | { readonly kind: "move"; readonly from_node: string; readonly to_node: string }
  | { readonly kind: "cancel"; readonly node: string; readonly allow_primary: boolean }
  | { readonly kind: "allocate_replica"; readonly node: string }
  | {
      readonly kind: "allocate_stale_primary" | "allocate_empty_primary";
      readonly node: string;
      readonly accept_data_loss: boolean;
    }
);

export interface RerouteRequest {
  readonly commands: readonly Command[];
  readonly retryFailed: boolean;
  readonly dryRun: boolean;
  /** A command that is refused is then passed over, instead of failing the request. */
  readonly explain: boolean;
}

export interface RerouteResult extends Committed {
  /** For each command. */
  readonly decisions: readonly (readonly NamedVerdict[])[];
  /** What a dry run would have changed. */
  readonly changes: Pick<ClusterState, "indices" | "routing"> | undefined;
}

export interface ExplainRequest {
  /** Without it, the first copy that is unassigned. */
  readonly copy?: { readonly index: string; readonly shard: number; readonly primary: boolean; readonly node?: string };
  readonly includeYes: boolean;
  readonly includeDisks: boolean;
}

export interface MayStopRequest {
  readonly node: string;
  /** Accepts an outage of what has no second copy by design: shards without replicas, and a lone master. */
  readonly allowUnreplicated: boolean;
  /** How many of etcd's members vote, and the names of those that do not. */
  readonly voters: number;
  readonly learners: readonly string[];
  /** The voters that do not answer. A master's node can be up while its member is not. */
  readonly silent: readonly string[];
}

export type StopReport = {
  readonly node_id: string;
  readonly node_name: string;
  readonly may_stop: boolean;
  readonly deciders: readonly NamedVerdict[];
};

export type Obstacle = {
  readonly explanation: string;
  readonly deciders?: readonly NamedVerdict[];
};

export type DrainReport = {
  readonly node_id: string;
  readonly node_name: string;
  readonly status: "not_started" | "in_progress" | "stalled" | "complete";
  readonly shards_remaining: number;
  readonly shards_moving: number;
  readonly shards_blocked: number;
  readonly blocked: readonly (Obstacle & { readonly index: string; readonly shard: number })[];
};

export const reroute = defineAction<RerouteRequest, RerouteResult>("master/reroute", "control");
export const explainAllocation = defineAction<ExplainRequest, JsonObject>("master/explain-allocation");
export const mayStop = defineAction<MayStopRequest, StopReport>("master/may-stop", "control");
export const setDraining = onceOnlyAction<{ readonly node: string; readonly draining: boolean }>("set-draining");
export const drainProgress = defineAction<{ readonly node: string }, DrainReport>("master/drain-progress");
