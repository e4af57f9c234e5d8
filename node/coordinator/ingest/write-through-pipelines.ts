/** Writes of one document that have pipelines. */
import { TrawlError } from "../../base/errors.js";
import { isObject } from "../../base/json.js";
import type { DocumentTarget } from "../../cluster/index-resolver.js";
import { shardFor } from "../../cluster/routing.js";
import type { StoredDocument } from "../../engine/segment/segment.js";
import { findConflict } from "../../engine/versioning.js";
import { unrestricted } from "../caller.js";
import { getDocument } from "../documents/get-documents.js";
import {
  permittedTarget,
  placeWrite,
  readyTarget,
  type SingleAction,
  type WrittenDocument,
} from "../documents/place-write.js";
import { checkWrite, type CheckedWrite } from "../documents/write-action.js";
import { droppedReply, WriteReply } from "../documents/write-reply.js";
import type { WriteOptions } from "../documents/write-shard.js";
import { routingFor } from "../documents/write-target.js";
import type { NodeServices } from "../node-services.js";
import { tryUpdateTask } from "./ingest-tasks.js";
import { ingestDocument, withIngestMemory } from "./run-pipelines.js";

const CONFLICT = "version_conflict_engine_exception";
/** An update without pipelines never conflicts with another, so one with them tries hard not to either. */
const [LEAST_RETRIES, MOST_RETRIES] = [10, 100];
const REALTIME = { realtime: true, refresh: false, preference: undefined };
const NOTHING_COPIED = { copies: { successful: 0, failed: 0 }, forcedRefresh: false };

export function indexThroughPipelines(
  node: NodeServices,
  given: SingleAction,
  body: Uint8Array,
  options: WriteOptions,
  sourceFilter?: CheckedWrite["sourceFilter"],
): Promise<WrittenDocument> {
  return withIngestMemory(node, async (memory) => {
    const { action: changed, source, error, isDropped } = await ingestDocument(node, given, body, memory);
    if (error) throw TrawlError.fromData(error);
    const { index, id, routing } = given;
    if (isDropped) return { index, id: id ?? "", routing, status: 200, json: `${droppedReply(index, id)}}` };
    // As in Elasticsearch, a write that came without an id overwrites nothing, unless it was given a version too.
    const isCreate = id === undefined && (changed.modifiers.version ?? changed.modifiers.ifSeqNo) === undefined;
    const action = { ...changed, index: changed.index!, kind: isCreate ? "create" : changed.kind };
    const write = { ...checkWrite(action, source, node.clock.now()), sourceFilter };
    const target = await readyTarget(node, action, write, permittedTarget(node, action, write));
    return placeWrite(node, target, write, options);
  });
}

/** Reads the document, updates it, takes the result through the pipelines, and writes it if nobody has come between. */
export async function updateThroughPipelines(
  node: NodeServices,
  action: SingleAction,
  target: DocumentTarget,
  write: CheckedWrite,
  options: WriteOptions,
): Promise<WrittenDocument> {
  const retries = Math.min(Math.max(action.modifiers.retryOnConflict ?? 0, LEAST_RETRIES), MOST_RETRIES);
  for (let attempt = 0; ; attempt++) {
    try {
      return await updateOnce(node, action, target, write, options);
    } catch (error) {
      if (write.conditions || attempt === retries || TrawlError.from(error).type !== CONFLICT) throw error;
    }
  }
}

async function updateOnce(
  node: NodeServices,
  action: SingleAction,
  target: DocumentTarget,
  write: CheckedWrite,
  options: WriteOptions,
): Promise<WrittenDocument> {
  const { index } = target;
  const { id, sourceFilter } = write;
  const routing = routingFor(target, id, write.routing);
  const refusal = (status: number, type: string, problem: string): TrawlError => {
    const details = { index_uuid: index.uuid, shard: String(shardFor(index, id, routing)), index: index.name };
    return new TrawlError(status, type, `[${id}]: ${problem}`, details);
  };
  const address = { index: index.name, id, routing, version: undefined };
  const { document } = await getDocument(unrestricted(node), address, REALTIME);
  if (document && isObject(index.mapping._source) && index.mapping._source.enabled === false) {
    throw refusal(400, "document_source_missing_exception", "document source missing");
  }
  // Only the bytes of the views are to be copied.
  const current: StoredDocument | undefined = document && { ...document, source: new Uint8Array(document.source) };
  const trial = { body: new Uint8Array(write.body), current, index: index.name, id, now: node.clock.now() };
  const outcome = await node.ingest.run((worker, head) => worker.call(tryUpdateTask, { ...head, ...trial }));
  if (outcome.kind === "missing") throw refusal(404, "document_missing_exception", "document missing");
  const conflict = findConflict(write, current, current?.version);
  if (conflict !== undefined) throw refusal(409, CONFLICT, `version conflict, ${conflict}`);
  if (outcome.kind === "noop") {
    const result = { version: -1, seqNo: -2, primaryTerm: 0, ...current, result: "noop" as const };
    const json = `${new WriteReply(index, NOTHING_COPIED).open(JSON.stringify(id), result, sourceFilter)}}`;
    return { index: index.name, id, routing, status: 200, json };
  }
  const unchanged = current && { ifSeqNo: current.seqNo, ifPrimaryTerm: current.primaryTerm };
  if (outcome.kind === "delete") {
    const deletion = { ...action, kind: "delete" as const, modifiers: { ...unchanged } };
    return placeWrite(node, target, checkWrite(deletion, new Uint8Array(0), trial.now), options);
  }
  const whole: SingleAction = {
    ...action,
    kind: current ? "index" : "create",
    routing: write.routing ?? current?.routing,
    modifiers: { ...unchanged },
  };
  return indexThroughPipelines(node, whole, outcome.source, options, sourceFilter);
}
