import { setTimeout as sleep } from "node:timers/promises";

/** Long enough for a busy machine. Only a failure waits this long. */
export const PATIENCE_MILLIS = 60_000;

/** Repeats `attempt` until it does not throw. If patience runs out, its last error is the failure. */
export async function eventually<T>(attempt: () => T | Promise<T>, pauseMillis = 100): Promise<T> {
  const deadline = performance.now() + PATIENCE_MILLIS;
  for (;;) {
    try {
      return await attempt();
    } catch (error) {
      if (performance.now() > deadline) throw error;
    }
    await sleep(pauseMillis);
  }
}
