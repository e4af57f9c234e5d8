import { MIB } from "../../base/units.js";
import type { WorkerPool } from "../../base/worker-pool.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { Sealed } from "../../shards/search/search-actions.js";
import { finalReduceTask, partialReduceTask, type FinalReduction } from "../../shards/search/search-tasks.js";

const DEFAULT_BATCH_SIZE = 512;
const MAX_BATCH_BYTES = 16 * MIB;

/** Folds shards' results together on the workers, a batch at a time, so that few are ever held. */
export class ResultReducer {
  /** How many reductions there have been. */
  phases = 0;
  #reduced: Promise<Sealed> | undefined;
  #batch: { readonly position: number; readonly result: Sealed }[] = [];
  #batchBytes = 0;

  constructor(
    private readonly workers: WorkerPool,
    private readonly batchSize = DEFAULT_BATCH_SIZE,
  ) {}

  /** Settles when there is room for more. */
  async add(source: SearchSource, position: number, result: Sealed): Promise<void> {
    const held = this.#batch.length + (this.#reduced ? 1 : 0);
    if (held >= this.batchSize || this.#batchBytes >= MAX_BATCH_BYTES) {
      this.#reduced = this.#take().then((results) =>
        this.workers.run((worker) => worker.call(partialReduceTask, { source, results })),
      );
    }
    this.#batch.push({ position, result });
    this.#batchBytes += result.length;
    await this.#reduced;
  }

  async finish(source: SearchSource, maxBuckets: number | undefined): Promise<FinalReduction> {
    const results = await this.#take();
    return this.workers.run((worker) => worker.call(finalReduceTask, { source, results, maxBuckets }));
  }

  /** In the order of the shards rather than of arrival, so that sums round alike from one search to the next. */
  async #take(): Promise<Sealed[]> {
    const results = this.#batch.sort((a, b) => a.position - b.position).map(({ result }) => result);
    this.#batch = [];
    this.#batchBytes = 0;
    this.phases++;
    return this.#reduced ? [await this.#reduced, ...results] : results;
  }
}
