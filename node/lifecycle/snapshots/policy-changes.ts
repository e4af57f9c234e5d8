import { isDeepStrictEqual } from "node:util";
import { illegalArgument, resourceNotFound } from "../../base/errors.js";
import { parseDuration } from "../../base/units.js";
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { onceOnlyAction } from "../../cluster/master-actions.js";
import type { MasterService } from "../../cluster/master-service.js";
import { clusterSetting } from "../../cluster/settings/cluster-settings.js";
import { nextRun } from "../../cluster/settings/schedule.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import type { CreateRequest } from "./actions.js";
import {
  SNAPSHOT_POLICIES,
  POLICY_HISTORIES,
  schedulerOf,
  withScheduler,
  type Policy,
  type PolicyDefinition,
} from "./policy-records.js";
import { REPOSITORIES } from "./records.js";

export const putPolicy = onceOnlyAction<{ readonly id: string; readonly policy: PolicyDefinition }>(
  "put-snapshot-policy",
);
export const deletePolicy = onceOnlyAction<string>("delete-snapshot-policy");
export const setSchedulerStopped = onceOnlyAction<boolean>("set-snapshot-scheduler");

export function policyOf(state: ClusterState, id: string): Policy {
  const policy = rowsOf(state, SNAPSHOT_POLICIES).get(id);
  if (policy) return policy;
  throw resourceNotFound(`snapshot lifecycle policy not found: ${id}`);
}

/** The name ends with the job's id, so that it is new however coarse its date. */
export function requestOfPolicy(policyId: string, policy: Policy, id: string, now: number): CreateRequest {
  const { repository, config } = policy;
  const name = `${resolveDateMathName(policy.name, now)}-${id}`.toLowerCase();
  const metadata = { ...config.metadata, policy: policyId };
  return { id, repository, name, policy: policyId, config: { ...config, metadata } };
}

function checkPolicy(state: ClusterState, { repository, schedule }: PolicyDefinition, context: ChangeContext): void {
  if (!rowsOf(state, REPOSITORIES).has(repository)) throw illegalArgument(`no such repository [${repository}]`);
  const least = clusterSetting(state, context.nodeSettings, "slm.minimum_interval");
  const first = nextRun(schedule, context.now);
  const second = first === undefined ? undefined : nextRun(schedule, first);
  if (first === undefined || second === undefined || second - first >= parseDuration(least, "slm.minimum_interval"))
    return;
  throw illegalArgument(
    `invalid schedule [${schedule}]: schedule would be too frequent, executing more than every [${least}]`,
  );
}

export function serveSnapshotPolicies(master: MasterService): void {
  master.serve(putPolicy, (state, { id, policy }, context) => {
    checkClusterBlocks(state, "metadata_write");
    checkPolicy(state, policy, context);
    const before = rowsOf(state, SNAPSHOT_POLICIES).get(id);
    // Whoever applies the same definition again and again must not keep putting off its next run.
    if (isDeepStrictEqual(before?.source, policy.source)) return state;
    return withRow(state, SNAPSHOT_POLICIES, id, {
      ...policy,
      version: (before?.version ?? 0) + 1,
      modifiedAt: context.now,
    });
  });
  master.serve(deletePolicy, (state, id) => {
    checkClusterBlocks(state, "metadata_write");
    policyOf(state, id);
    return withRow(withRow(state, SNAPSHOT_POLICIES, id, undefined), POLICY_HISTORIES, id, undefined);
  });
  master.serve(setSchedulerStopped, (state, isStopped) =>
    schedulerOf(state).isStopped === isStopped ? state : withScheduler(state, { isStopped }),
  );
}
