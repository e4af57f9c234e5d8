import type { Channel } from "../../base/channel.js";
import { TrawlError } from "../../base/errors.js";
import { onAbort } from "../../base/on-abort.js";
import type { WorkerPool } from "../../base/worker-pool.js";
import { shareTaskTable } from "./search-tasks.js";
import { MAX_TASKS, NEEDS_LANE, searchCancelled, searchShares, TaskTable } from "./task-table.js";

export interface RunOptions {
  readonly signal?: AbortSignal;
  /** When the search began, by `clock.elapsed`. The oldest gets the next lane. By default it goes last. */
  readonly startedAt?: number;
}

interface Waiter {
  readonly flag: number;
  readonly startedAt: number;
  readonly wake: () => void;
}

/**
 * Runs search tasks on the workers, so that they can be cancelled and so that large ones take turns. A task that
 * outgrows a small share of memory needs a lane. If none is free it drops what it has built, waits here without a
 * worker, and starts again. Large searches thus end one after another, while small ones keep a worker to themselves.
 */
export class SearchRunner {
  readonly #table: TaskTable;
  readonly #freeFlags = Array.from({ length: MAX_TASKS }, (_, flag) => flag);
  readonly #waiters: Waiter[] = [];

  constructor(
    private readonly workers: WorkerPool,
    capacityBytes: number,
  ) {
    const lanes = Math.min(searchShares(capacityBytes).lanes, workers.workers.length - 1);
    this.#table = TaskTable.create(Math.max(1, lanes));
    for (const worker of workers.workers) worker.notify(shareTaskTable, this.#table.words);
  }

  /** `task` may be called twice. */
  run<Result>(options: RunOptions, task: (worker: Channel, flag: number) => Promise<Result>): Promise<Result> {
    return this.lend(options.signal, (flag) => this.runAs(flag, options.startedAt, task));
  }

  /** Lends `job` a flag, which is cancelled when `signal` aborts. */
  async lend<Result>(signal: AbortSignal | undefined, job: (flag: number) => Promise<Result>): Promise<Result> {
    const flag = this.#freeFlags.pop();
    if (flag === undefined) {
      throw new TrawlError(429, "es_rejected_execution_exception", `the search queue is full: ${MAX_TASKS} tasks`);
    }
    this.#table.setCancelled(flag, signal?.aborted ?? false);
    const stopListening = signal && onAbort(signal, () => this.cancel(flag));
    try {
      return await job(flag);
    } finally {
      stopListening?.();
      if (this.#table.leaveLane(flag, this.#waiters.at(0)?.flag)) this.#waiters.shift()?.wake();
      this.#freeFlags.push(flag);
    }
  }

  /** Runs a task under a flag that `lend` gave. */
  async runAs<Result>(
    flag: number,
    startedAt: number | undefined,
    task: (worker: Channel, flag: number) => Promise<Result>,
  ): Promise<Result> {
    const job = (worker: Channel): Promise<Result> => task(worker, flag);
    try {
      return await this.workers.run(job);
    } catch (error) {
      if (!(error instanceof TrawlError && error.type === NEEDS_LANE)) throw error;
    }
    const isCancelled = (): boolean => this.#table.cancellation(flag)[0] !== 0;
    if (!isCancelled() && !this.#table.takeLane(flag)) await this.#wait(flag, startedAt ?? Infinity);
    if (isCancelled()) throw searchCancelled();
    return this.workers.run(job);
  }

  cancel(flag: number): void {
    this.#table.setCancelled(flag, true);
    const place = this.#waiters.findIndex((waiter) => waiter.flag === flag);
    if (place >= 0) this.#waiters.splice(place, 1)[0].wake();
  }

  #wait(flag: number, startedAt: number): Promise<void> {
    const place = this.#waiters.findLastIndex((waiter) => waiter.startedAt <= startedAt) + 1;
    return new Promise((wake) => this.#waiters.splice(place, 0, { flag, startedAt, wake }));
  }
}
