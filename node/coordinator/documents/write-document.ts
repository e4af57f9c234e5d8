import { TrawlError } from "../../base/errors.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import { shardFor } from "../../cluster/routing.js";
import { storedScripts } from "../../cluster/stored-scripts.js";
import { WriteBatchBuilder, writeResultAt } from "../../shards/write-batch.js";
import type { NodeServices } from "../node-services.js";
import { seriesRules, seriesWriteTask } from "./series-id.js";
import { checkWrite, mayCreateIndex, type WriteAction } from "./write-action.js";
import { privilegesFor } from "./write-privileges.js";
import { checkDocumentSize } from "./write-limits.js";
import { WriteReply, writeStatus } from "./write-reply.js";
import { sendToPrimary, type WriteOptions } from "./write-shard.js";
import { checkTarget, createWriteTarget, findWriteTarget, routingFor } from "./write-target.js";

export interface WrittenDocument {
  readonly index: string;
  readonly id: string;
  readonly routing: string | undefined;
  readonly status: number;
  readonly json: string;
}

const BATCH_OVERHEAD_BYTES = 256;

/** Indexes, updates or deletes one document. */
export async function writeDocument(
  node: NodeServices,
  action: WriteAction & { readonly index: string },
  body: Uint8Array,
  options: WriteOptions,
): Promise<WrittenDocument> {
  checkDocumentSize(body, node.admission.writeLimits);
  let write = checkWrite(action, body, node.clock.now(), storedScripts(node.cluster.state));
  if (node.caller?.isRestricted) {
    const name = resolveDateMathName(action.index, node.clock.now());
    for (const privilege of privilegesFor(write)) node.caller.requireIndex(privilege, name);
  }
  let found = findWriteTarget(node, action.index);
  const creation = !found && mayCreateIndex(action, write);
  if (creation) found = await createWriteTarget(node, action.index, creation);
  // Outside a bulk, a write without an id counts as a create.
  const target = checkTarget(found, action.index, write.generatedId ? { ...action, kind: "create" } : action);
  const { index } = target;
  const rules = seriesRules(index);
  if (rules) write = await node.bulkWorkers.run((worker) => worker.call(seriesWriteTask, { rules, write }));
  const { id } = write;
  const routing = routingFor(target, id, write.routing);

  const batch = new WriteBatchBuilder(body.length + BATCH_OVERHEAD_BYTES);
  batch.add(routing === write.routing ? write : { ...write, routing });
  const response = await sendToPrimary(node, index, shardFor(index, id, routing), batch.finish(), options);
  const result = writeResultAt(response.results, 0);
  if (result.result === "failed") throw TrawlError.fromData(result.error);
  const json = `${new WriteReply(index, response).open(JSON.stringify(id), result, write.sourceFilter)}}`;
  return { index: index.name, id, routing, status: writeStatus(result), json };
}
