import { sumBy } from "../../base/sum.js";
import type { StoredPipeline } from "../../cluster/pipelines.js";
import { claim, metered, parsedBytes, readJson } from "../../ingest/limits.js";
import { PipelineStore } from "../../ingest/pipeline-store.js";
import { applyUpdate, type UpdateOutcome } from "../../mapping/source/apply-update.js";
import { writeValue } from "../../script/json-values.js";
import { runUpdateScript } from "../../script/update-script.js";
import { JavaMap } from "../../script/values.js";
import { currentBudget } from "../../search/query-budget.js";
import { BulkReader } from "../documents/bulk-reader.js";
import type {
  Definitions,
  IngestOutcome,
  IngestRequest,
  IngestResult,
  PipelineCheck,
  UpdateTrial,
} from "./ingest-tasks.js";
import { WriteIngester } from "./write-ingester.js";

export { simulate } from "../../ingest/simulate.js";

const LINE_END = Buffer.from("\n");

export function openStore({ pipelines, scripts }: Definitions): PipelineStore {
  return new PipelineStore(pipelines, scripts);
}

export function checkPipeline({ id, body, version }: PipelineCheck, store: PipelineStore): StoredPipeline {
  const definition = readJson(body);
  if (version !== undefined && definition instanceof JavaMap && definition.get("version") === null) {
    definition.set("version", version);
  }
  const source = writeValue(definition);
  const pipeline = metered(() => store.compileText(id, source));
  const steps = pipeline.steps.map(({ type, tag, condition }) => ({
    name: tag === undefined ? type : `${type}:${tag}`,
    type: condition ? "conditional" : type,
  }));
  return { source, version: pipeline.version, steps };
}

export function ingest(request: IngestRequest, store: PipelineStore, transfer: ArrayBuffer[]): IngestResult {
  const { body, action: only } = request;
  const ingester = new WriteIngester(request, store);
  const outcomes = new Map<number, IngestOutcome>();
  const pieces: Uint8Array[] = [];
  let count = 0;
  const add = ({ source, outcome }: ReturnType<WriteIngester["ingest"]>): void => {
    currentBudget().hold(2 * source.length);
    pieces.push(source);
    if (outcome) outcomes.set(count, outcome);
    count++;
  };
  if (only) add(ingester.ingest(only, body));
  else {
    const reader = new BulkReader(body, request.defaults);
    for (let start = 0, action; (action = reader.action()); start = reader.offset) {
      pieces.push(body.subarray(start, reader.offset));
      add(ingester.ingest(action, reader.document(action)));
      pieces.push(LINE_END);
    }
  }
  const result = new Uint8Array(sumBy(pieces, ({ length }) => length));
  pieces.reduce((at, piece) => (result.set(piece, at), at + piece.length), 0);
  transfer.push(result.buffer);
  return { body: result, count, outcomes, ...ingester.report() };
}

/** What an update would make of a document. */
export function tryUpdate({ body, ...trial }: UpdateTrial): UpdateOutcome {
  let outcome = applyUpdate(body, trial.current?.source);
  if (outcome.kind === "script") {
    claim(parsedBytes(outcome.source));
    outcome = runUpdateScript({ ...trial, ...outcome, batch: {} });
  }
  return outcome.kind === "write" ? { kind: "write", source: new Uint8Array(outcome.source) } : outcome;
}
