import { illegalArgument, illegalState, TrawlError } from "../../base/errors.js";
import { NO_PIPELINE } from "../../cluster/pipelines.js";
import { IngestDocument, METADATA_FIELDS } from "../../ingest/ingest-document.js";
import { failureOf, metered, parsedBytes, readJson, writeJson } from "../../ingest/limits.js";
import type { PipelineStore } from "../../ingest/pipeline-store.js";
import { PipelineRunner } from "../../ingest/run-pipeline.js";
import { newTally, tallied } from "../../ingest/stats.js";
import { skipValue } from "../../mapping/source/json-bytes.js";
import { parseUpdateBody } from "../../mapping/source/update-body.js";
import { JavaMap } from "../../script/values.js";
import { currentBudget, OverBudget } from "../../search/query-budget.js";
import type { WriteAction } from "../documents/write-action.js";
import { checkDocumentSize } from "../documents/write-limits.js";
import type { IndexPipelines, IngestOutcome, IngestRequest, IngestResult } from "./ingest-tasks.js";
import { metadataText, putMetadata, takeMetadata } from "./write-metadata.js";

interface Ingested {
  readonly source: Uint8Array;
  readonly outcome?: IngestOutcome;
}

/** Stands in a bulk for the source of an item that is not to be written. */
const NO_SOURCE = Buffer.from("{}");
const MAX_REDIRECTS = 10;

/** The error with which one write fails. Any other, such as a passing lack of memory, fails the request. */
function itemFailure(error: unknown): TrawlError {
  if (error instanceof OverBudget && error.details.durability === "PERMANENT") {
    return new TrawlError(
      413,
      "content_too_long_exception",
      "the document is too large for a pipeline with this node's [memory.limit]",
    );
  }
  const failure = error instanceof TrawlError && error.status === 413 ? error : failureOf(error);
  if (!failure) throw error;
  return failure;
}

/** Takes each write through the pipelines that it and its indices ask for. */
export class WriteIngester {
  readonly #runner: PipelineRunner;
  readonly #assumed = new Set<string>();
  readonly #total = newTally();

  constructor(
    private readonly request: IngestRequest,
    store: PipelineStore,
  ) {
    this.#runner = new PipelineRunner(store.find);
  }

  report(): Pick<IngestResult, "assumed" | "total" | "tallies"> {
    return { assumed: this.#assumed, total: this.#total, tallies: this.#runner.tallies };
  }

  ingest(action: WriteAction, body: Uint8Array): Ingested {
    if (action.kind === "delete" || action.index === undefined || body.length === 0) return { source: body };
    try {
      const settings = this.#pipelinesOf(action.index);
      if (settings.error) return { source: NO_SOURCE, outcome: { action, error: settings.error } };
      const first = action.modifiers.pipeline || settings.default;
      if ((first ?? NO_PIPELINE) === NO_PIPELINE && settings.final === undefined) return { source: body };
      checkDocumentSize(body, this.request.limits);
      if (action.kind !== "update") return this.#transform(action, body, first, settings.final);
      const { upsertAt } = parseUpdateBody(body);
      if (upsertAt === undefined) return { source: body };
      const end = skipValue(body, upsertAt);
      const upsert = this.#transform(action, body.subarray(upsertAt, end), first, settings.final);
      if (upsert.outcome) return upsert;
      return { source: Buffer.concat([body.subarray(0, upsertAt), upsert.source, body.subarray(end)]) };
    } catch (error) {
      return { source: NO_SOURCE, outcome: { action, error: itemFailure(error).toData() } };
    }
  }

  #transform(action: WriteAction, source: Uint8Array, first?: string, final?: string): Ingested {
    const heldBytes = parsedBytes(source);
    currentBudget().hold(heldBytes);
    try {
      const ctx = readJson(source);
      if (!(ctx instanceof JavaMap)) throw illegalArgument("the document must be an object");
      putMetadata(ctx, action);
      const document = new IngestDocument(ctx, this.request.now, this.#runner.call);
      tallied(this.#total, () => metered(() => this.#travel(document, action, first, final)));
      if (document.halt === "dropped") return { source: NO_SOURCE, outcome: { action, isDropped: true } };
      const changed = takeMetadata(ctx, action);
      if (changed !== action && action.kind === "update") {
        throw illegalArgument("a pipeline cannot change the metadata of an upsert in a bulk");
      }
      for (const key of METADATA_FIELDS) ctx.delete(key);
      const written = Buffer.from(writeJson(ctx));
      checkDocumentSize(written, this.request.limits);
      return { source: written, outcome: changed === action ? undefined : { action: changed } };
    } finally {
      currentBudget().free(heldBytes);
    }
  }

  /** A new index brings its own final pipeline, and after `reroute` its default one too. */
  #travel(document: IngestDocument, action: WriteAction, first?: string, final?: string): void {
    const visited = [action.index!];
    for (let index; (index = this.#run(first, document)) !== visited.at(-1);) {
      if (document.halt === "dropped") return;
      if (visited.includes(index) || visited.length > MAX_REDIRECTS) {
        const path = [...visited, index].join(", ");
        throw illegalState(
          `index cycle detected while processing pipeline [${first}] for document [${action.id ?? null}]: [${path}]`,
        );
      }
      visited.push(index);
      const settings = this.#pipelinesOf(index);
      first = document.halt === "rerouted" ? settings.default : undefined;
      final = settings.final;
      document.halt = undefined;
    }
    if (document.halt === "dropped") return;
    document.halt = undefined;
    const index = this.#run(final, document);
    if (index === visited.at(-1)) return;
    throw illegalState(
      `final pipeline [${final}] can't change the target index (from [${visited.at(-1)}] to [${index}]) for document [${action.id ?? null}]`,
    );
  }

  /** Returns the document's index. */
  #run(id: string | undefined, document: IngestDocument): string {
    if (id !== undefined && id !== NO_PIPELINE && !this.#runner.call(id, document)) {
      throw illegalArgument(`pipeline with id [${id}] does not exist`);
    }
    const index = metadataText(document.ctx, "_index");
    if (!index) throw illegalArgument("[_index] cannot be removed or empty");
    return index;
  }

  #pipelinesOf(name: string): IndexPipelines {
    const known = this.request.indices.get(name);
    if (known) return known;
    if (!this.request.mayAssume) throw illegalState(`the pipelines choose another index each time, now [${name}]`);
    this.#assumed.add(name);
    return {};
  }
}
