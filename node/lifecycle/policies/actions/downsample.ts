import { TrawlError } from "../../../base/errors.js";
import { parseDuration } from "../../../base/units.js";
import { checkNewName } from "../../../cluster/metadata/create-index.js";
import { timeBounds } from "../../../cluster/metadata/time-series.js";
import { rowsOf } from "../../../cluster/tables.js";
import { isTimeSeries } from "../../../mapping/time-series.js";
import { addRollup, ROLLUPS } from "../../rollup/jobs.js";
import { askToVerify } from "../../rollup/node-actions.js";
import { INTERVAL, intervalMillis, ORIGIN_NAME, parseInterval, STATUS } from "../../rollup/target.js";
import { READ_ONLY_STEPS } from "../shared-steps.js";
import type { LifecycleAction, Step, StepContext, Verdict } from "../step.js";
import { asSuccessor, successorOf, swapStep, withoutSuccessor } from "../successor.js";

const START = "downsample";

function awaitRollup({ state, index, progress }: StepContext): Verdict {
  const successor = successorOf(state, index);
  if (successor?.settings[STATUS] === "success") return undefined;
  const job = successor && rowsOf(state, ROLLUPS).get(successor.uuid);
  // A failure is shown for one poll, and then the rollup is made again.
  if (!job || (job.failure && progress.failure)) return { goTo: START };
  if (job.failure) throw TrawlError.fromData(job.failure);
  return { wait: job.waitingFor ?? `[${job.target}] is being filled; see its _downsample` };
}

export const downsample: LifecycleAction = {
  phases: ["hot", "warm", "cold"],
  steps(options) {
    const interval = parseInterval(options);
    // The step waits for as long as it takes.
    parseDuration(options.string("wait_timeout") ?? "1d", "wait_timeout");
    const isDue: Step = {
      name: "branch-check-prerequisites",
      check({ node, index: { name, settings } }) {
        if (!isTimeSeries(settings)) return "skip";
        if (INTERVAL in settings && intervalMillis(String(settings[INTERVAL])) >= intervalMillis(interval))
          return "skip";
        const { end } = timeBounds(settings);
        const isOpen = Number.isFinite(end) && node.clock.now() < end;
        return isOpen ? { wait: `the [index.time_series.end_time] of [${name}] has not passed` } : undefined;
      },
    };
    const start: Step = {
      name: START,
      isHeavy: true,
      apply(before, index, context) {
        const state = withoutSuccessor(before, index);
        const name = `downsample-${interval}-${String(index.settings[ORIGIN_NAME] ?? index.name)}`;
        checkNewName(state, name);
        return asSuccessor(addRollup(state, { sourceUuid: index.uuid, name, interval }, context), index, name);
      },
    };
    return [
      isDue,
      ...READ_ONLY_STEPS,
      start,
      { name: "wait-for-downsample", check: awaitRollup },
      // Replicas may have taken long, and this is the last chance to notice a change.
      swapStep(START, ({ node, index }, successor) => askToVerify(node, index, successor).then(() => undefined)),
    ];
  },
};
