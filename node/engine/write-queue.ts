import type { Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import type { JsonObject } from "../base/json.js";
import type { CompiledIndex } from "./compiled-index.js";
import { collectNewFields } from "./new-fields.js";
import type { RequestId, RunningBatch, WriteRequest, WriteRequests, WriteResult } from "./operation.js";
import { failedWrite } from "./primary.js";

export interface WriteQueueOwner {
  index(): CompiledIndex;
  /**
   * Executes the requests that have no result yet, until they all have or one needs the mapping addition that is
   * returned. If it throws, it has cleared the queue.
   */
  execute(batch: RunningBatch): JsonObject | undefined;
  /** Settles once `index` reflects the master's answer. */
  addFields(addition: JsonObject): Promise<void>;
  /** Whether writes must wait for merges. The owner calls `wake` when that may have changed. */
  isThrottled(): boolean;
  /** Why a batch that has not begun must not, if so. */
  refusal(requests: readonly WriteRequest[]): TrawlError | undefined;
}

interface Batch extends RunningBatch {
  /** Empty until its first turn. */
  requests: readonly WriteRequest[];
  readonly given: WriteRequests;
  /** Set once the master has refused the fields of several requests together, to find out whose they were. */
  asksSingly: boolean;
  resolve(results: WriteResult[]): void;
  reject(error: TrawlError): void;
}

/** Returns the error of a batch that cannot be read. */
function unpack(batch: Batch): TrawlError | undefined {
  const { given, requests } = batch;
  try {
    if (requests.length === 0) batch.requests = typeof given === "function" ? given() : given;
    return undefined;
  } catch (error) {
    return TrawlError.from(error);
  }
}

/** Keeps one shard's batches in order while one of them waits for new fields, or all of them for merges. */
export class WriteQueue {
  #batches: Batch[] = [];
  #state: "idle" | "scheduled" | "parked" | "throttled" = "idle";
  #throttledAt = 0;
  #throttledMillis = 0;

  constructor(
    private readonly clock: Clock,
    private readonly owner: WriteQueueOwner,
  ) {}

  get throttleStats(): { is_throttled: boolean; throttle_time_in_millis: number } {
    return { is_throttled: this.#state === "throttled", throttle_time_in_millis: Math.round(this.#throttledMillis) };
  }

  /** Settles once the batch is applied and written to the log, but not synced. */
  add(given: WriteRequests, id: RequestId | undefined, atOnce: boolean): Promise<WriteResult[]> {
    return new Promise((resolve, reject) => {
      this.#batches.push({ id, given, requests: [], results: [], loggedCount: 0, asksSingly: false, resolve, reject });
      if (this.#state !== "idle") return;
      if (atOnce) this.#runFirst();
      else this.#schedule();
    });
  }

  wake(): void {
    if (this.#state !== "throttled") return;
    this.#throttledMillis += this.clock.elapsed() - this.#throttledAt;
    this.#schedule();
  }

  /** Fails the batches that wait. Later ones are taken again. */
  clear(reason: TrawlError): void {
    for (const batch of this.#batches.splice(0)) batch.reject(reason);
  }

  /** One batch a turn, so that finished syncs are acknowledged, and other shards served, between two batches. */
  #schedule(): void {
    this.#state = this.#batches.length > 0 ? "scheduled" : "idle";
    if (this.#state === "scheduled") this.clock.soon(() => this.#runFirst());
  }

  #runFirst(): void {
    const batch = this.#batches.at(0);
    if (!batch) return this.#schedule();
    if (this.owner.isThrottled()) {
      this.#state = "throttled";
      this.#throttledAt = this.clock.elapsed();
      return;
    }
    let addition;
    try {
      const refusal = batch.results.length === 0 ? (unpack(batch) ?? this.owner.refusal(batch.requests)) : undefined;
      if (refusal) {
        this.#batches.shift()!.reject(refusal);
        return this.#schedule();
      }
      addition = this.owner.execute(batch);
    } catch (error) {
      this.clear(TrawlError.from(error));
      return;
    }
    if (addition) {
      this.#state = "parked";
      void this.#addFields(batch, addition).then(() => this.#schedule());
    } else {
      this.#batches.shift();
      batch.resolve(batch.results);
      this.#schedule();
    }
  }

  /** Afterwards the request at fault is tried again, unless it has failed or trying again could not help. */
  async #addFields(batch: Batch, needed: JsonObject): Promise<void> {
    const { requests, results } = batch;
    const { schema } = this.owner.index();
    const unchanged = (): boolean => this.owner.index().schema.mappingVersion === schema.mappingVersion;
    let addition = needed;
    try {
      addition = collectNewFields(schema, needed, requests, batch.asksSingly ? Infinity : results.length + 1);
      await this.owner.addFields(addition);
      if (unchanged()) throw new TrawlError(503, "mapper_exception", "the mapping was not updated with the new fields");
    } catch (error) {
      // If another shard has mapped the same field first, the document may well fit that type.
      if (!unchanged()) return;
      if (addition === needed) results.push(failedWrite(error));
      else batch.asksSingly = true;
    }
  }
}
