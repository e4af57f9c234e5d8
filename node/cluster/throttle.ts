import type { Clock } from "../base/clock.js";
import { sleep } from "./waiting.js";

/** A wait is cut into these, so that a new rate or an abort takes effect soon. */
const LONGEST_SLEEP_MILLIS = 200;
/** For each piece. A node that is never idle still gets its snapshot. */
const GIVE_WAY_MILLIS = 100;
/** A pause saves up no more than this for later. */
const BURST_SECONDS = 0.1;

/** Shares a rate among a node's transfers, and slows them further while clients are waiting. */
export class Throttle {
  /** Running totals: what has been asked for, and how much of it the rate has allowed so far. */
  #askedBytes = 0;
  #allowedBytes = 0;
  #countedAt: number;

  /** A rate of zero or less is no limit. */
  constructor(
    private readonly clock: Clock,
    private readonly bytesPerSecond: () => number,
    private readonly isBusy: () => boolean = () => false,
  ) {
    this.#countedAt = clock.elapsed();
  }

  async take(bytes: number, signal?: AbortSignal): Promise<void> {
    if (this.isBusy()) await sleep(this.clock, GIVE_WAY_MILLIS);
    this.#count();
    const turn = (this.#askedBytes += bytes);
    for (let rate = this.#count(); this.#allowedBytes < turn; rate = this.#count()) {
      if (signal?.aborted) this.#allowedBytes += bytes;
      signal?.throwIfAborted();
      await sleep(this.clock, Math.min(LONGEST_SLEEP_MILLIS, Math.ceil((1000 * (turn - this.#allowedBytes)) / rate)));
    }
  }

  /** Returns the rate. */
  #count(): number {
    const rate = this.bytesPerSecond();
    const now = this.clock.elapsed();
    const earned = this.#allowedBytes + (rate * (now - this.#countedAt)) / 1000;
    this.#allowedBytes = rate > 0 ? Math.min(earned, this.#askedBytes + rate * BURST_SECONDS) : this.#askedBytes;
    this.#countedAt = now;
    return rate;
  }
}
