import type { Channel } from "../../base/channel.js";
import { checkpoint } from "../../base/checkpoint.js";
import { stringifyJson, type JsonObject } from "../../base/json.js";
import { checkJson } from "../../mapping/source/check-json.js";
import { asBuffer, NEWLINE } from "../../mapping/source/json-bytes.js";
import { currentBudget } from "../../search/query-budget.js";
import type { TaskGuard } from "../../shards/search/task-guard.js";
import { movableBuffers } from "../documents/bulk-tasks.js";
import { planBatchTask, summarizeBulkTask, type Batch, type BatchRequest, type BulkSummary } from "./batch-tasks.js";
import { hitWriter } from "./hit-writes.js";
import { readSearchPage } from "./search-page.js";

interface BulkItem {
  readonly _index: string;
  readonly _id: string | null;
  readonly status: number;
  readonly result?: string;
  readonly error?: JsonObject;
}

const LINE_END = Buffer.from("\n");
const SPACE = 0x20;

export function serveBatchTasks(channel: Channel, guard: TaskGuard): void {
  channel.handle(planBatchTask, (request, transfer) => {
    const batch = guard.run(request.flag, () => planBatch(request));
    transfer.push(...movableBuffers([batch.body]));
    return batch;
  });
  channel.handle(summarizeBulkTask, summarizeBulk);
}

/** JSON has line breaks only between its tokens, where a space means the same. */
function onOneLine(source: Buffer): Uint8Array {
  return source.includes(NEWLINE) ? source.map((byte) => (byte === NEWLINE ? SPACE : byte)) : source;
}

function planBatch({ page, isRemote, treatment, from, limit, now }: BatchRequest): Batch {
  if (isRemote) checkJson(page);
  const { hits, total, timedOut, failures } = readSearchPage(page);
  const taken = hits.slice(from, from + limit);
  const writeFor = hitWriter(treatment, now);
  const pieces: Uint8Array[] = [];
  const offsets = [0];
  for (const hit of taken) {
    checkpoint();
    const write = writeFor(hit);
    if (!write) continue;
    const line = Buffer.from(`${stringifyJson(write.action)}\n`);
    const length = line.length + (write.source ? write.source.length + LINE_END.length : 0);
    currentBudget().hold(length);
    pieces.push(line);
    if (write.source) pieces.push(onOneLine(write.source), LINE_END);
    offsets.push(offsets.at(-1)! + length);
  }
  const left = hits.length - from - taken.length;
  return { total, timedOut, failures, taken: taken.length, left, body: Buffer.concat(pieces), offsets };
}

function summarizeBulk(reply: Uint8Array): BulkSummary {
  const { items } = JSON.parse(asBuffer(reply).toString()) as { items: Record<string, BulkItem>[] };
  const summary: BulkSummary = { created: 0, updated: 0, deleted: 0, noops: 0, indices: new Set(), failures: [] };
  items.forEach((entry, item) => {
    const [{ _index: index, _id: id, status, result, error }] = Object.values(entry);
    if (error) return void summary.failures.push({ item, index, id, status, cause: error });
    if (result === "noop") return void summary.noops++;
    summary[result === "created" || result === "updated" ? result : "deleted"]++;
    summary.indices.add(index);
  });
  return summary;
}
