import { TrawlError } from "../../base/errors.js";

/** The most shard tasks that may be running or waiting on one node. */
const CAPACITY = 4096;

/**
 * One shared word per task, which a busy worker polls. Workers are sent the table once, because sharing a buffer
 * with each task would cost more than the rest of its message.
 */
export class CancellationFlags {
  readonly table = new Int32Array(new SharedArrayBuffer(CAPACITY * Int32Array.BYTES_PER_ELEMENT));
  readonly #free = Array.from({ length: CAPACITY }, (_, flag) => flag);

  raise(flag: number): void {
    Atomics.store(this.table, flag, 1);
  }

  /** Lends `task` a flag that is raised when `signal` aborts. */
  async lend<Result>(signal: AbortSignal | undefined, task: (flag: number) => Promise<Result>): Promise<Result> {
    const flag = this.#free.pop();
    if (flag === undefined) {
      throw new TrawlError(429, "es_rejected_execution_exception", `the search queue is full: ${CAPACITY} tasks`);
    }
    const raise = (): void => this.raise(flag);
    Atomics.store(this.table, flag, signal?.aborted ? 1 : 0);
    signal?.addEventListener("abort", raise);
    try {
      return await task(flag);
    } finally {
      signal?.removeEventListener("abort", raise);
      this.#free.push(flag);
    }
  }
}
