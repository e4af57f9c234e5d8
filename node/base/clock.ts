import { performance } from "node:perf_hooks";

export type Cancel = () => void;

/** Time is passed in, so that a test can drive it. */
export interface Clock {
  /** Milliseconds since 1970. It may jump; measure spans with `elapsed`. */
  now(): number;
  /** Milliseconds from an arbitrary start, never falling. Comparable between the threads of a process. */
  elapsed(): number;
  /** Runs `job` once. The timer does not keep the process alive. */
  after(millis: number, job: () => void): Cancel;
  /** Runs `job` once the messages that are already waiting have been handled. */
  soon(job: () => void): void;
}

const { timeOrigin } = performance;
const MAX_TIMER_MILLIS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  elapsed: () => timeOrigin + performance.now(),
  after(millis, job) {
    const timer = setTimeout(job, Math.min(millis, MAX_TIMER_MILLIS)).unref();
    return () => clearTimeout(timer);
  },
  soon: (job) => void setImmediate(job),
};
