export type Cancel = () => void;

/** Time is passed in, so that a test can drive it. */
export interface Clock {
  /** Milliseconds since 1970. It may jump; measure spans with `elapsed`. */
  now(): number;
  /** Milliseconds from an arbitrary start, never falling. */
  elapsed(): number;
  after(millis: number, job: () => void): Cancel;
}

const MAX_TIMER_MILLIS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: Date.now,
  elapsed: () => performance.now(),
  after(millis, job) {
    const timer = setTimeout(job, Math.min(millis, MAX_TIMER_MILLIS));
    return () => clearTimeout(timer);
  },
};

/** Resolves after `millis`, or as soon as `signal` is aborted. */
export function pause(clock: Clock, millis: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const end = (): void => {
      cancel();
      signal.removeEventListener("abort", end);
      resolve();
    };
    const cancel = clock.after(millis, end);
    signal.addEventListener("abort", end);
  });
}

/** The wait after so many failures in a row. */
export function backoffMillis(failures: number): number {
  return Math.min(250 * 2 ** (failures - 1), 30_000);
}
