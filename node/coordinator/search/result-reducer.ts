import { MIB } from "../../base/units.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { Sealed } from "../../shards/search/search-actions.js";
import type { RunOptions, SearchRunner } from "../../shards/search/search-runner.js";
import { finalReduceTask, partialReduceTask, type FinalReduction } from "../../shards/search/search-tasks.js";
import type { HeldReplies } from "./held-replies.js";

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
    private readonly searches: SearchRunner,
    private readonly options: RunOptions,
    private readonly replies: HeldReplies,
    private readonly batchSize = DEFAULT_BATCH_SIZE,
  ) {}

  /** Settles when there is room for more. */
  async add(source: SearchSource, position: number, result: Sealed): Promise<void> {
    this.replies.add(result.length);
    const held = this.#batch.length + (this.#reduced ? 1 : 0);
    if (held >= this.batchSize || this.#batchBytes >= MAX_BATCH_BYTES) {
      this.#reduced = this.#reduce(source, this.#take());
    }
    this.#batch.push({ position, result });
    this.#batchBytes += result.length;
    await this.#reduced;
  }

  async finish(source: SearchSource, maxBuckets: number | undefined): Promise<FinalReduction> {
    const results = await this.#take();
    return this.searches.run(this.options, (worker, flag) =>
      worker.call(finalReduceTask, { source, results, maxBuckets, flag }),
    );
  }

  async #reduce(source: SearchSource, taken: Promise<Sealed[]>): Promise<Sealed> {
    const results = await taken;
    const reduced = await this.searches.run(this.options, (worker, flag) =>
      worker.call(partialReduceTask, { source, results, flag }),
    );
    for (const { length } of results) this.replies.remove(length);
    this.replies.add(reduced.length);
    return reduced;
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
