import { TrawlError, validationError, type ErrorData } from "../../base/errors.js";
import { KIB, MIB } from "../../base/units.js";
import type { IndexMetadata } from "../../cluster/cluster-state.js";
import type { DocumentTarget } from "../../cluster/index-resolver.js";
import { shardFor } from "../../cluster/routing.js";
import type { SourceFilter } from "../../mapping/source/source-filter.js";
import type { StoredScripts } from "../../script/script.js";
import { WriteBatchBuilder } from "../../shards/write-batch.js";
import type { IngestOutcome } from "../ingest/ingest-tasks.js";
import type { BulkDefaults } from "./action-line.js";
import { BulkReader } from "./bulk-reader.js";
import { withDefaultTimestamp } from "./default-timestamp.js";
import { seriesWrite, type SeriesRules } from "./series-id.js";
import { checkDocumentSize, tooManyActions, type WriteLimits } from "./write-limits.js";
import {
  checkWrite,
  mayCreateIndex,
  namesPipeline,
  WRITE_KINDS,
  type Creation,
  type WriteAction,
} from "./write-action.js";
import { refusalOf, type WriteRefusals } from "./write-privileges.js";
import { checkTarget, routingFor } from "./write-target.js";

/** What a name in a bulk stands for. With neither key, there is no such index. */
export interface Resolution {
  readonly target?: DocumentTarget;
  readonly series?: SeriesRules;
  readonly error?: ErrorData;
  /** Only if the caller may not make every kind of write. */
  readonly refusals?: WriteRefusals;
}

export interface SplitRequest {
  readonly body: Uint8Array;
  readonly defaults: BulkDefaults;
  readonly resolutions: ReadonlyMap<string, Resolution>;
  readonly now: number;
  readonly limits: WriteLimits;
  readonly scripts?: StoredScripts;
  /** By item, once the body has been through its pipelines. */
  readonly ingested?: ReadonlyMap<number, IngestOutcome>;
}

/** What the reply needs to know of the request. It is laid out in columns, which cross a thread cheaply. */
export interface BulkPlan {
  /** By item: its place in `WRITE_KINDS`. */
  readonly kinds: Uint8Array;
  /** By item: its batch, or -1 if it is in `rejections` or `dropped`. Within a batch, items keep their order. */
  readonly batchNumbers: Int32Array;
  /** The items' ids as JSON, one to a line. */
  readonly ids: string;
  /** By batch. Those of one shard must be applied in this order. */
  readonly shards: readonly { readonly index: IndexMetadata; readonly shard: number }[];
  /** By batch: how many items it has. */
  readonly batchSizes: readonly number[];
  readonly rejections: ReadonlyMap<number, { readonly index: string; readonly error: ErrorData }>;
  /** The index of each item that a pipeline has dropped. */
  readonly dropped: ReadonlyMap<number, string>;
  readonly sourceFilters: ReadonlyMap<number, SourceFilter>;
}

export type SplitResult =
  | { readonly kind: "split"; readonly plan: BulkPlan; readonly batches: readonly Uint8Array[] }
  /** Resolve these names, creating what each allows, and try again. The body is handed back. */
  | { readonly kind: "unresolved"; readonly names: ReadonlyMap<string, Creation>; readonly body: Uint8Array }
  /** An action names a pipeline. */
  | { readonly kind: "to-ingest"; readonly body: Uint8Array };

// However large the bulk, what its primaries and replicas hold of it at once is one batch each.
const MAX_BATCH_BYTES = 2 * MIB;
const MAX_BATCH_ITEMS = 10_000;
const SMALL_BATCH_BYTES = KIB;
// Generated ids make a batch a little larger than its lines.
const BATCH_GROWTH = 1.125;

class Splitter {
  readonly #kinds: number[] = [];
  readonly #batchNumbers: number[] = [];
  readonly #ids: string[] = [];
  readonly #rejections = new Map<number, { index: string; error: ErrorData }>();
  readonly #dropped = new Map<number, string>();
  readonly #sourceFilters = new Map<number, SourceFilter>();
  readonly #shards: { index: IndexMetadata; shard: number }[] = [];
  readonly #builders: WriteBatchBuilder[] = [];
  /** By index UUID and shard, since two names may lead to one index, whose writes must stay in order. */
  readonly #batchOfShard = new Map<string, (number | undefined)[]>();
  readonly #unresolved = new Map<string, Creation>();

  constructor(private readonly request: SplitRequest) {}

