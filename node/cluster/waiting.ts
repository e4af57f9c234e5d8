import type { Cancel, Clock } from "../base/clock.js";
import { TrawlError } from "../base/errors.js";

export function sleep(clock: Clock, millis: number): Promise<void> {
  return new Promise((resolve) => clock.after(millis, resolve));
}

/** Runs `work` with a signal that aborts when the time is up, and then throws a `timeout_exception`. */
export async function withTimeout<Result>(
  clock: Clock,
  millis: number,
  work: (signal: AbortSignal) => Promise<Result>,
): Promise<Result> {
  const controller = new AbortController();
  const cancel = clock.after(millis, () => controller.abort());
  try {
    return await work(controller.signal);
  } catch (error) {
    throw controller.signal.aborted
      ? new TrawlError(503, "timeout_exception", `no answer within [${millis}ms]`)
      : error;
  } finally {
    cancel();
  }
}

/** Whether `work` succeeded in time. It is left to run if it did not. */
export function succeedsWithin(clock: Clock, millis: number, work: Promise<unknown>): Promise<boolean> {
  return new Promise((resolve) => {
    const cancel = clock.after(millis, () => resolve(false));
    const finish = (succeeded: boolean) => (): void => {
      cancel();
      resolve(succeeded);
    };
    work.then(finish(true), finish(false));
  });
}

/** Each run is timed from the one before, so however long this process is paused, `job` sees one interval pass. */
export function every(clock: Clock, millis: number, job: () => void): Cancel {
  const run = (): void => {
    cancel = clock.after(millis, run);
    job();
  };
  let cancel = clock.after(millis, run);
  return () => cancel();
}
