import { Worker } from "node:worker_threads";
import { Channel, isNotification, type Port } from "../../base/channel.js";
import { systemClock } from "../../base/clock.js";
import { TrawlError } from "../../base/errors.js";
import type { Logger } from "../../base/logger.js";
import { MIB } from "../../base/units.js";
import { BusyPoll } from "./busy-poll.js";
import { WorkerHeap } from "./thread-heap.js";
import { MAIN_THREAD } from "./vital-signs.js";
import type { Watchdog } from "./watchdog.js";
import { libraryMissing, type WorkerData } from "./worker-data.js";

export type WorkerKind = "search" | "write" | "merge";

/** A merge runs at low priority, and ends by syncing a file of up to some gigabytes. */
const MERGE_PATIENCE = 5;
/** It makes few objects. */
const MERGE_SEMI_SPACE_BYTES = MIB;

/** Starts its thread when it is first asked for an answer. Until then the thread costs no memory. */
class LazyPort implements Port {
  readonly #held: unknown[] = [];
  #listener: ((message: unknown) => void) | undefined;
  #worker: Worker | undefined;

  constructor(private readonly spawn: () => Worker) {}

  on(_: "message", listener: (message: unknown) => void): void {
    this.#listener = listener;
  }

  postMessage(message: unknown, transfer?: readonly ArrayBuffer[]): void {
    if (!this.#worker && isNotification(message)) this.#held.push(structuredClone(message));
    else this.start().postMessage(message, transfer);
  }

  start(): Worker {
    if (this.#worker) return this.#worker;
    const worker = (this.#worker = this.spawn().on("message", this.#listener!));
    for (const message of this.#held.splice(0)) worker.postMessage(message);
    return worker;
  }
}

/** The node's threads. None may end on its own: its shards or searches would hang without a word. */
export class WorkerThreads {
  /** Of those that have started. */
  readonly heaps: WorkerHeap[] = [];
  readonly #workers: Worker[] = [];
  readonly #poll = new BusyPoll(systemClock);
  #lastThread = MAIN_THREAD;
  #stopping = false;
  #lacksLibrary = false;

  constructor(
    private readonly shared: Omit<WorkerData, "thread" | "poll">,
    private readonly watchdog: Watchdog,
    private readonly logger: Logger,
    private readonly onDeath: (error: Error) => void,
  ) {}

  /** The first starts at once, and the others when they get work. */
  start(kind: WorkerKind | "watch"): Channel {
    const thread = ++this.#lastThread;
    const port = new LazyPort(() => this.#spawn(kind, thread, channel));
    const channel: Channel = new Channel(port, this.#poll.watcher(thread, kind === "search" && this.shared.plan.polls));
    channel.handle(libraryMissing, (reason) => {
      if (!this.#lacksLibrary)
        this.logger.warn({ reason }, "cannot load ffi-rs, so freed memory stays with the process");
      this.#lacksLibrary = true;
    });
    if (this.#workers.length === 0) port.start();
    return channel;
  }

  /** Only a worker can notice that the main thread has stalled, so a node that has none gets one. */
  ensureWatched(): void {
    if (this.#workers.length === 0) this.start("watch");
  }

  async stop(): Promise<void> {
    this.#stopping = true;
    this.watchdog.forgetWorkers();
    await Promise.all(this.#workers.map((worker) => worker.terminate()));
  }

  #spawn(kind: WorkerKind | "watch", thread: number, channel: Channel): Worker {
    const { plan } = this.shared;
    const worker = new Worker(new URL(`./${kind}-worker.js`, import.meta.url), {
      name: kind,
      workerData: { ...this.shared, thread, poll: this.#poll.shared } satisfies WorkerData,
      resourceLimits: {
        // V8 counts both halves, and as much again as one of them for large objects.
        maxYoungGenerationSizeMb: (3 * (kind === "merge" ? MERGE_SEMI_SPACE_BYTES : plan.semiSpaceBytes)) / MIB,
        maxOldGenerationSizeMb: Math.floor(plan.oldSpaceBytes / MIB),
      },
    });
    let cause: unknown;
    worker.on("error", (error) => (cause = error));
    worker.on("exit", (code) => {
      channel.close(new TrawlError(503, "node_closed_exception", `a ${kind} worker has stopped`));
      if (!this.#stopping) this.onDeath(new Error(`a ${kind} worker died with exit code ${code}`, { cause }));
    });
    this.#workers.push(worker);
    this.heaps.push(new WorkerHeap(channel));
    this.watchdog.watch(thread, `a ${kind} worker`, kind === "merge" ? MERGE_PATIENCE : 1);
    return worker;
  }
}
