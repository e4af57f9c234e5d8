import { TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { queryMaster, type MasterClient } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { nextRun } from "../../cluster/settings/schedule.js";
import { SNAPSHOT_JOBS } from "../../cluster/snapshot-jobs.js";
import { rowsOf } from "../../cluster/tables.js";
import { foreignMount } from "../../repository/mount-marks.js";
import type { DutyHost, MasterDuty } from "../master-duty.js";
import { listSnapshots } from "./actions.js";
import { addDeleteJob, addSnapshotJob, deletionObstacle, isBeingDeleted } from "./job-changes.js";
import { requestOfPolicy } from "./policy-changes.js";
import {
  historyOf,
  noteRun,
  SNAPSHOT_POLICIES,
  schedulerOf,
  withHistory,
  withScheduler,
  type Policy,
} from "./policy-records.js";
import { expiredSnapshots, runRetention } from "./retention.js";

/** The wall clock may jump, so no timer is trusted for long. */
const LONGEST_SLEEP_MILLIS = 60_000;
const LEAST_SLEEP_MILLIS = 100;

/** In the past if a run is due. Runs that were missed while no master led are made up for by one. */
export function nextExecution(state: ClusterState, id: string, { schedule, modifiedAt }: Policy): number | undefined {
  return nextRun(schedule, Math.max(modifiedAt, historyOf(state, id).triggeredAt ?? 0));
}

/** One change both starts the snapshot and records that it has, so a new master neither repeats nor skips it. */
function trigger(state: ClusterState, policyId: string, context: ChangeContext): ClusterState {
  const { now } = context;
  const policy = rowsOf(state, SNAPSHOT_POLICIES).get(policyId);
  if (!policy || (nextExecution(state, policyId, policy) ?? Infinity) > now) return state;
  const triggered = withHistory(state, policyId, { triggeredAt: now });
  // Runs must not pile up behind a slow one.
  if ([...rowsOf(state, SNAPSHOT_JOBS).values()].some((job) => job.kind === "create" && job.policy === policyId)) {
    return triggered;
  }
  const request = requestOfPolicy(policyId, policy, context.newId(), now);
  try {
    return addSnapshotJob(triggered, request, context);
  } catch (error) {
    const failure = TrawlError.from(error).message;
    return noteRun(triggered, policyId, { snapshot: request.name, startedAt: now, endedAt: now, failure });
  }
}

/** Starts the snapshots and the deletions that policies ask for. */
export class PolicyScheduler implements MasterDuty {
  readonly name = "snapshot policies";

  constructor(
    private readonly host: DutyHost & MasterClient & { readonly settings: Settings },
    private readonly master: MasterService,
  ) {
    master.answer(runRetention, () => this.#applyRetention());
  }

  isNeeded(state: ClusterState): boolean {
    return rowsOf(state, SNAPSHOT_POLICIES).size > 0 && !schedulerOf(state).isStopped;
  }

  intervalMillis(state: ClusterState): number {
    const runs = Array.from(
      rowsOf(state, SNAPSHOT_POLICIES),
      ([id, policy]) => nextExecution(state, id, policy) ?? Infinity,
    );
    const wait = Math.min(this.#nextRetention(state), ...runs) - this.host.clock.now();
    return Math.max(LEAST_SLEEP_MILLIS, Math.min(wait, LONGEST_SLEEP_MILLIS));
  }

  async pass(): Promise<void> {
    const { state } = this.host.cluster;
    const now = this.host.clock.now();
    for (const [id, policy] of rowsOf(state, SNAPSHOT_POLICIES)) {
      if ((nextExecution(state, id, policy) ?? Infinity) > now) continue;
      await this.master.submit(`snapshot-policy [${id}]`, (current, context) => trigger(current, id, context));
    }
    if (this.#nextRetention(state) > now) return;
    if (schedulerOf(state).retentionAt !== undefined) await this.#applyRetention();
    await this.master.submit("snapshot-retention", (current) => withScheduler(current, { retentionAt: now }));
  }

  #nextRetention(state: ClusterState): number {
    const { retentionAt } = schedulerOf(state);
    if (retentionAt === undefined) return 0;
    return nextRun(clusterSetting(state, this.host.settings, "slm.retention_schedule"), retentionAt) ?? Infinity;
  }

  async #applyRetention(): Promise<void> {
    const policies = [...rowsOf(this.host.cluster.state, SNAPSHOT_POLICIES)].filter(([, { retention }]) => retention);
    let hasFailed = false;
    for (const repository of new Set(policies.map(([, policy]) => policy.repository))) {
      const own = policies.filter(([, policy]) => policy.repository === repository);
      await this.#deleteExpired(repository, own).catch((error: unknown) => {
        hasFailed = true;
        this.host.logger.warn({ err: error, repository }, "could not apply the retention of snapshots");
      });
    }
    await this.master.submit("snapshot-retention", (state) => {
      const { retentionRuns, retentionFailures } = schedulerOf(state);
      return withScheduler(state, {
        retentionRuns: retentionRuns + 1,
        retentionFailures: retentionFailures + Number(hasFailed),
      });
    });
  }

  async #deleteExpired(repository: string, policies: readonly [string, Policy][]): Promise<void> {
    const all = await queryMaster(this.host, listSnapshots, repository);
    await this.master.submit("snapshot-retention", (state, context) => {
      const staying = all.filter(({ uuid }) => !isBeingDeleted(state, repository, uuid));
      const expired = policies
        .flatMap(([policy, { retention }]) => {
          const own = staying.filter(({ metadata }) => metadata?.policy === policy);
          return expiredSnapshots(own, retention!, context.now)
            .filter((snapshot) => !foreignMount(repository, snapshot, state.clusterUuid))
            .map(({ name, uuid }) => ({ name, uuid, policy }));
        })
        .filter(({ uuid }) => !deletionObstacle(state, repository, uuid) && !rowsOf(state, SNAPSHOT_JOBS).has(uuid));
      if (expired.length === 0) return state;
      const snapshots = expired.map(({ name, uuid }) => ({ name, uuid }));
      const request = { id: context.newId(), repository, snapshots, policies: expired.map(({ policy }) => policy) };
      return addDeleteJob(state, request, context);
    });
  }
}
