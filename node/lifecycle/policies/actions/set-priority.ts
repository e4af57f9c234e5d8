import { illegalArgument } from "../../../base/errors.js";
import { settingsStep } from "../shared-steps.js";
import type { LifecycleAction } from "../step.js";

export const setPriority: LifecycleAction = {
  phases: ["hot", "warm", "cold"],
  steps(options) {
    const priority = options.integer("priority");
    if ((priority ?? 0) < 0) throw illegalArgument("[priority] must be 0 or greater");
    return [settingsStep("set_priority", { "index.priority": priority === undefined ? null : String(priority) })];
  },
};