  add(action: WriteAction, document: Uint8Array): void {
    const item = this.#kinds.length;
    if (!action.index) throw validationError("index is missing");
    if (item === this.request.limits.maxBulkActions) throw tooManyActions(this.request.limits);
    this.#kinds.push(WRITE_KINDS.indexOf(action.kind));
    const ingested = this.request.ingested?.get(item);
    if (ingested?.error) return this.#reject(item, action.index, action, ingested.error);
    if (ingested?.isDropped) return this.#drop(item, action.index, action);
    this.#placeOrReject(item, ingested?.action.index ?? action.index, ingested?.action ?? action, document);
  }

  #placeOrReject(item: number, name: string, action: WriteAction, document: Uint8Array): void {
    try {
      this.#place(item, name, action, document);
    } catch (error) {
      this.#reject(item, name, action, TrawlError.from(error).toData());
    }
  }

  finish(): SplitResult {
    if (this.#kinds.length === 0) throw validationError("no requests added");
    if (this.#unresolved.size > 0) return { kind: "unresolved", names: this.#unresolved, body: this.request.body };
    const plan = {
      kinds: new Uint8Array(this.#kinds),
      batchNumbers: new Int32Array(this.#batchNumbers),
      ids: this.#ids.join("\n"),
      shards: this.#shards,
      batchSizes: this.#builders.map(({ count }) => count),
      rejections: this.#rejections,
      dropped: this.#dropped,
      sourceFilters: this.#sourceFilters,
    };
    return { kind: "split", plan, batches: this.#builders.map((builder) => builder.finish()) };
  }

  #place(item: number, name: string, action: WriteAction, document: Uint8Array): void {
    checkDocumentSize(document, this.request.limits);
    let write = checkWrite(action, document, this.request.now, this.request.scripts);
    const resolution = this.request.resolutions.get(name);
    if (!resolution && this.#unresolved.get(name) !== "anything") {
      this.#unresolved.set(name, mayCreateIndex(action, write) || (this.#unresolved.get(name) ?? false));
    }
    if (!resolution || this.#unresolved.size > 0) return;
    const error = resolution.error ?? (resolution.refusals && refusalOf(resolution.refusals, write));
    if (error) return this.#reject(item, name, action, error);
    const target = checkTarget(resolution.target, name, action);
    write = withDefaultTimestamp(target, write, this.request.now);
    if (resolution.series) write = seriesWrite(resolution.series, write);
    const routing = routingFor(target, write.id, write.routing);
    const batch = this.#batchFor(target.index, shardFor(target.index, write.id, routing), document.length);
    this.#builders[batch].add(routing === write.routing ? write : { ...write, routing });
    this.#batchNumbers.push(batch);
    this.#ids.push(write.generatedId ? `"${write.id}"` : JSON.stringify(write.id));
    if (write.sourceFilter) this.#sourceFilters.set(item, write.sourceFilter);
  }

  #reject(item: number, index: string, action: WriteAction, error: ErrorData): void {
    this.#batchNumbers.push(-1);
    this.#ids.push(JSON.stringify(action.id ?? null));
    this.#rejections.set(item, { index, error });
  }

  #drop(item: number, index: string, action: WriteAction): void {
    this.#batchNumbers.push(-1);
    this.#ids.push(JSON.stringify(action.id ?? null));
    this.#dropped.set(item, index);
  }

  #batchFor(index: IndexMetadata, shard: number, documentBytes: number): number {
    let batches = this.#batchOfShard.get(index.uuid);
    if (!batches) this.#batchOfShard.set(index.uuid, (batches = []));
    const batch = batches[shard];
    if (batch !== undefined) {
      const { count, length } = this.#builders[batch];
      if (count < MAX_BATCH_ITEMS && length + documentBytes <= MAX_BATCH_BYTES) return batch;
    }
    return (batches[shard] = this.#newBatch(index, shard));
  }

  #newBatch(index: IndexMetadata, shard: number): number {
    // Most bulks go to one index, so its batches start at their likely size. Those of other indices grow.
    const share = this.#batchOfShard.size === 1 ? this.request.body.length / index.numberOfShards : 0;
    this.#builders.push(
      new WriteBatchBuilder(Math.min(Math.ceil(share * BATCH_GROWTH), MAX_BATCH_BYTES) + SMALL_BATCH_BYTES),
    );
    return this.#shards.push({ index, shard }) - 1;
  }
}

/** Sorts a bulk's writes into batches, each for one shard. A bad write fails alone; a bad action line fails them all. */
export function splitBulk(request: SplitRequest): SplitResult {
  const reader = new BulkReader(request.body, request.defaults);
  const splitter = new Splitter(request);
  for (let action = reader.action(); action; action = reader.action()) {
    if (!request.ingested && namesPipeline(action)) return { kind: "to-ingest", body: request.body };
    splitter.add(action, reader.document(action));
  }
  return splitter.finish();
}
