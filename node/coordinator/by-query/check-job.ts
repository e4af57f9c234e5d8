import { validationError } from "../../base/errors.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { resolveIndices } from "../../cluster/index-resolver.js";
import { checkAutoCreate } from "../../cluster/metadata/create-index.js";
import { needing } from "../caller.js";
import { findWriteTarget } from "../documents/write-target.js";
import type { NodeServices } from "../node-services.js";
import { checkScriptTask } from "../scripts/script-tasks.js";
import type { Job } from "./job.js";
import { checkWhitelisted } from "./remote.js";

const MAX_AUTO_SLICES = 20;

/** Throws whatever can be known before the job starts, and returns how many slices it will have. */
export async function checkJob(node: NodeServices, job: Job): Promise<number> {
  const { treatment, selection, remote, slices, maxDocs } = job;
  if (remote) checkWhitelisted(remote, node.settings);
  const { state } = needing(node, "read").cluster;
  const sources = remote
    ? []
    : resolveIndices(state, selection.indices, selection.indicesOptions).map(({ index }) => index);
  if (treatment.kind === "reindex") {
    const name = resolveDateMathName(treatment.destination.index, node.clock.now());
    const target = findWriteTarget(node, name)?.index;
    if (!target && !job.requireAlias) checkAutoCreate(node.cluster.state, name, { nodeSettings: node.settings });
    if (target && sources.some(({ uuid }) => uuid === target.uuid)) {
      throw validationError(`reindex cannot write into an index its reading from [${target.name}]`);
    }
  } else {
    for (const { name } of sources) node.caller?.requireIndex(treatment.kind === "update" ? "index" : "delete", name);
  }
  const { script } = treatment;
  if (script) {
    const context = treatment.kind === "update" ? "update_by_query" : "reindex";
    await node.searches.run({}, (worker, flag) => worker.call(checkScriptTask, { script, context, flag }));
  }
  if (slices !== "auto") return slices;
  const fewestShards = sources.reduce((least, index) => Math.min(least, index.numberOfShards), MAX_AUTO_SLICES);
  return sources.length === 0 ? 1 : Math.max(1, Math.min(fewestShards, maxDocs));
}
