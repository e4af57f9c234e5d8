import { LARGE_REPLY_BYTES, reserveReply } from "../../base/admission/reply-room.js";
import { TrawlError } from "../../base/errors.js";
import type { Reservation } from "../../base/memory-ledger.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import { resolveDateMathName } from "../../cluster/date-math-name.js";
import type { DocumentTarget } from "../../cluster/index-resolver.js";
import { shardFor } from "../../cluster/routing.js";
import type { WriteRequest } from "../../engine/operation.js";
import { roomWanted } from "../../engine/returned-sources.js";
import type { WriteShardResponse } from "../../shards/shard-actions.js";
import { WriteBatchBuilder, writeResultAt } from "../../shards/write-batch.js";
import type { NodeServices } from "../node-services.js";
import { withDefaultTimestamp } from "./default-timestamp.js";
import { seriesRules, seriesWriteTask } from "./series-id.js";
import { mayCreateIndex, type CheckedWrite, type WriteAction } from "./write-action.js";
import { privilegesFor } from "./write-privileges.js";
import { WriteReply, writeStatus } from "./write-reply.js";
import { sendToPrimary, type WriteOptions } from "./write-shard.js";
import { checkTarget, createWriteTarget, findWriteTarget, routingFor } from "./write-target.js";

export type SingleAction = WriteAction & { readonly index: string };

export interface WrittenDocument {
  readonly index: string;
  readonly id: string;
  readonly routing: string | undefined;
  readonly status: number;
  readonly json: string | Buffer[];
}

const BATCH_OVERHEAD_BYTES = 256;
/** Others may add to a document between two attempts. */
const GROWTH = 1.125;

/** The index behind the action's name, if there is one. Throws unless the caller may make the write there. */
export function permittedTarget(
  node: NodeServices,
  { index }: SingleAction,
  write: CheckedWrite,
): DocumentTarget | undefined {
  if (node.caller?.isRestricted) {
    const name = resolveDateMathName(index, node.clock.now());
    for (const privilege of privilegesFor(write)) node.caller.requireIndex(privilege, name);
  }
  return findWriteTarget(node, index);
}

/** Creates the index if none was found. */
export async function readyTarget(
  node: NodeServices,
  action: SingleAction,
  write: CheckedWrite,
  found: DocumentTarget | undefined,
): Promise<DocumentTarget> {
  const creation = !found && mayCreateIndex(action, write);
  if (creation) found = await createWriteTarget(node, action.index, creation);
  // Outside a bulk, a write without an id counts as a create.
  return checkTarget(found, action.index, write.generatedId ? { ...action, kind: "create" } : action);
}

function sendAlone(
  node: NodeServices,
  index: IndexMetadata,
  write: WriteRequest,
  options: WriteOptions,
): Promise<WriteShardResponse> {
  const batch = new WriteBatchBuilder(write.body.length + BATCH_OVERHEAD_BYTES);
  batch.add(write);
  return sendToPrimary(node, index, shardFor(index, write.id, write.routing), batch.finish(), options);
}

/** An update that is applied must be answered, so the primary applies it only once this node has room for its source. */
async function sendWithRoom(
  node: NodeServices,
  index: IndexMetadata,
  update: WriteRequest,
  options: WriteOptions,
): Promise<WriteShardResponse> {
  let room: Reservation | undefined;
  try {
    for (let returnableBytes = LARGE_REPLY_BYTES; ;) {
      const response = await sendAlone(node, index, { ...update, returnableBytes }, options);
      const wantedBytes = roomWanted(writeResultAt(response.results, 0));
      if (wantedBytes === undefined) return response;
      returnableBytes = Math.ceil(GROWTH * wantedBytes);
      room?.release();
      room = reserveReply(node.memory, returnableBytes);
    }
  } finally {
    room?.release();
  }
}

export async function placeWrite(
  node: NodeServices,
  target: DocumentTarget,
  given: CheckedWrite,
  options: WriteOptions,
): Promise<WrittenDocument> {
  const { index } = target;
  const dated = withDefaultTimestamp(target, given, node.clock.now());
  const rules = seriesRules(index);
  const write = rules
    ? await node.bulkWorkers.run((worker) => worker.call(seriesWriteTask, { rules, write: dated }))
    : dated;
  const { id } = write;
  const routing = routingFor(target, id, write.routing);
  const mayReturnFromAfar = write.kind === "update" && write.returnSource && node.transport.address !== undefined;
  const send = mayReturnFromAfar ? sendWithRoom : sendAlone;
  const response = await send(node, index, routing === write.routing ? write : { ...write, routing }, options);
  const result = writeResultAt(response.results, 0);
  if (result.result === "failed") throw TrawlError.fromData(result.error);
  // An update that went through pipelines is written whole, and shows what was written.
  const shown = write.sourceFilter && write.kind !== "update" ? { ...result, source: write.body } : result;
  const json = new WriteReply(index, response).whole(JSON.stringify(id), shown, write.sourceFilter);
  return { index: index.name, id, routing, status: writeStatus(result), json };
}
