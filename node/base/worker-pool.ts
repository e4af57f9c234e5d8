import type { Channel } from "./channel.js";
import { illegalArgument } from "./errors.js";

// One job runs while the next waits in the worker's own queue, so a busy worker never idles between two.
const JOBS_PER_WORKER = 2;
/** Of every so many jobs, the last go to the second worker by choice. */
const [ROUND_JOBS, SECOND_JOBS] = [512, 128];

/** Interchangeable workers. Jobs start in the order in which they came. */
export class WorkerPool {
  readonly #running: number[];
  #started = 0;
  /** Each hears which worker is its own. */
  readonly #queue: ((index: number) => void)[] = [];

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

  /** Calls `job` with the least busy worker. Among equals the first mostly wins, because its caches are the warmest. */
  async run<Result>(job: (worker: Channel) => Promise<Result>): Promise<Result> {
    if (this.workers.length === 0) {
      throw illegalArgument("this master has no workers for such a request: send it to a node that serves HTTP");
    }
    let index = this.#queue.length === 0 ? this.#claim() : undefined;
    index ??= await new Promise<number>((start) => {
      this.#queue.push(start);
      this.#startNext();
    });
    try {
      return await job(this.workers[index]);
    } finally {
      this.#running[index]--;
      this.#startNext();
    }
  }

  #startNext(): void {
    const index = this.#queue.length > 0 ? this.#claim() : undefined;
    if (index !== undefined) this.#queue.shift()!(index);
  }

  /** Takes a place on the least busy worker, if it has one. */
  #claim(): number | undefined {
    const running = this.#running;
    let index = this.#favourite();
    for (let i = 0; i < running.length; i++) if (running[i] < running[index]) index = i;
    // With few jobs waiting, one is better kept here than put behind what may be a long search.
    if (running[index] >= (this.#queue.length > running.length ? JOBS_PER_WORKER : 1)) return undefined;
    running[index]++;
    this.#started = (this.#started + 1) % ROUND_JOBS;
    return index;
  }

  /** Each thread compiles its own code, so one that only ever stood by would be slowest just when load comes. */
  #favourite(): number {
    const isNeeded = this.workers.length > 1 && this.workers[1].answered > 0;
    return isNeeded && this.#started >= ROUND_JOBS - SECOND_JOBS ? 1 : 0;
  }
}
