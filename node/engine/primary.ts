import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { noteProgress } from "../base/progress.js";
import { levelReached } from "../base/slow-thresholds.js";
import { MIB } from "../base/units.js";
import type { SourceDocument } from "../mapping/mapping.js";
import { ParsedDocument } from "../mapping/parsed-document.js";
import { applyUpdate, type UpdateOutcome } from "../mapping/source/apply-update.js";
import type { CompiledIndex } from "./compiled-index.js";
import type {
  DeleteOperation,
  IndexOperation,
  Operation,
  RunningBatch,
  WriteRequest,
  WriteResult,
} from "./operation.js";
import { encodeSkipped } from "./request-table.js";
import { expectReturnedSource } from "./returned-sources.js";
import type { LiveDocument, ShardContents } from "./shard-contents.js";
import type { ShardStorage } from "./shard-storage.js";
import { findConflict, nextVersion } from "./versioning.js";
import type { WriterHost } from "./writer-host.js";

/** The request has fields that the mapping lacks, and has changed nothing. */
interface NeedsFields {
  readonly result: "needs_fields";
  readonly addition: JsonObject;
}

export function failedWrite(error: unknown): WriteResult {
  return { result: "failed", error: TrawlError.from(error).toData() };
}

const UNKNOWN_OUTCOME = "the write was sent again, and the shard can no longer tell whether it was applied before";
/** What Elasticsearch reports for an upsert that its script called off. */
const NEVER_WRITTEN = { version: -1, seqNo: -2, primaryTerm: 0, source: undefined };
/** Merged, in the write buffer, as a log record, and as that is read back for a replica. */
const UPDATE_COPIES = 4;
const parsed = new ParsedDocument();

/**
 * Decides what each request does, numbers it, applies it and logs it. A request that is at fault fails alone, before
 * it takes a sequence number. Whatever is thrown from here comes from storage, and must fail the shard.
 */
export class Primary {
  readonly counts = { index_failed: 0, noop_update_total: 0 };
  /** Nothing while the copy is a replica. */
  term: number | undefined;
  private readonly contents: ShardContents;
  /** What a script decided for a request that then had to wait for new fields. It does not run again. */
  readonly #decided = new WeakMap<WriteRequest, { seqNo: number | undefined; outcome: UpdateOutcome }>();

  constructor(
    private readonly storage: ShardStorage,
    private readonly shard: number,
    private readonly memory: MemoryLedger,
    private readonly host: Pick<WriterHost, "clock" | "runUpdateScript" | "slowWrite">,
  ) {
    this.contents = storage.contents;
  }

  /** Gives a batch that was sent before the results of what was applied then, so that only its rest is executed. */
  recall(batch: RunningBatch): void {
    const { id, requests, results } = batch;
    if (!id || results.length > 0) return;
    const known = this.storage.requests.recall(id);
    if (!known) {
      const unknown = failedWrite(new TrawlError(503, "unavailable_shards_exception", UNKNOWN_OUTCOME));
      while (results.length < requests.length) results.push(unknown);
      return;
    }
    for (const result of known) results.push(this.#withSource(requests[results.length], result));
    batch.loggedCount = results.length;
  }

  /** Executes the batch's first request that has no result, or returns the fields that it needs first. */
  executeNext(batch: RunningBatch, now: number): JsonObject | undefined {
    parsed.memory = this.memory;
    const { index } = this.storage;
    const request = batch.requests[batch.results.length];
    const startedAt = index.settings.slowLog.thresholds.length > 0 ? this.host.clock.elapsed() : undefined;
    try {
      const result = this.#execute(batch, request, index, now);
      if (result.result === "needs_fields") return result.addition;
      batch.results.push(result);
      if (startedAt !== undefined && request.kind !== "delete") this.#noteIfSlow(request, index, startedAt);
      return undefined;
    } finally {
      parsed.finish();
    }
  }

  #noteIfSlow(request: WriteRequest, { schema, settings }: CompiledIndex, startedAt: number): void {
    const { thresholds, sourceBytes } = settings.slowLog;
    const tookMillis = this.host.clock.elapsed() - startedAt;
    const threshold = levelReached(thresholds, tookMillis);
    if (!threshold) return;
    this.host.slowWrite?.({ request, index: schema.name, shard: this.shard, threshold, tookMillis, sourceBytes });
  }

