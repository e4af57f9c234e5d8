/** Takes writes through their pipelines, on the search workers. */
import { TrawlError } from "../../base/errors.js";
import type { Reservation } from "../../base/memory-ledger.js";
import { formatBytes } from "../../base/units.js";
import type { BulkDefaults } from "../documents/action-line.js";
import { cutBulkTask, movableBuffers } from "../documents/bulk-tasks.js";
import type { WriteAction } from "../documents/write-action.js";
import type { NodeServices } from "../node-services.js";
import { forEachLimited } from "../search/for-each-limited.js";
import { cutBulk, PART_BYTES, type CutBulk } from "./cut-bulk.js";
import { hasPipelines, pipelinesOf } from "./index-pipelines.js";
import { ingestTask, type IndexPipelines, type IngestOutcome, type IngestResult } from "./ingest-tasks.js";

export interface IngestedBulk {
  readonly body: Uint8Array;
  readonly outcomes: ReadonlyMap<number, IngestOutcome>;
}

const MAX_ROUNDS = 12;
const OUTCOME_BYTES = 512;
/** Of the names that a request's documents were redirected to, so many go along with each later part. */
const MAX_REMEMBERED_NAMES = 256;

/**
 * A worker cannot look an index up. It takes one that it was not told of to have no pipelines, and if that turns out
 * wrong its work is done again.
 */
class IngestRun {
  readonly #lookedUp = new Map<string, IndexPipelines>();
  readonly #redirects = new Set<string>();
  #outputBytes = 0;

  constructor(
    private readonly node: NodeServices,
    private readonly defaults: BulkDefaults,
    private readonly memory: Reservation,
  ) {}

  async ingest(body: Uint8Array, names: Iterable<string>, action?: WriteAction): Promise<IngestResult> {
    const { ingest, clock, admission } = this.node;
    const indices = new Map([...names, ...this.#redirects].map((name) => [name, this.#pipelinesOf(name)]));
    const ids = [
      this.defaults.modifiers.pipeline,
      ...[...indices.values()].flatMap((each) => [each.default, each.final]),
    ];
    const request = { defaults: this.defaults, action, indices, now: clock.now(), limits: admission.writeLimits };
    for (let round = 1; ; round++) {
      const result = await ingest.run((worker, head) => {
        const copy = new Uint8Array(body);
        const task = { ...head, ...request, body: copy, mayAssume: round < MAX_ROUNDS };
        return ingest.during(ids, worker.call(ingestTask, task, [copy.buffer]));
      });
      const assumed = [...result.assumed];
      for (const name of assumed) {
        indices.set(name, this.#pipelinesOf(name));
        if (this.#redirects.size < MAX_REMEMBERED_NAMES) this.#redirects.add(name);
      }
      if (assumed.some((name) => hasPipelines(indices.get(name)!))) continue;
      ingest.record(result);
      this.#charge(body.length, result);
      return result;
    }
  }

  #pipelinesOf(name: string): IndexPipelines {
    let found = this.#lookedUp.get(name);
    if (!found) this.#lookedUp.set(name, (found = pipelinesOf(this.node, name)));
    return found;
  }

  /** The request was admitted for the body that it came with. */
  #charge(inputBytes: number, { body, outcomes }: IngestResult): void {
    const { admission } = this.node;
    const limit = admission.maxBodyBytes("write");
    if ((this.#outputBytes += body.length) > limit) {
      const reason = `pipelines have made the request larger than [${formatBytes(limit)}], the limit set by [memory.limit]`;
      throw new TrawlError(413, "content_too_long_exception", reason);
    }
    const growth = Math.max(0, admission.costOf("write", body.length) - admission.costOf("write", inputBytes));
    this.memory.grow(body.length + growth + OUTCOME_BYTES * outcomes.size);
  }
}

/** Lends `job` the reservation in which what pipelines make is held. */
export async function withIngestMemory<Result>(
  node: NodeServices,
  job: (memory: Reservation) => Promise<Result>,
): Promise<Result> {
  const memory = node.memory.reserve("request_bodies", 0, "ingest pipelines");
  try {
    return await job(memory);
  } finally {
    memory.release();
  }
}

function cut(
  { bulkWorkers, admission }: NodeServices,
  body: Uint8Array,
  defaults: BulkDefaults,
): CutBulk | Promise<CutBulk> {
  const request = { body, defaults, limits: admission.writeLimits };
  if (body.length <= PART_BYTES) return cutBulk(request);
  return bulkWorkers.run((worker) => worker.call(cutBulkTask, request, movableBuffers([body])));
}

/** Takes over the body. */
export async function ingestBulk(
  node: NodeServices,
  given: Uint8Array,
  defaults: BulkDefaults,
  memory: Reservation,
): Promise<IngestedBulk> {
  const { body, parts } = await cut(node, given, defaults);
  const run = new IngestRun(node, defaults, memory);
  const results = new Array<IngestResult>(parts.length);
  await forEachLimited(parts, Math.max(1, node.workers.workers.length), async ({ start, end, names }, i) => {
    results[i] = await run.ingest(body.subarray(start, end), names);
  });
  const outcomes = new Map<number, IngestOutcome>();
  let first = 0;
  for (const result of results) {
    for (const [item, outcome] of result.outcomes) outcomes.set(first + item, outcome);
    first += result.count;
  }
  return { body: Buffer.concat(results.map((result) => result.body)), outcomes };
}

export async function ingestDocument(
  node: NodeServices,
  action: WriteAction & { readonly index: string },
  source: Uint8Array,
  memory: Reservation,
): Promise<IngestOutcome & { readonly source: Uint8Array }> {
  const { body, outcomes } = await new IngestRun(node, action, memory).ingest(source, [action.index], action);
  return { action, ...outcomes.get(0), source: body };
}
