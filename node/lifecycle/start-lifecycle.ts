import type { Cancel } from "../base/clock.js";
import type { MasterService } from "../cluster/master-service.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { performDuty } from "./master-duty.js";
import { serveNodeQuiet } from "./node-quiet.js";
import { servePolicies } from "./policies/policy-changes.js";
import { PolicyRunner } from "./policies/policy-runner.js";
import { addRollup, startRollup } from "./rollup/jobs.js";
import { serveRollupWork } from "./rollup/node-actions.js";
import { RollupRunner } from "./rollup/rollup-runner.js";
import { keepStackTemplates } from "./stack-templates.js";

/** Serves lifecycle policies, and carries them out whenever this node is the master. */
export function startLifecycle(node: NodeServices, service: MasterService): Cancel {
  serveNodeQuiet(node);
  servePolicies(service);
  serveRollupWork(node);
  service.serve(startRollup, addRollup);
  const runner = new PolicyRunner(node, service);
  const duties = [
    performDuty(node, runner),
    performDuty(node, new RollupRunner(node, service)),
    keepStackTemplates(node, service),
  ];
  return () => {
    for (const stop of duties) stop();
    runner.stop();
  };
}
