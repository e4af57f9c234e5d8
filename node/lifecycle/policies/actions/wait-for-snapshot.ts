import { illegalArgument } from "../../../base/errors.js";
import { rowsOf } from "../../../cluster/tables.js";
import { historyOf, SNAPSHOT_POLICIES } from "../../snapshots/policy-records.js";
import { snapshotsIn } from "../../snapshots/snapshot-client.js";
import type { LifecycleAction, StepContext, Verdict } from "../step.js";

async function awaitSnapshot({ node, state, index, progress }: StepContext, id: string): Promise<Verdict> {
  const policy = rowsOf(state, SNAPSHOT_POLICIES).get(id);
  if (!policy) throw illegalArgument(`configured policy '${id}' not found`);
  const { lastSuccess } = historyOf(state, id);
  if (!lastSuccess || lastSuccess.startedAt < progress.actionAt) {
    return { wait: `waiting for policy '${id}' to be executed since ${new Date(progress.actionAt).toISOString()}` };
  }
  const snapshot = (await snapshotsIn(node, policy.repository)).find(({ name }) => name === lastSuccess.snapshot);
  if (snapshot && !snapshot.job && snapshot.indices.includes(index.name)) return undefined;
  throw illegalArgument(`the last successful snapshot of policy '${id}' does not include index '${index.name}'`);
}

export const waitForSnapshot: LifecycleAction = {
  phases: ["delete"],
  steps(options) {
    const policy = options.string("policy") || options.missing("policy");
    return [{ name: "wait-for-snapshot", check: (context) => awaitSnapshot(context, policy) }];
  },
};
