import type { Channel } from "../../base/channel.js";
import type { WorkerPool } from "../../base/worker-pool.js";

/** Where large bulks are split and answered: on the search workers, unless searches have taken all of those. */
export class BulkWorkers {
  #inPool = 0;

  constructor(
    private readonly pool: WorkerPool,
    private readonly writeWorkers: readonly Channel[],
  ) {}

  async run<Result>(job: (worker: Channel) => Promise<Result>): Promise<Result> {
    const { pool, writeWorkers } = this;
    if (writeWorkers.length > 0 && pool.load - this.#inPool >= pool.workers.length) {
      return job(writeWorkers.reduce((least, worker) => (worker.load < least.load ? worker : least)));
    }
    this.#inPool++;
    try {
      return await pool.run(job);
    } finally {
      this.#inPool--;
    }
  }
}
