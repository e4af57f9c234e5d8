import type { Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";
import { noteProgress } from "../base/progress.js";

/** Thrown through a search when its `timeout` has passed. The query phase catches it and returns what it has. */
export class TimedOut extends Error {}

const CHECKS_PER_CLOCK_READING = 16;

/** Stops a search. Every loop whose length depends on the data calls `check`, about once per window of work. */
export class Deadline {
  #checks = 0;

  /** `at` is a time of `clock.elapsed`, or Infinity. Another thread cancels by setting `cancelled[0]`. */
  constructor(
    private readonly clock: Clock,
    private readonly at: number,
    private readonly cancelled?: Int32Array,
  ) {}

  check(): void {
    noteProgress();
    if (this.cancelled?.[0]) throw new TrawlError(400, "task_cancelled_exception", "the search was cancelled");
    if (this.at === Infinity || this.#checks++ % CHECKS_PER_CLOCK_READING !== 0) return;
    if (this.clock.elapsed() >= this.at) throw new TimedOut();
  }
}
