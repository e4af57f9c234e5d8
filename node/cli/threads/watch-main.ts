/** A worker's half of the watchdog. Every worker runs it, since any of them may be busy. */
import { writeSync } from "node:fs";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import type { CLibrary } from "./c-library.js";
import { SHED_AT, ThreadWatch } from "./thread-watch.js";
import { MAIN_THREAD, type VitalSigns } from "./vital-signs.js";

export const WORKER_PERIOD_MILLIS = 250;

const STANDARD_OUTPUT = 1;

/** The logger belongs to the main thread. */
function log(level: string, msg: string, reason: string): void {
  try {
    writeSync(STANDARD_OUTPUT, `${JSON.stringify({ level, time: new Date().toISOString(), reason, msg })}\n`);
  } catch {
    // A log that nobody reads must not keep a stuck process alive.
  }
}

/** Returns what to call each period. */
export function watchMainThread(
  signs: VitalSigns,
  memory: MemoryLedger,
  libc: CLibrary,
  timeoutMillis: number,
): (elapsedMillis: number) => void {
  const watch = new ThreadWatch("the main thread", timeoutMillis, WORKER_PERIOD_MILLIS);
  return (elapsedMillis) => {
    const { severity, reason } = watch.observe(signs.read(MAIN_THREAD), elapsedMillis);
    if (severity >= 1) {
      log("error", "fatal error, stopping the node", reason);
      // `process.exit` would end only this thread, and the first process of a container ignores its own SIGKILL.
      libc.exit(1);
      process.kill(process.pid, "SIGKILL");
    } else if (severity >= SHED_AT && !memory.isShedding) {
      memory.isShedding = true;
      log("warn", "shedding load", reason);
    }
  };
}
