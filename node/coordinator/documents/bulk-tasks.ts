/** The steps of a bulk that take time in proportion to its size. For a large one they run on a search worker. */
import { defineAction } from "../../base/action.js";
import type { Channel } from "../../base/channel.js";
import { freeBytes } from "../../base/free-bytes.js";
import { cutBulk, type CutBulk, type CutRequest } from "../ingest/cut-bulk.js";
import { renderBulk, type BulkOutcome } from "./bulk-reply.js";
import { seriesWrite, seriesWriteTask } from "./series-id.js";
import { splitBulk, type SplitRequest, type SplitResult } from "./split-bulk.js";

export const splitBulkTask = defineAction<SplitRequest, SplitResult>("bulk/split");
export const cutBulkTask = defineAction<CutRequest, CutBulk>("bulk/cut");
export const renderBulkTask = defineAction<BulkOutcome, Uint8Array>("bulk/render");

/** What to transfer so that these bytes move between threads. Small ones may share Node's pool, and are copied. */
export function movableBuffers(views: readonly Uint8Array[]): ArrayBuffer[] {
  return views.filter((view) => view.length > Buffer.poolSize).map((view) => view.buffer as ArrayBuffer);
}

export function serveBulkTasks(channel: Channel): void {
  channel.handle(splitBulkTask, (request, transfer) => {
    const result = splitBulk(request);
    if (result.kind === "split") {
      // A batch is always alone in its buffer, which may be far larger than it and must not be copied.
      for (const batch of result.batches) transfer.push(batch.buffer as ArrayBuffer);
      freeBytes(request.body);
    } else {
      transfer.push(...movableBuffers([result.body]));
    }
    return result;
  });
  channel.handle(seriesWriteTask, ({ rules, write }) => seriesWrite(rules, write));
  channel.handle(cutBulkTask, (request, transfer) => {
    transfer.push(...movableBuffers([request.body]));
    return cutBulk(request);
  });
  channel.handle(renderBulkTask, (outcome, transfer) => {
    const reply = renderBulk(outcome);
    transfer.push(...movableBuffers([reply]));
    return reply;
  });
}
