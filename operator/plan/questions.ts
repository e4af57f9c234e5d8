import { whyUnschedulable } from "./object-state.js";
import type { Observed } from "./observed.js";
import { annotation, DRAINING } from "./records.js";
import { readSituation } from "./situation.js";

export interface Questions {
  /** Names of pods. */
  readonly mayStop: string[];
  readonly drains: string[];
  /** Names of PersistentVolumes. */
  readonly volumes: string[];
}

/** What else the planner has to be told. It reads only the resource and its objects. */
export function questionsFor(observed: Observed): Questions {
  const { slots, spec } = readSituation(observed);
  const stranded = slots.filter(({ pod }) => spec.placement.replaceLostVolumes && whyUnschedulable(pod));
  return {
    mayStop: slots.filter(({ tier, pod }) => pod && tier !== "coordinator").map(({ name }) => name),
    drains: slots.filter(({ claim }) => annotation(claim, DRAINING)).map(({ name }) => name),
    volumes: stranded.flatMap(({ claims }) => claims.flatMap((claim) => claim.spec?.volumeName ?? [])),
  };
}
