import type { Channel } from "./channel.js";
import { illegalArgument } from "./errors.js";

type Job = (worker: Channel) => Promise<void>;

// One job runs while the next waits in the worker's own queue, so a busy worker never idles between two.
const JOBS_PER_WORKER = 2;

/** Interchangeable workers. Jobs start in the order in which they came. */
export class WorkerPool {
  readonly #running: number[];
  readonly #queue: Job[] = [];

  constructor(readonly workers: readonly Channel[]) {
    this.#running = workers.map(() => 0);
  }

  /** How many jobs wait for a worker. */
  get queued(): number {
    return this.#queue.length;
  }

  /** How many jobs run or wait. */
  get load(): number {
    return this.#running.reduce((sum, count) => sum + count, this.#queue.length);
  }

  /** Calls `job` with the least busy worker. Among equals the first wins, because its caches are the warmest. */
  run<Result>(job: (worker: Channel) => Promise<Result>): Promise<Result> {
    return new Promise((resolve, reject) => {
      if (this.workers.length === 0) {
        throw illegalArgument("this master has no workers for such a request: send it to a node that serves HTTP");
      }
      this.#queue.push((worker) => new Promise<Result>((started) => started(job(worker))).then(resolve, reject));
      this.#startNext();
    });
  }

  #startNext(): void {
    const least = Math.min(...this.#running);
    // With few jobs waiting, one is better kept here than put behind what may be a long search.
    const limit = this.#queue.length > this.workers.length ? JOBS_PER_WORKER : 1;
    const job = least < limit ? this.#queue.shift() : undefined;
    if (!job) return;
    const index = this.#running.indexOf(least);
    this.#running[index]++;
    void job(this.workers[index]).then(() => {
      this.#running[index]--;
      this.#startNext();
    });
  }
}
