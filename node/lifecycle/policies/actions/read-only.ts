import { READ_ONLY_STEPS } from "../shared-steps.js";
import type { LifecycleAction } from "../step.js";

export const readOnly: LifecycleAction = { phases: ["hot", "warm", "cold"], steps: () => READ_ONLY_STEPS };
