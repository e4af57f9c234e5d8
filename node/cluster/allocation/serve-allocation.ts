import { dropCopies, markInSync, primaryDrained, shardFailed, shardStarted } from "../master-actions.js";
import type { MasterService } from "../master-service.js";
import { releaseSuperseded } from "../metadata/supersede.js";
import { drainProgress, explainAllocation, mayStop, reroute, setDraining } from "./allocation-actions.js";
import { dropFromSync, failCopy, finishHandOver, startPrimary, startReplica } from "./copy-changes.js";
import { changeDraining, describeDrain } from "./drain.js";
import { explain } from "./explain.js";
import { checkStop } from "./may-stop.js";
import { applyReroute, previewReroute } from "./reroute.js";
import type { NamedVerdict } from "./verdict.js";

export function serveAllocation(masters: MasterService): void {
  masters.serve(shardStarted, (state, report) => releaseSuperseded(state, startPrimary(state, report), report.shardId));
  masters.serve(shardFailed, failCopy);
  masters.serve(markInSync, startReplica);
  masters.serve(dropCopies, dropFromSync);
  masters.serve(primaryDrained, finishHandOver);
  masters.serve(setDraining, changeDraining);
  masters.answer(drainProgress, describeDrain);
  masters.answer(explainAllocation, explain);
  masters.answer(mayStop, checkStop);
  masters.answer(reroute, async (committed, request, committedContext) => {
    if (request.dryRun) return previewReroute(committed, request, committedContext);
    let decisions: NamedVerdict[][] = [];
    const { version } = await masters.submit("reroute", (state, context) => {
      const applied = applyReroute(state, request, context);
      decisions = applied.decisions;
      return applied.state;
    });
    return { version, decisions, changes: undefined };
  });
}
