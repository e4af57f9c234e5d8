/** Snapshot lifecycle policies in the cluster state, and what has become of their runs. */
import type { JsonObject } from "../../base/json.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import type { SnapshotJob } from "../../cluster/snapshot-jobs.js";
import { defineTable, rowsOf, withRow } from "../../cluster/tables.js";
import type { SnapshotConfig } from "./actions.js";

export interface Retention {
  readonly expireAfterMillis?: number;
  readonly minCount?: number;
  readonly maxCount?: number;
}

export interface PolicyDefinition {
  /** Of its snapshots, with date math. */
  readonly name: string;
  readonly schedule: string;
  readonly repository: string;
  readonly config: SnapshotConfig;
  readonly retention?: Retention;
  /** As the user wrote it. */
  readonly source: JsonObject;
}

export interface Policy extends PolicyDefinition {
  readonly version: number;
  /** Milliseconds since 1970, like every time here. */
  readonly modifiedAt: number;
}

export interface PolicyRun {
  readonly snapshot: string;
  readonly startedAt: number;
  readonly endedAt: number;
  readonly failure?: string;
}

export interface PolicyCounts {
  readonly taken: number;
  readonly failed: number;
  readonly deleted: number;
  readonly deletionFailures: number;
}

export interface PolicyHistory extends PolicyCounts {
  /** When the schedule last came due. */
  readonly triggeredAt?: number;
  readonly lastSuccess?: PolicyRun;
  readonly lastFailure?: PolicyRun;
  readonly failuresSinceSuccess: number;
}

export interface SchedulerRecord extends PolicyCounts {
  readonly isStopped: boolean;
  /** When retention last came due, or the first policy was seen. */
  readonly retentionAt?: number;
  readonly retentionRuns: number;
  readonly retentionFailures: number;
  readonly deletionMillis: number;
}

export const SNAPSHOT_POLICIES = defineTable<Policy>("snapshot-policies", { global: true });
export const POLICY_HISTORIES = defineTable<PolicyHistory>("snapshot-policy-histories");
const SCHEDULER = defineTable<SchedulerRecord>("snapshot-scheduler");
const ONLY_ROW = "scheduler";
const NO_COUNTS: PolicyCounts = { taken: 0, failed: 0, deleted: 0, deletionFailures: 0 };

export function historyOf(state: ClusterState, policy: string): PolicyHistory {
  return rowsOf(state, POLICY_HISTORIES).get(policy) ?? { ...NO_COUNTS, failuresSinceSuccess: 0 };
}

export function withHistory(state: ClusterState, policy: string, update: Partial<PolicyHistory>): ClusterState {
  if (!rowsOf(state, SNAPSHOT_POLICIES).has(policy)) return state;
  return withRow(state, POLICY_HISTORIES, policy, { ...historyOf(state, policy), ...update });
}

export function schedulerOf(state: ClusterState): SchedulerRecord {
  const fresh = { ...NO_COUNTS, isStopped: false, retentionRuns: 0, retentionFailures: 0, deletionMillis: 0 };
  return rowsOf(state, SCHEDULER).get(ONLY_ROW) ?? fresh;
}

export function withScheduler(state: ClusterState, update: Partial<SchedulerRecord>): ClusterState {
  return withRow(state, SCHEDULER, ONLY_ROW, { ...schedulerOf(state), ...update });
}

function count(state: ClusterState, policy: string, what: keyof PolicyCounts): ClusterState {
  const counted = withHistory(state, policy, { [what]: historyOf(state, policy)[what] + 1 });
  return withScheduler(counted, { [what]: schedulerOf(state)[what] + 1 });
}

export function noteRun(state: ClusterState, policy: string, run: PolicyRun): ClusterState {
  const failuresSinceSuccess = historyOf(state, policy).failuresSinceSuccess + 1;
  return run.failure === undefined
    ? withHistory(count(state, policy, "taken"), policy, { lastSuccess: run, failuresSinceSuccess: 0 })
    : withHistory(count(state, policy, "failed"), policy, { lastFailure: run, failuresSinceSuccess });
}

/** In the change that ends the job, so that no outcome is lost or counted twice. */
export function notePolicyOutcome(
  state: ClusterState,
  job: SnapshotJob,
  failure: string | undefined,
  now: number,
): ClusterState {
  const { startedAt } = job;
  if (job.kind === "create" && job.policy !== undefined) {
    return noteRun(state, job.policy, { snapshot: job.name, startedAt, endedAt: now, failure });
  }
  if (job.kind !== "delete" || !job.policies) return state;
  const timed = withScheduler(state, {
    deletionMillis: schedulerOf(state).deletionMillis + Math.max(0, now - startedAt),
  });
  return job.policies.reduce((next, policy) => count(next, policy, failure ? "deletionFailures" : "deleted"), timed);
}
