import type { Clock } from "../../base/clock.js";

/** A scroll is kept open through each wait. */
const MAX_WAIT_MILLIS = 3_600_000;

/** The rate of one job, which its running slices share, and the waits that a new rate or a cancellation cuts short. */
export class Pace {
  runningSlices = 0;
  readonly #sleepers = new Set<() => void>();

  constructor(
    private readonly clock: Clock,
    private rate: number,
  ) {}

  get requestsPerSecond(): number {
    return this.rate;
  }

  get perSlice(): number {
    return this.rate / Math.max(1, this.runningSlices);
  }

  rethrottle(requestsPerSecond: number): void {
    this.rate = requestsPerSecond;
    for (const wake of this.#sleepers) wake();
  }

  /** How long a slice should take over this many documents. */
  millisFor(documents: number): number {
    return Math.min(MAX_WAIT_MILLIS, (1000 * documents) / this.perSlice);
  }

  /** `until` gives a time of `clock.elapsed`, and is asked again whenever the rate changes. */
  async sleep(until: () => number, signal: AbortSignal): Promise<void> {
    while (!signal.aborted && this.clock.elapsed() < until()) {
      await new Promise<void>((resolve) => {
        const wake = (): void => {
          cancelTimer();
          this.#sleepers.delete(wake);
          signal.removeEventListener("abort", wake);
          resolve();
        };
        const cancelTimer = this.clock.after(Math.ceil(until() - this.clock.elapsed()), wake);
        this.#sleepers.add(wake);
        signal.addEventListener("abort", wake);
      });
    }
  }
}
