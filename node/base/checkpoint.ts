/** Lets loops that know nothing of searches, such as tokenizers and automata, be stopped by the task they run for. */
let current: { check(): void } | undefined;

/** Runs a synchronous job, whose checkpoints call `stopper.check`. Calls may nest. */
export function stoppedBy<Result>(stopper: { check(): void }, job: () => Result): Result {
  const outer = current;
  current = stopper;
  try {
    return job();
  } finally {
    current = outer;
  }
}

/** Throws if the running task is to stop. Outside `stoppedBy` it does nothing. */
export function checkpoint(): void {
  current?.check();
}
