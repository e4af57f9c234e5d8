/** The bytes of the requests that are at one stage of a write, for `_nodes/stats`. */
export class ByteMeter {
  currentBytes = 0;
  totalBytes = 0;
  rejections = 0;
  /** The work that has begun since `settled` was last called. */
  #cohort: { running: number; ended?: () => void } = { running: 0 };
  #earlier: Promise<void> = Promise.resolve();

  /** Counts `bytes` until `work` has settled. */
  async during<Result>(bytes: number, work: () => Promise<Result>): Promise<Result> {
    this.currentBytes += bytes;
    this.totalBytes += bytes;
    const cohort = this.#cohort;
    cohort.running++;
    try {
      return await work();
    } finally {
      this.currentBytes -= bytes;
      if (--cohort.running === 0) cohort.ended?.();
    }
  }

  /** Resolves once all the work that has begun so far has settled. */
  settled(): Promise<void> {
    const cohort = this.#cohort;
    if (cohort.running === 0) return this.#earlier;
    this.#cohort = { running: 0 };
    const ended = new Promise<void>((resolve) => (cohort.ended = resolve));
    return (this.#earlier = this.#earlier.then(() => ended));
  }
}
