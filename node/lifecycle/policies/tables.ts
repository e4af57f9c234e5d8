/** What lifecycle policies keep in the cluster state. */
import type { JsonObject } from "../../base/json.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { defineTable, rowsOf } from "../../cluster/tables.js";
import type { NameScope } from "../../security/permission.js";

export const PHASES = ["hot", "warm", "cold", "frozen", "delete"] as const;

export type PhaseName = (typeof PHASES)[number];

/** As `GET _ilm/policy` shows it. */
export type PhaseDefinition = { readonly min_age: string; readonly actions: Readonly<Record<string, JsonObject>> };

export interface PolicyDefinition {
  readonly phases: Readonly<Partial<Record<PhaseName, PhaseDefinition>>>;
  readonly meta?: JsonObject;
  readonly deprecated?: boolean;
  /** What its last author could manage, unless that was everything. It acts on nothing else. */
  readonly scope?: NameScope;
}

export interface Policy extends PolicyDefinition {
  readonly version: number;
  readonly modifiedAt: number;
}

/** The phase as it was when an index entered it, so that a change to the policy cannot strand the index. */
export interface CachedPhase extends Pick<Policy, "version" | "modifiedAt" | "scope"> {
  readonly policy: string;
  readonly definition: PhaseDefinition;
}

/** The action and step of an index that has finished its phase. */
export const COMPLETE = "complete";

export interface StepKey {
  readonly phase: PhaseName | "new";
  readonly action: string;
  readonly step: string;
}

export interface Progress extends StepKey {
  /** The name of the index that began this life. A successor keeps it. */
  readonly origin: string;
  /** Nothing in the phase `new`. */
  readonly cached?: CachedPhase;
  readonly phaseAt: number;
  readonly actionAt: number;
  readonly stepAt: number;
  /** New each time the index enters an action. Short and lower case, for the names of what the action makes. */
  readonly runId: string;
  readonly waitingFor?: string;
  readonly failure?: { readonly type: string; readonly reason: string; readonly retries: number };
}

export const POLICIES = defineTable<Policy>("lifecycle-policies", { global: true });
/** By index UUID. */
export const PROGRESS = defineTable<Progress>("lifecycle-progress");
/** It has the row `stopped` while policies are not carried out. */
export const SWITCHES = defineTable<object>("lifecycle-switches");

export function isStopped(state: ClusterState): boolean {
  return rowsOf(state, SWITCHES).has("stopped");
}

export function policyNameOf({ settings }: IndexMetadata): string | undefined {
  return (settings["index.lifecycle.name"] as string | undefined) || undefined;
}
