import { illegalArgument, type TrawlError } from "../base/errors.js";
import { stringifyJson, type JsonObject } from "../base/json.js";
import { JavaMap, toText, type Value } from "../script/values.js";
import { currentBudget } from "../search/query-budget.js";
import { IngestDocument, METADATA_FIELDS } from "./ingest-document.js";
import { failureOf, metered, parsedBytes, readJson, writeJson } from "./limits.js";
import { Options } from "./options.js";
import type { PipelineStore } from "./pipeline-store.js";
import type { Pipeline, Step } from "./pipeline.js";
import { CYCLE_DETECTED, PipelineRunner, type Tracer } from "./run-pipeline.js";

export interface Simulation {
  readonly body: Uint8Array;
  /** Of a stored pipeline. Without it the body has one. */
  readonly id: string | undefined;
  readonly verbose: boolean;
  readonly now: number;
}

/** The reply is held as pieces, joined, and as bytes. */
const REPLY_COPIES = 4;

/** Returns the reply as JSON. */
export function simulate({ body, id, verbose, now }: Simulation, store: PipelineStore): string {
  const json = readJson(body);
  currentBudget().hold(parsedBytes(body));
  if (!(json instanceof JavaMap)) throw illegalArgument("the request body must be an object");
  const request = new Options(json);
  const pipeline =
    id === undefined
      ? metered(() => store.compile("_simulate_pipeline", request.map("pipeline") ?? request.missing("pipeline")))
      : store.find(id);
  if (!pipeline) throw illegalArgument(`pipeline [${id}] does not exist`);
  const docs = request.list("docs") ?? request.missing("docs");
  if (docs.length === 0) throw illegalArgument("must specify at least one document in [docs]");
  const results = docs.map(contextOf).map((ctx) => {
    const tracer = verbose ? new StepResults() : undefined;
    const runner = new PipelineRunner(store.find, tracer);
    return simulateOne(pipeline, new IngestDocument(ctx, now, runner.call), runner, tracer);
  });
  return `{"docs":[${results.join(",")}]}`;
}

function contextOf(doc: Value): JavaMap {
  if (!(doc instanceof JavaMap)) throw illegalArgument("malformed [docs] section, should include an inner object");
  const options = new Options(doc);
  const ctx = options.map("_source") ?? options.missing("_source");
  for (const key of METADATA_FIELDS) {
    const value = doc.get(key) ?? (key === "_index" || key === "_id" ? key : null);
    if (value === null) ctx.delete(key);
    else ctx.set(key, key === "_id" || key === "_routing" || key === "_index" ? toText(value) : value);
  }
  return ctx;
}

function simulateOne(
  pipeline: Pipeline,
  document: IngestDocument,
  runner: PipelineRunner,
  tracer?: StepResults,
): string {
  try {
    metered(() => runner.run(pipeline, document));
    if (!tracer) return document.halt === "dropped" ? "null" : `{"doc":${renderDocument(document)}}`;
  } catch (thrown) {
    const error = failureOf(thrown);
    if (!error) throw thrown;
    if (!tracer?.hasReported(error)) return held(stringifyJson(errorJson(error)));
  }
  return `{"processor_results":[${tracer.results.join(",")}]}`;
}

function held(text: string): string {
  currentBudget().hold(REPLY_COPIES * text.length);
  return text;
}

function errorJson(error: TrawlError): JsonObject {
  return { error: error.toResponse().error };
}

function renderDocument(document: IngestDocument): string {
  const json = new JavaMap();
  for (const key of METADATA_FIELDS) {
    const value = document.ctx.get(key);
    if (value !== null) json.set(key, value instanceof JavaMap ? value : toText(value));
  }
  json.set("_source", document.source());
  json.set("_ingest", document.ingest);
  return held(writeJson(json));
}

class StepResults implements Tracer {
  readonly results: string[] = [];
  #lastReported: string | undefined;

  /** One that ends the document, such as a bound that was passed, may belong to no step. */
  hasReported(error: TrawlError): boolean {
    return this.#lastReported === error.message;
  }

  skipped(step: Step): void {
    this.#add(step, "skipped");
  }

  trace(step: Step, document: IngestDocument, process: () => void): void {
    const mark = this.results.length;
    // The steps of the pipeline that it calls speak for it.
    const isCall = step.type === "pipeline";
    if (isCall) this.#add(step, "success");
    try {
      process();
    } catch (thrown) {
      const error = failureOf(thrown);
      const isOwn = !isCall || this.results.length === mark + 1 || error?.message.startsWith(CYCLE_DETECTED);
      if (error && isOwn) {
        this.results.length = mark;
        this.#lastReported = error.message;
        if (step.ignoreFailure) this.#add(step, "error_ignored", { ignored_error: errorJson(error) }, document);
        else this.#add(step, "error", errorJson(error));
      }
      throw thrown;
    }
    if (isCall) return;
    if (document.halt === "dropped") this.#add(step, "dropped");
    else this.#add(step, "success", {}, document);
  }

  #add(
    { type, description, tag, condition }: Step,
    status: string,
    more?: JsonObject,
    document?: IngestDocument,
  ): void {
    const verdict = condition && { condition: condition.source, result: status !== "skipped" };
    const json = held(stringifyJson({ processor_type: type, status, description, tag, if: verdict, ...more }));
    this.results.push(document ? `${json.slice(0, -1)},"doc":${renderDocument(document)}}` : json);
  }
}
