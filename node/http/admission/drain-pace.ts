import type { Clock } from "../../base/clock.js";
import { freeBytes } from "../../base/free-bytes.js";
import { KIB } from "../../base/units.js";

const BYTES_PER_TURN = 512 * KIB;
const RESUMED_PER_TURN = 4;

/**
 * Keeps the reading of refused bodies to a little in each turn of the event loop. Node accepts one connection a turn,
 * so long turns would leave a health check waiting behind every sender that has connected before it.
 */
export class DrainPace {
  readonly #paused: (() => void)[] = [];
  #bytes = 0;
  #isScheduled = false;

  constructor(private readonly clock: Clock) {}

  /** Counts and frees what has been read. If it returns a promise, read no more until that resolves. */
  drop(chunk: Buffer): Promise<void> | undefined {
    this.#schedule();
    this.#bytes += chunk.length;
    freeBytes(chunk);
    return this.#bytes < BYTES_PER_TURN ? undefined : new Promise((resume) => this.#paused.push(resume));
  }

  #schedule(): void {
    if (this.#isScheduled) return;
    this.#isScheduled = true;
    this.clock.soon(() => {
      this.#isScheduled = false;
      this.#bytes = 0;
      for (const resume of this.#paused.splice(0, RESUMED_PER_TURN)) resume();
      if (this.#paused.length > 0) this.#schedule();
    });
  }
}
