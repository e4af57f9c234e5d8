/** Decides what to do about a cluster. It is pure, and remembers nothing from one pass to the next. */
import { specProblems } from "../resources/spec-problems.js";
import { deleteLeftClaims, growVolumes, keepOrOwn, replaceLostVolumes } from "./concerns/claims.js";
import { drainNodes } from "./concerns/drains.js";
import { found } from "./concerns/founding.js";
import { pinVersion, refuseTwoClusters, standBack } from "./concerns/gates.js";
import { changeMembers } from "./concerns/members.js";
import { applyBudgets, applyServices } from "./concerns/objects.js";
import { awaitPods, giveZones } from "./concerns/pods.js";
import { replaceVolumes } from "./concerns/replace-volumes.js";
import { restoreEtcd } from "./concerns/restore.js";
import { rollOut } from "./concerns/rollout.js";
import { keepSecrets } from "./concerns/secrets.js";
import { applySettings } from "./concerns/settings.js";
import { declareRepository, startFromSnapshot } from "./concerns/snapshots.js";
import { applyStatefulSets, refuseVolumeCounts } from "./concerns/stateful-sets.js";
import { stalled, type Finding } from "./finding.js";
import type { Observed } from "./observed.js";
import { readSituation, type Situation } from "./situation.js";
import type { Phase, Plan, Step, Wait } from "./step.js";

interface Concern {
  readonly decide: (situation: Situation) => Finding[];
  /** The cluster's phase while it has anything to say. One without is routine work, which leaves the cluster Ready. */
  readonly phase?: Phase;
  /** While it has anything to say, those below it are not asked. */
  readonly isGate?: true;
}

const refuseSpec = ({ cluster }: Situation): Finding[] =>
  specProblems(cluster).map((problem) => stalled("InvalidSpec", problem));

/** The order says whose turn it is when two would take something down, and whose words the status shows. */
const CONCERNS: readonly Concern[] = [
  { decide: standBack, phase: "Paused", isGate: true },
  { decide: pinVersion, phase: "Updating", isGate: true },
  { decide: keepSecrets },
  { decide: giveZones },
  { decide: keepOrOwn },
  { decide: applyBudgets },
  { decide: refuseSpec, phase: "Invalid", isGate: true },
  { decide: refuseVolumeCounts, phase: "Invalid", isGate: true },
  { decide: declareRepository },
  { decide: applyServices, phase: "Updating" },
  { decide: applyStatefulSets, phase: "Updating" },
  { decide: refuseTwoClusters, phase: "Invalid", isGate: true },
  { decide: restoreEtcd, phase: "Restoring" },
  { decide: found, phase: "Updating" },
  { decide: startFromSnapshot, phase: "Updating" },
  { decide: changeMembers, phase: "Scaling" },
  { decide: replaceLostVolumes, phase: "Recovering" },
  { decide: growVolumes, phase: "Updating" },
  { decide: replaceVolumes, phase: "Migrating" },
  { decide: drainNodes, phase: "Draining" },
  { decide: deleteLeftClaims, phase: "Scaling" },
  { decide: rollOut, phase: "Upgrading" },
  { decide: applySettings, phase: "Updating" },
  { decide: awaitPods, phase: "Recovering" },
];

export function plan(observed: Observed): Plan {
  const situation = readSituation(observed);
  const steps: Step[] = [];
  const waits: Wait[] = [];
  let hasDisruption = false;
  for (const { decide, phase, isGate } of CONCERNS) {
    const findings = decide(situation);
    for (const finding of findings) {
      if (finding.kind === "wait") waits.push({ ...finding, phase });
      else if (!(finding.disrupts && hasDisruption)) {
        hasDisruption ||= finding.disrupts === true;
        steps.push({ ...finding, phase });
      }
    }
    if (isGate && findings.length > 0) break;
  }
  return { steps, waits };
}
