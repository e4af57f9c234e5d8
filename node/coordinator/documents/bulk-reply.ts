import type { ErrorData } from "../../base/errors.js";
import { stringifyJson, type JsonObject } from "../../base/json.js";
import type { WriteShardResponse } from "../../shards/shard-actions.js";
import { writeResultAt } from "../../shards/write-batch.js";
import type { RejectedDocuments } from "../admission/rejected-documents.js";
import type { BulkPlan } from "./split-bulk.js";
import { WRITE_KINDS } from "./write-action.js";
import { droppedReply, WriteReply, writeStatus } from "./write-reply.js";

export type BatchOutcome = WriteShardResponse | { readonly error: ErrorData };

export interface BulkOutcome {
  readonly plan: BulkPlan;
  readonly outcomes: readonly BatchOutcome[];
  readonly tookMillis: number;
}

const ITEM_OPENINGS = WRITE_KINDS.map((kind) => `,{"${kind}":`);
const ITEM_ENDINGS = new Map([200, 201, 404].map((status) => [status, `,"status":${status}}}`]));
// Keeps the text of a huge reply off the JS heap.
const CHUNK_CHARS = 2 ** 20;

function errorJson({ type, reason, details, cause }: ErrorData): JsonObject {
  return { type, reason, ...details, caused_by: cause && errorJson(cause) };
}

function failedItem(index: string, idJson: string, error: ErrorData): string {
  const fields = `"_id":${idJson},"status":${error.status},"error":${stringifyJson(errorJson(error))}`;
  return `{"_index":${JSON.stringify(index)},${fields}}}`;
}

function itemRenderer({ plan, outcomes }: BulkOutcome): (item: number, idJson: string) => string {
  const positions = outcomes.map(() => 0);
  const replies = outcomes.map((outcome, batch) =>
    "results" in outcome ? new WriteReply(plan.shards[batch].index, outcome) : undefined,
  );
  return (item, idJson) => {
    const batch = plan.batchNumbers[item];
    const rejection = batch < 0 ? plan.rejections.get(item) : undefined;
    if (rejection) return failedItem(rejection.index, idJson, rejection.error);
    if (batch < 0)
      return `${droppedReply(plan.dropped.get(item)!, JSON.parse(idJson) as string | null)}${ITEM_ENDINGS.get(200)}`;
    const outcome = outcomes[batch];
    const result = "error" in outcome ? outcome : writeResultAt(outcome.results, positions[batch]++);
    if ("error" in result) return failedItem(plan.shards[batch].index.name, idJson, result.error);
    const json = replies[batch]!.open(idJson, result, result.source && plan.sourceFilters.get(item));
    return `${json}${ITEM_ENDINGS.get(writeStatus(result))}`;
  };
}

export function countRejected({ plan, outcomes }: BulkOutcome, rejected: RejectedDocuments): void {
  for (const { index, error } of plan.rejections.values()) rejected.add(index, error.type);
  outcomes.forEach((outcome, batch) => {
    const { name } = plan.shards[batch].index;
    if ("error" in outcome) rejected.add(name, outcome.error.type, plan.batchSizes[batch]);
    else for (const error of outcome.results.errors?.values() ?? []) rejected.add(name, error.type);
  });
}

/** Compact, and in the order `took`, `errors`, `items`: some shippers look for those very bytes instead of parsing. */
export function renderBulk(bulk: BulkOutcome): Buffer {
  const { plan, outcomes, tookMillis } = bulk;
  const errors = plan.rejections.size > 0 || outcomes.some((outcome) => "error" in outcome || outcome.results.errors);
  const render = itemRenderer(bulk);
  const chunks: Buffer[] = [];
  let text = `{"took":${tookMillis},"errors":${errors},"items":[`;
  plan.ids.split("\n").forEach((idJson, item) => {
    const opening = ITEM_OPENINGS[plan.kinds[item]];
    text += (item === 0 ? opening.slice(1) : opening) + render(item, idJson);
    if (text.length < CHUNK_CHARS) return;
    chunks.push(Buffer.from(text));
    text = "";
  });
  chunks.push(Buffer.from(`${text}]}`));
  return chunks.length === 1 ? chunks[0] : Buffer.concat(chunks);
}
