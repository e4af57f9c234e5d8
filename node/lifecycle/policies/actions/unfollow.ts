import { isWriteIndex } from "../../../cluster/data-streams.js";
import { askMaster } from "../../../cluster/master-actions.js";
import * as actions from "../../follow/actions.js";
import { gatherStatus } from "../../follow/follow-status.js";
import type { LifecycleAction, Step, StepContext, Verdict } from "../step.js";

type Check = NonNullable<Step["check"]>;

async function unfollowIfFinished({ node, index }: StepContext): Promise<Verdict> {
  const shards = (await gatherStatus(node, [index])).get(index.uuid)!;
  if (!shards.every((status) => status?.isFinished)) {
    return { wait: `[${index.name}] has yet to catch up with its leader; see _ccr/stats` };
  }
  await askMaster(node, actions.unfollow, { uuid: index.uuid, mustBePaused: false });
  return undefined;
}

const releaseFromLeader: Check = (context) => {
  const { state, index } = context;
  if (!index.following) return undefined;
  if (index.settings["index.lifecycle.indexing_complete"] !== "true") {
    return { wait: `the leader of [${index.name}] has not set [index.lifecycle.indexing_complete]` };
  }
  if (isWriteIndex(state, index))
    return { wait: `the next index of data stream [${index.dataStream}] is not followed yet` };
  return unfollowIfFinished(context);
};

/** The action, with something to wait for before its first step. */
function preceded(action: LifecycleAction, gate: Check): LifecycleAction {
  return {
    ...action,
    steps: (options, phase) =>
      action.steps(options, phase).map((step, position) => {
        if (position > 0) return step;
        const check: Check = (context) => {
          const verdict = gate(context);
          if (verdict instanceof Promise) return verdict.then((settled) => settled ?? step.check?.(context));
          return verdict ?? step.check?.(context);
        };
        return { ...step, check };
      }),
  };
}

export const unfollow: LifecycleAction = {
  phases: ["hot", "warm", "cold", "frozen"],
  steps: () => [{ name: "unfollow-follower-index", check: releaseFromLeader }],
};

/** For an action that a follower cannot take. */
export function afterUnfollowing(action: LifecycleAction): LifecycleAction {
  return preceded(action, releaseFromLeader);
}

/** For an action that would take a leader away from its followers. */
export function afterFollowers(action: LifecycleAction): LifecycleAction {
  return preceded(action, ({ index }) => {
    const names = index.followers?.map((lease) => `${lease.cluster}:${lease.index}`);
    return names && { wait: `[${index.name}] is still followed by [${names.sort().join(", ")}]` };
  });
}
