import { storedScripts } from "../../cluster/stored-scripts.js";
import { hasPipelines, pipelinesIn, pipelinesOf } from "../ingest/index-pipelines.js";
import { indexThroughPipelines, updateThroughPipelines } from "../ingest/write-through-pipelines.js";
import type { NodeServices } from "../node-services.js";
import { permittedTarget, placeWrite, readyTarget, type SingleAction, type WrittenDocument } from "./place-write.js";
import { checkWrite, namesPipeline } from "./write-action.js";
import { checkDocumentSize } from "./write-limits.js";
import type { WriteOptions } from "./write-shard.js";

/** Indexes, updates or deletes one document. */
export async function writeDocument(
  node: NodeServices,
  action: SingleAction,
  body: Uint8Array,
  options: WriteOptions,
): Promise<WrittenDocument> {
  checkDocumentSize(body, node.admission.writeLimits);
  const write = checkWrite(action, body, node.clock.now(), storedScripts(node.cluster.state));
  const found = permittedTarget(node, action, write);
  const isIngested =
    action.kind !== "delete" &&
    (namesPipeline(action) ||
      hasPipelines(found ? pipelinesIn(found.index.settings) : pipelinesOf(node, action.index)));
  if (isIngested && action.kind !== "update") return indexThroughPipelines(node, action, body, options);
  const target = await readyTarget(node, action, write, found);
  if (isIngested) return updateThroughPipelines(node, action, target, write, options);
  return placeWrite(node, target, write, options);
}
