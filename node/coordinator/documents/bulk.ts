import { TrawlError, type ErrorData } from "../../base/errors.js";
import { KIB } from "../../base/units.js";
import type { DocumentTarget } from "../../cluster/index-resolver.js";
import { storedScripts } from "../../cluster/stored-scripts.js";
import { asBuffer, NEWLINE } from "../../mapping/source/json-bytes.js";
import type { StoredScripts } from "../../script/script.js";
import type { Caller } from "../../security/caller.js";
import { hasPipelines, pipelinesIn, pipelinesOf } from "../ingest/index-pipelines.js";
import { ingestBulk, withIngestMemory } from "../ingest/run-pipelines.js";
import type { NodeServices } from "../node-services.js";
import type { BulkDefaults } from "./action-line.js";
import { BulkReader } from "./bulk-reader.js";
import { countRejected, renderBulk } from "./bulk-reply.js";
import { movableBuffers, renderBulkTask, splitBulkTask } from "./bulk-tasks.js";
import { sendBatches } from "./send-batches.js";
import { seriesRules } from "./series-id.js";
import { splitBulk, type BulkPlan, type Resolution, type SplitRequest, type SplitResult } from "./split-bulk.js";
import type { Creation } from "./write-action.js";
import { permittedWrites } from "./write-privileges.js";
import type { WriteOptions } from "./write-shard.js";
import { createWriteTarget, findWriteTarget } from "./write-target.js";

type SplitBulk = Extract<SplitResult, { kind: "split" }>;

// Up to these sizes the work costs the main thread about as much as handing it to a worker.
const INLINE_BODY_BYTES = 64 * KIB;
const INLINE_REPLY_ITEMS = 200;
const PEEK_BYTES = 4 * KIB;
const CONCURRENT_INDEX_CREATIONS = 100;

/** Leaves out the fields of the mapping and the aliases, which are large and would be copied to a worker and back. */
function slim({ index, alias, stream }: DocumentTarget): DocumentTarget {
  const { _routing, _source } = index.mapping;
  return {
    index: { ...index, mapping: { _routing, _source }, aliases: new Map() },
    alias: alias && { name: alias.name, indexRouting: alias.indexRouting },
    stream,
  };
}

async function resolve(node: NodeServices, name: string, create: Creation): Promise<Resolution> {
  try {
    const permitted = node.caller?.isRestricted ? permittedWrites(node.caller, name, node.clock.now()) : undefined;
    if (permitted?.error) return permitted;
    const target = findWriteTarget(node, name) ?? (create ? await createWriteTarget(node, name, create) : undefined);
    return {
      target: target && slim(target),
      series: target && seriesRules(target.index),
      refusals: permitted?.refusals,
    };
  } catch (error) {
    return { error: TrawlError.from(error).toData() };
  }
}

/** They are copied to a worker, so a bulk gets them only if it may need them. */
function scriptsFor({ cluster }: NodeServices, body: Uint8Array): StoredScripts | undefined {
  const scripts = storedScripts(cluster.state);
  return scripts.size > 0 && asBuffer(body).includes('"script"') ? scripts : undefined;
}

function runSplit({ bulkWorkers }: NodeServices, request: SplitRequest): SplitResult | Promise<SplitResult> {
  // The documents of a time series are parsed for their dimensions.
  const isLight =
    request.body.length <= INLINE_BODY_BYTES && ![...request.resolutions.values()].some(({ series }) => series);
  if (isLight) return splitBulk(request);
  return bulkWorkers.run((worker) => worker.call(splitBulkTask, request, movableBuffers([request.body])));
}

/**
 * Most bulks name one index that exists, and take one pass. For any other, the first pass finds the names. One that has
 * yet to go through pipelines is handed back before any index is created, since they may send its documents elsewhere.
 */
async function split(
  node: NodeServices,
  body: Uint8Array,
  defaults: BulkDefaults,
  ingested?: SplitRequest["ingested"],
): Promise<Exclude<SplitResult, { kind: "unresolved" }>> {
  const resolutions = new Map<string, Resolution>();
  const firstLines = body.subarray(0, body.lastIndexOf(NEWLINE, PEEK_BYTES) + 1);
  const firstName = new BulkReader(firstLines, defaults).action()?.index;
  if (firstName) {
    const resolution = await resolve(node, firstName, false);
    if (resolution.target) {
      if (!ingested && hasPipelines(pipelinesIn(resolution.target.index.settings))) return { kind: "to-ingest", body };
      resolutions.set(firstName, resolution);
    }
  }
  for (;;) {
    const result = await runSplit(node, {
      body,
      defaults,
      resolutions,
      now: node.clock.now(),
      limits: node.admission.writeLimits,
      scripts: scriptsFor(node, body),
      ingested,
    });
    if (result.kind !== "unresolved") return result;
    body = result.body;
    if (!ingested && [...result.names.keys()].some((name) => hasPipelines(pipelinesOf(node, name)))) {
      return { kind: "to-ingest", body };
    }
    for (const names = [...result.names]; names.length > 0;) {
      const some = names.splice(-CONCURRENT_INDEX_CREATIONS);
      await Promise.all(some.map(async ([name, create]) => resolutions.set(name, await resolve(node, name, create))));
    }
  }
}

/** Once for each reason, however many items it refuses. */
function auditRefusals(caller: Caller, { rejections }: BulkPlan): void {
  const byReason = new Map<string, { index: string; error: ErrorData }>();
  for (const each of rejections.values())
    if (each.error.type === "security_exception") byReason.set(each.error.reason, each);
  for (const { index, error } of byReason.values()) caller.denied(TrawlError.fromData(error), index);
}

/** Applies a bulk, whose body it takes over, and returns the reply as JSON. `approve` is the last chance to refuse it. */
export async function runBulk(
  node: NodeServices,
  body: Uint8Array,
  defaults: BulkDefaults,
  options: WriteOptions,
  approve?: (plan: BulkPlan) => Promise<void> | undefined,
): Promise<Uint8Array> {
  const startedAt = node.clock.elapsed();
  const apply = ({ plan, batches }: SplitBulk): Promise<Uint8Array> =>
    applyPlan(node, plan, batches, options, startedAt, approve);
  const first = await split(node, body, defaults);
  if (first.kind === "split") return apply(first);
  return withIngestMemory(node, async (memory) => {
    const ingested = await ingestBulk(node, first.body, defaults, memory);
    return apply((await split(node, ingested.body, defaults, ingested.outcomes)) as SplitBulk);
  });
}

async function applyPlan(
  node: NodeServices,
  plan: BulkPlan,
  batches: readonly Uint8Array[],
  options: WriteOptions,
  startedAt: number,
  approve?: (plan: BulkPlan) => Promise<void> | undefined,
): Promise<Uint8Array> {
  if (node.caller?.isRestricted) auditRefusals(node.caller, plan);
  await approve?.(plan);
  const outcomes = await sendBatches(node, plan, batches, options);
  const outcome = { plan, outcomes, tookMillis: Math.round(node.clock.elapsed() - startedAt) };
  countRejected(outcome, node.admission.rejectedDocuments);
  if (plan.kinds.length <= INLINE_REPLY_ITEMS) return renderBulk(outcome);
  return node.bulkWorkers.run((worker) => worker.call(renderBulkTask, outcome));
}
