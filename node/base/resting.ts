/** Lets what a thread has not used for a while give up what it can get back: descriptors, compiled mappings, readers. */

export const REST_PERIOD_MILLIS = 5000;
/** For what is costly to get back, such as a large segment's derived tables. A node with few shards gives up none. */
export const [SHARD_REST_PERIODS, SHARDS_SPARED] = [6, 64];

export interface Sleeper {
  /** Returns false if it cannot just now. */
  rest(): boolean;
}

const groups: Awake[] = [];
let period: number | undefined;

/** The sleepers of one kind that are awake on this thread. */
export class Awake {
  /** With the period of the last use. */
  readonly #sleepers = new Map<Sleeper, number>();

  /** One rests after `periods` whole periods without use, unless it is among the `spared` that were used last. */
  constructor(
    private readonly periods: number,
    private readonly spared = 0,
  ) {
    groups.push(this);
  }

  use(sleeper: Sleeper): void {
    if (period !== undefined) this.#sleepers.set(sleeper, period);
  }

  forget(sleeper: Sleeper): void {
    this.#sleepers.delete(sleeper);
  }

  /** Returns how many have gone to rest. */
  sweep(now: number): number {
    const surplus = this.#sleepers.size - this.spared;
    if (surplus <= 0) return 0;
    const unused = [...this.#sleepers].filter(([, usedIn]) => now - usedIn >= this.periods);
    const chosen = unused.sort((a, b) => a[1] - b[1]).slice(0, surplus);
    return chosen.filter(([sleeper]) => sleeper.rest() && this.#sleepers.delete(sleeper)).length;
  }
}

/** Returns what to call each period, between two tasks, and which counts those that go to rest. Without it, nothing rests. */
export function startResting(): () => number {
  let now = (period ??= 0);
  return () => {
    const rested = groups.reduce((sum, group) => sum + group.sweep(now), 0);
    period = ++now;
    return rested;
  };
}
