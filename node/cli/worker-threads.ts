import { Worker } from "node:worker_threads";
import { Channel } from "../base/channel.js";
import { TrawlError } from "../base/errors.js";
import { WorkerHeap } from "./thread-heap.js";
import type { WorkerData } from "./worker-setup.js";

export type WorkerKind = "search" | "write" | "merge";

/** The node's threads. None may end on its own: its shards or searches would hang without a word. */
export class WorkerThreads {
  readonly heaps: WorkerHeap[] = [];
  readonly #workers: Worker[] = [];
  #stopping = false;

  constructor(
    private readonly data: WorkerData,
    private readonly onDeath: (error: Error) => void,
  ) {}

  start(kind: WorkerKind): Channel {
    const worker = new Worker(new URL(`./${kind}-worker.js`, import.meta.url), { name: kind, workerData: this.data });
    const channel = new Channel(worker);
    let cause: unknown;
    worker.on("error", (error) => (cause = error));
    worker.on("exit", (code) => {
      channel.close(new TrawlError(503, "node_closed_exception", `a ${kind} worker has stopped`));
      if (!this.#stopping) this.onDeath(new Error(`a ${kind} worker died with exit code ${code}`, { cause }));
    });
    this.#workers.push(worker);
    this.heaps.push(new WorkerHeap(channel));
    return channel;
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }
}
