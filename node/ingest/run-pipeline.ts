import { illegalState, type TrawlError } from "../base/errors.js";
import { meter } from "../script/meter.js";
import type { Value } from "../script/values.js";
import type { IngestDocument } from "./ingest-document.js";
import { failureOf } from "./limits.js";
import type { Pipeline, Step } from "./pipeline.js";
import { newPipelineTally, tallied, type PipelineTally, type Tally } from "./stats.js";

/** Hears of each step, for a verbose simulation. */
export interface Tracer {
  skipped(step: Step): void;
  /** Calls `process`, and throws what it throws. */
  trace(step: Step, document: IngestDocument, process: () => void): void;
}

export const CYCLE_DETECTED = "Cycle detected for pipeline: ";
const MAX_PIPELINE_DEPTH = 100;
/** On the document's meter, so that pipelines that each call the next twice come to an end. */
const STEP_COST = 50;

/** Where each failure began. */
const origins = new WeakMap<TrawlError, { readonly step: Step; readonly pipeline: Value }>();

/** Runs pipelines on documents, one at a time. */
export class PipelineRunner {
  readonly tallies = new Map<string, PipelineTally>();
  readonly #running: string[] = [];

  constructor(
    private readonly find: (id: string) => Pipeline | undefined,
    private readonly tracer?: Tracer,
  ) {}

  /** False if there is no such pipeline. */
  readonly call = (id: string, document: IngestDocument): boolean => {
    const pipeline = this.find(id);
    if (pipeline) this.run(pipeline, document);
    return pipeline !== undefined;
  };

  run({ id, steps, onFailure }: Pipeline, document: IngestDocument): void {
    if (this.#running.includes(id)) throw illegalState(CYCLE_DETECTED + id);
    if (this.#running.length === MAX_PIPELINE_DEPTH) {
      throw illegalState(`Too many nested pipelines. Cannot have more than ${MAX_PIPELINE_DEPTH} nested pipelines`);
    }
    let tally = this.tallies.get(id);
    if (!tally) this.tallies.set(id, (tally = newPipelineTally(steps.length)));
    this.#running.push(id);
    const outer = document.ingest.set("pipeline", id);
    try {
      tallied(tally, () => {
        try {
          runSteps(steps, document, this.tracer, tally.steps);
        } catch (error) {
          recover(error, onFailure, document, this.tracer);
        }
      });
    } finally {
      this.#running.pop();
      if (outer === null) document.ingest.delete("pipeline");
      else document.ingest.set("pipeline", outer);
      if (document.halt === "terminated") document.halt = undefined;
    }
  }
}

function runSteps(steps: readonly Step[], document: IngestDocument, tracer?: Tracer, tallies?: readonly Tally[]): void {
  for (let i = 0; i < steps.length && !document.halt; i++) runStep(steps[i], document, tracer, tallies?.[i]);
}

/** As in Elasticsearch, a processor's own `on_failure` and `ignore_failure` do not cover its condition. */
export function runStep(step: Step, document: IngestDocument, tracer?: Tracer, tally?: Tally): void {
  meter.spend(STEP_COST);
  const traced = (work: () => void): void => (tracer ? tracer.trace(step, document, work) : work());
  try {
    if (step.condition && !step.condition.holds(document)) return tracer?.skipped(step);
  } catch (error) {
    traced(() => {
      throw located(error, step, document);
    });
  }
  try {
    tallied(tally, () => traced(() => step.process(document)));
  } catch (error) {
    if (step.ignoreFailure && failureOf(error)) return;
    recover(located(error, step, document), step.onFailure, document, tracer);
  }
}

function located(error: unknown, step: Step, { ingest }: IngestDocument): unknown {
  const failure = failureOf(error);
  if (failure && !origins.has(failure)) origins.set(failure, { step, pipeline: ingest.get("pipeline") });
  return failure ?? error;
}

function recover(error: unknown, handlers: Step["onFailure"], document: IngestDocument, tracer?: Tracer): void {
  const failure = failureOf(error);
  if (!failure || !handlers) throw error;
  const origin = origins.get(failure);
  const facts: [string, Value][] = [
    ["on_failure_message", (failure.cause ?? failure).message],
    ["on_failure_processor_type", origin?.step.type ?? null],
    ["on_failure_processor_tag", origin?.step.tag ?? null],
    ["on_failure_pipeline", origin?.pipeline ?? null],
  ];
  const { ingest } = document;
  const outer = facts.map(([key, value]) => [key, ingest.set(key, value)]);
  try {
    runSteps(handlers, document, tracer);
  } finally {
    for (const [key, value] of outer) {
      if (value === null) ingest.delete(key);
      else ingest.set(key, value);
    }
  }
}
