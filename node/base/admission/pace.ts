import type { Clock } from "../clock.js";
import { KIB } from "../units.js";

const BYTES_PER_TURN = 512 * KIB;
const STREAMS_RESUMED_PER_TURN = 4;
/** While connections keep coming, the work goes on in one of this many turns. */
const TURNS_PER_STEP = 32;

/** On any port, since all share the one event loop. */
let connections = 0;

export function noteConnection(): void {
  connections++;
}

/**
 * Keeps work that passes no gate to a little in each turn of the event loop, and to next to none while connections are
 * coming. Node accepts one connection a turn, so long turns would leave a health check waiting behind every client
 * that has connected before it.
 */
export class Pace {
  readonly #streams: (() => void)[] = [];
  readonly #requests: (() => void)[] = [];
  #leftBytes = BYTES_PER_TURN;
  #connections = 0;
  #yieldedTurns = 0;
  #isScheduled = false;

  constructor(private readonly clock: Clock) {}

  /** Counts bytes that are read or written. If it returns a promise, go on only once that resolves. */
  spend(bytes: number): Promise<void> | undefined {
    this.#schedule();
    this.#leftBytes -= bytes;
    return this.#leftBytes > 0 ? undefined : new Promise((resume) => this.#streams.push(resume));
  }

  /** Resolves for one request in each turn, in order. */
  turn(): Promise<void> {
    this.#schedule();
    return new Promise((resume) => this.#requests.push(resume));
  }

  #schedule(): void {
    if (!this.#isScheduled) this.clock.soon(() => this.#endTurn());
    this.#isScheduled = true;
  }

  #endTurn(): void {
    this.#isScheduled = false;
    this.#yieldedTurns = connections === this.#connections ? 0 : (this.#yieldedTurns + 1) % TURNS_PER_STEP;
    this.#connections = connections;
    const yields = this.#yieldedTurns > 0;
    this.#leftBytes = yields ? 0 : BYTES_PER_TURN;
    if (!yields) {
      for (const resume of this.#streams.splice(0, STREAMS_RESUMED_PER_TURN)) resume();
      this.#requests.shift()?.();
    }
    if (yields || this.#streams.length + this.#requests.length > 0) this.#schedule();
  }
}
