/** What each thread shows of its health, in shared memory, since a stuck thread answers no message. */
import { PerformanceObserver } from "node:perf_hooks";
import { countProgressIn } from "../../base/progress.js";

export const MAIN_THREAD = 0;

// A row for each thread, a cache line long.
const [PROGRESS, GC_MILLIS, ROW] = [0, 1, 16];

export class VitalSigns {
  readonly #cells: Int32Array;

  constructor(readonly shared: SharedArrayBuffer) {
    this.#cells = new Int32Array(shared);
  }

  static create(threadCount: number): VitalSigns {
    return new VitalSigns(new SharedArrayBuffer(threadCount * ROW * Int32Array.BYTES_PER_ELEMENT));
  }

  /** Makes the calling thread report as `thread`. It must then call `noteProgress` whenever its event loop turns. */
  reportAs(thread: number): void {
    countProgressIn(this.#cells.subarray(thread * ROW + PROGRESS));
    let millis = 0;
    new PerformanceObserver((list) => {
      for (const { duration } of list.getEntries()) millis += duration;
      Atomics.store(this.#cells, thread * ROW + GC_MILLIS, millis);
    }).observe({ entryTypes: ["gc"] });
  }

  /** Both wrap around. */
  read(thread: number): { progress: number; gcMillis: number } {
    return {
      progress: Atomics.load(this.#cells, thread * ROW + PROGRESS),
      gcMillis: Atomics.load(this.#cells, thread * ROW + GC_MILLIS),
    };
  }
}