  /** The source that an update returns is not remembered, so it is shown only if nothing has replaced it. */
  #withSource({ id, returnSource }: WriteRequest, result: WriteResult): WriteResult {
    const live = returnSource ? this.contents.find(id) : undefined;
    if (result.result === "failed" || live?.seqNo !== result.seqNo) return result;
    return { ...result, source: new Uint8Array(this.contents.read(live).source) };
  }

  #log(batch: RunningBatch, operation: Operation): void {
    const { id, results, loggedCount } = batch;
    if (id && loggedCount < results.length) operation.skipped = encodeSkipped(results.slice(loggedCount));
    batch.loggedCount = results.length + 1;
    this.storage.log(operation, id);
  }

  #execute(batch: RunningBatch, request: WriteRequest, index: CompiledIndex, now: number): WriteResult | NeedsFields {
    const live = request.generatedId ? undefined : this.contents.find(request.id);
    if (request.kind === "update") return this.#update(batch, request, index, live, now);
    const lastVersion = this.#lastVersion(request, live, now);
    const conflict = findConflict(request, live, lastVersion);
    if (conflict !== undefined) return this.#conflict(request, index, conflict);
    const version = nextVersion(request, lastVersion);
    if (request.kind === "delete") return this.#delete(batch, request.id, version, live, now);
    return this.#index(batch, request, request.body, request.routing, version, index, live);
  }

  #lastVersion(request: WriteRequest, live: LiveDocument | undefined, now: number): number | undefined {
    return live || request.generatedId ? live?.version : this.contents.tombstones.version(request.id, now);
  }

  #update(
    batch: RunningBatch,
    request: WriteRequest,
    index: CompiledIndex,
    live: LiveDocument | undefined,
    now: number,
  ): WriteResult | NeedsFields {
    const { id } = request;
    if (live && !index.mapping.source.enabled) {
      return this.#refuse(index, 400, "document_source_missing_exception", `[${id}]: document source missing`);
    }
    const current = live && this.contents.read(live);
    // A batch of small updates can take long, if their documents are large.
    noteProgress();
    let update;
    try {
      if (current && current.source.length >= MIB) this.#expectCopies(current.source.length);
      if (current && request.returnSource) expectReturnedSource(this.memory, batch, request, current.source);
      const decided = this.#decided.get(request);
      update = decided && decided.seqNo === live?.seqNo ? decided.outcome : applyUpdate(request.body, current?.source);
      if (update.kind === "script") {
        const { host } = this;
        update = host.runUpdateScript({
          ...update,
          index: index.schema.name,
          id,
          current,
          now: host.clock.now(),
          batch,
        });
      }
    } catch (error) {
      return failedWrite(error);
    }
    if (update.kind === "missing") {
      return this.#refuse(index, 404, "document_missing_exception", `[${id}]: document missing`);
    }
    const lastVersion = this.#lastVersion(request, live, now);
    const conflict = findConflict(request, live, lastVersion);
    if (conflict !== undefined) return this.#conflict(request, index, conflict);
    if (update.kind === "delete") return this.#delete(batch, id, nextVersion(request, lastVersion), live, now);
    if (update.kind === "noop") {
      const { version, seqNo, primaryTerm, source } = current ?? NEVER_WRITTEN;
      this.counts.noop_update_total++;
      const shown = request.returnSource && source ? new Uint8Array(source) : undefined;
      return { result: "noop", version, seqNo, primaryTerm, source: shown };
    }
    const routing = request.routing ?? current?.routing;
    const result = this.#index(batch, request, update.source, routing, nextVersion(request, lastVersion), index, live);
    if (result.result === "needs_fields") this.#decided.set(request, { seqNo: live?.seqNo, outcome: update });
    return result;
  }

  /** Admission saw only the small request, and not the document that it rewrites. */
  #expectCopies(sourceBytes: number): void {
    this.memory.relieve();
    this.memory.reserve("write_buffers", UPDATE_COPIES * sourceBytes, "update").release();
  }

  #index(
    batch: RunningBatch,
    { id, returnSource, dynamicTemplates }: WriteRequest,
    source: Uint8Array,
    routing: string | undefined,
    version: number,
    index: CompiledIndex,
    live: LiveDocument | undefined,
  ): WriteResult | NeedsFields {
    const primaryTerm = this.term!;
    const seqNo = this.contents.maxSeqNo + 1;
    const replaces = live !== undefined;
    const operation: IndexOperation = { kind: "index", id, routing, version, seqNo, primaryTerm, source, replaces };
    const scanned = this.contents.scan(index.mapping, operation);
    const obstacle = scanned
      ? undefined
      : this.#parse(index, dynamicTemplates ? { ...operation, dynamicTemplates } : operation);
    if (obstacle) return obstacle;
    this.contents.index(operation, scanned ?? parsed, live);
    this.#log(batch, operation);
    const shown = returnSource ? new Uint8Array(source) : undefined;
    return { result: live ? "updated" : "created", version, seqNo, primaryTerm, source: shown };
  }

  /** Fills `parsed`, or tells why it could not. */
  #parse({ mapping }: CompiledIndex, document: SourceDocument): WriteResult | NeedsFields | undefined {
    try {
      const addition = mapping.parseDocument(document, parsed);
      if (addition) return { result: "needs_fields", addition };
      parsed.expectIndexing();
      return undefined;
    } catch (error) {
      this.counts.index_failed++;
      return failedWrite(error);
    }
  }

  #delete(batch: RunningBatch, id: string, version: number, live: LiveDocument | undefined, now: number): WriteResult {
    const primaryTerm = this.term!;
    const seqNo = this.contents.maxSeqNo + 1;
    const operation: DeleteOperation = {
      kind: "delete",
      id,
      version,
      seqNo,
      primaryTerm,
      replaces: live !== undefined,
    };
    this.contents.delete(operation, live, now);
    this.#log(batch, operation);
    return { result: live ? "deleted" : "not_found", version, seqNo, primaryTerm, source: undefined };
  }

  #conflict({ id, kind }: WriteRequest, index: CompiledIndex, conflict: string): WriteResult {
    if (kind !== "delete") this.counts.index_failed++;
    return this.#refuse(index, 409, "version_conflict_engine_exception", `[${id}]: version conflict, ${conflict}`);
  }

  /** Plain data from the start: a bulk may hold thousands of conflicts, and a stack trace costs more than a write. */
  #refuse({ schema }: CompiledIndex, status: number, type: string, reason: string): WriteResult {
    const details = { index_uuid: schema.uuid, shard: String(this.shard), index: schema.name };
    return { result: "failed", error: { status, type, reason, details } };
  }
}
