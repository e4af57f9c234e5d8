import { illegalArgument, TrawlError } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { broadcast } from "../../../coordinator/admin/broadcast.js";
import { forceMergeCopies } from "../../../coordinator/admin/shard-jobs.js";
import { awaitPrimaries, READ_ONLY_STEPS, settingsStep } from "../shared-steps.js";
import type { LifecycleAction, StepContext, Verdict } from "../step.js";

/** A copy that is merged already answers at once, so after an interruption only the rest is done. */
async function mergeEveryCopy({ node, state, index }: StepContext, maxSegments: number): Promise<Verdict> {
  const task = {
    action: "indices:admin/forcemerge",
    describe: () => `Force-merge indices [${index.name}], maxSegments[${maxSegments}]`,
  };
  const { summary, status, responses } = await node.tasks.run(task, () =>
    broadcast(node, [index], forceMergeCopies, { maxSegments }),
  );
  if (status !== 200) {
    const [{ reason }] = summary.failures as { reason: Record<"type" | "reason", string> & JsonObject }[];
    throw new TrawlError(status, reason.type, reason.reason);
  }
  // A copy that was recovering meanwhile has the segments from before.
  const { routing } = node.cluster.state;
  const assigned = routing
    .get(index.uuid)
    ?.flat()
    .filter((copy) => copy.state !== "unassigned");
  const isWhole = routing.get(index.uuid) === state.routing.get(index.uuid) && responses.length === assigned?.length;
  return isWhole ? undefined : { wait: `copies of [${index.name}] are moving or recovering` };
}

export const forceMerge: LifecycleAction = {
  phases: ["hot", "warm"],
  steps(options) {
    const maxSegments = options.integer("max_num_segments") ?? options.missing("max_num_segments");
    const codec = options.choice("index_codec", ["best_compression"]);
    if (maxSegments < 1) throw illegalArgument("[max_num_segments] must be a positive integer");
    return [
      ...(codec ? [settingsStep("update-codec", { "index.codec": codec })] : []),
      ...READ_ONLY_STEPS,
      {
        name: "forcemerge",
        isHeavy: true,
        check: (context) => awaitPrimaries(context.state, context.index) ?? mergeEveryCopy(context, maxSegments),
      },
    ];
  },
};
