/** One thread's judgement of another. It does no I/O: the watcher brings the readings. */

export interface Reading {
  readonly progress: number;
  readonly gcMillis: number;
}

/** How far a symptom has come: 0 for none, and 1 when the process must end. */
export interface Symptom {
  readonly severity: number;
  readonly reason: string;
}

/** At these severities the node refuses new requests, and then says that it is sick. */
export const SHED_AT = 1 / 12;
export const FAIL_AT = 1 / 2;

/** A thread shows no progress while it loads its code. */
const START_PATIENCE = 5;
const GC_WINDOW_MILLIS = 1000;
const MAX_GC_SHARE = 0.6;

export class ThreadWatch {
  #last: Reading = { progress: 0, gcMillis: 0 };
  #hasStarted = false;
  #stillMillis = 0;
  #window = { millis: 0, gcMillis: 0 };
  #thrashingMillis = 0;

  /** `observe` is called every `periodMillis`, or later. */
  constructor(
    private readonly name: string,
    private readonly timeoutMillis: number,
    private readonly periodMillis: number,
  ) {}

  /**
   * Only time that the watcher has itself been running counts against the thread. So a process that was paused, or a
   * machine too busy to run either of them, adds one period and no more.
   */
  observe(reading: Reading, elapsedMillis: number): Symptom {
    const patience = this.#hasStarted ? 1 : START_PATIENCE;
    const counted = Math.min(elapsedMillis, 2 * this.periodMillis) / patience;
    this.#hasStarted ||= reading.progress !== 0;
    this.#stillMillis = reading.progress === this.#last.progress ? this.#stillMillis + counted : 0;
    this.#window.millis += elapsedMillis;
    this.#window.gcMillis += (reading.gcMillis - this.#last.gcMillis) | 0;
    this.#last = reading;
    if (this.#window.millis >= GC_WINDOW_MILLIS) {
      const isThrashing = this.#window.gcMillis > MAX_GC_SHARE * this.#window.millis;
      this.#thrashingMillis = Math.max(0, this.#thrashingMillis + (isThrashing ? 1 : -1) * GC_WINDOW_MILLIS);
      this.#window = { millis: 0, gcMillis: 0 };
    }
    const millis = Math.max(this.#stillMillis, this.#thrashingMillis);
    const what = millis === this.#stillMillis ? "made no progress" : "spent most of its time collecting garbage";
    return {
      severity: millis / this.timeoutMillis,
      reason: `${this.name} has ${what} for ${Math.round(millis / 1000)}s`,
    };
  }
}
