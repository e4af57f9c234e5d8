import type { Channel } from "../base/channel.js";
import type { MergeJob, MergeResult } from "../engine/merge/merge-types.js";
import type { CompressedRun, CompressJob } from "../engine/segment/early-compression.js";
import { compress, merge } from "./writer-actions.js";

/** The buffers of a result, which move between threads rather than being copied. */
export function buffersOf({ docMaps }: MergeResult): ArrayBuffer[] {
  return [...new Set(docMaps.map(({ buffer }) => buffer as ArrayBuffer))];
}

interface Waiting {
  readonly job: MergeJob;
  readonly settle: (result: Promise<MergeResult>) => void;
}

const [MAIN_LANE, QUICK_LANE] = [0, 1];
const MAX_CALLS_PER_WORKER = 6;

/**
 * Runs the node's merges in turn on one thread. A second thread starts only if a quick merge would otherwise wait
 * behind a long one, while the small segments that it should join pile up; or if a write buffer's records would.
 */
export class MergeWorkers {
  readonly #workers: (Channel | undefined)[] = [];
  readonly #running: (MergeJob | undefined)[] = [];
  readonly #waiting: Waiting[] = [];

  constructor(private readonly startWorker: () => Channel) {}

  run(job: MergeJob): Promise<MergeResult> {
    return new Promise((settle) => {
      this.#waiting.push({ job, settle });
      this.#startNext();
    });
  }

  /** Declines if the threads are behind, as the writer can do the same itself. */
  async compress(job: CompressJob, transfer: ArrayBuffer[]): Promise<CompressedRun | undefined> {
    const lane = this.#running[MAIN_LANE]?.isQuick === false ? QUICK_LANE : MAIN_LANE;
    const worker = (this.#workers[lane] ??= this.startWorker());
    if (worker.load >= MAX_CALLS_PER_WORKER) return undefined;
    const result = await worker.call(compress, job, [job.records.buffer as ArrayBuffer]);
    if (result) transfer.push(result.blocks.buffer as ArrayBuffer);
    return result;
  }

  /** Call it after a shard's merges were aborted, so that closing the shard does not wait for those of others. */
  dropAborted(): void {
    for (const waiting of this.#waiting.filter(({ job }) => Atomics.load(job.abort, 0) !== 0)) {
      this.#waiting.splice(this.#waiting.indexOf(waiting), 1);
      waiting.settle(Promise.reject(new Error("the merge was aborted")));
    }
  }

  #startNext(): void {
    if (!this.#running[MAIN_LANE] && this.#waiting.length > 0) this.#start(MAIN_LANE, 0);
    const quick = this.#waiting.findIndex(({ job }) => job.isQuick);
    if (quick >= 0 && !this.#running[QUICK_LANE] && !this.#running[MAIN_LANE]?.isQuick) this.#start(QUICK_LANE, quick);
  }

  #start(lane: number, position: number): void {
    const worker = (this.#workers[lane] ??= this.startWorker());
    const [{ job, settle }] = this.#waiting.splice(position, 1);
    this.#running[lane] = job;
    settle(
      worker.call(merge, job).finally(() => {
        this.#running[lane] = undefined;
        this.#startNext();
      }),
    );
  }
}
