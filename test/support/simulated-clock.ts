import type { Cancel, Clock } from "../../node/base/clock.js";

interface Timer {
  readonly at: number;
  readonly job: () => void;
}

/** Time that moves only when a test moves it. Jobs that are due together run in the order in which they were set. */
export class SimulatedClock implements Clock {
  #time = 0;
  #timers: Timer[] = [];

  get timerCount(): number {
    return this.#timers.length;
  }

  now(): number {
    return Date.UTC(2030, 0) + this.#time;
  }

  elapsed(): number {
    return this.#time;
  }

  after(millis: number, job: () => void): Cancel {
    const timer = { at: this.#time + millis, job };
    this.#timers.splice(this.#timers.findLastIndex(({ at }) => at <= timer.at) + 1, 0, timer);
    return () => (this.#timers = this.#timers.filter((other) => other !== timer));
  }

  soon(job: () => void): void {
    this.after(0, job);
  }

  async advance(millis: number): Promise<void> {
    const end = this.#time + millis;
    for (await settlePromises(); this.#timers.length > 0 && this.#timers[0].at <= end; await settlePromises()) {
      this.#runNext();
    }
    this.#time = end;
  }

  /** Lets time pass until `promise` settles. Throws if nothing is left that could settle it. */
  async until<Result>(promise: Promise<Result>): Promise<Result> {
    let isSettled = false;
    const note = (): boolean => (isSettled = true);
    promise.then(note, note);
    for (await settlePromises(); !isSettled; await settlePromises()) {
      if (this.#timers.length === 0) throw new Error("the promise can never settle");
      this.#runNext();
    }
    return promise;
  }

  #runNext(): void {
    const { at, job } = this.#timers.shift()!;
    this.#time = at;
    job();
  }
}

function settlePromises(): Promise<void> {
  return new Promise((resolve) => setImmediate(resolve));
}
