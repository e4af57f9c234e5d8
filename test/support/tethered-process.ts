import { spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, openSync } from "node:fs";

export interface TetheredProcess {
  readonly pid: number;
  /** The exit code; nothing if a signal ended it. */
  readonly exited: Promise<number | null>;
  /** Kills it and all that it started, frozen or not. */
  release(): Promise<void>;
}

// The command leads a process group of its own. A watcher in that group reads from a pipe that only we hold open, and
// kills the group when it closes. So nothing outlives the test, even if the test itself is killed.
const TETHER = '(read _ <&3; kill -s KILL 0) & exec "$@" 3<&-';

/** Runs a command, and appends its output to a file. */
export function startTethered(command: readonly string[], logPath: string): TetheredProcess {
  const log = openSync(logPath, "a");
  const child = spawn("sh", ["-c", TETHER, "sh", ...command], { detached: true, stdio: ["ignore", log, log, "pipe"] });
  closeSync(log);
  const exited = once(child, "exit").then(([code]) => code as number | null);
  return {
    pid: child.pid!,
    exited,
    async release() {
      child.stdio[3]!.destroy();
      await exited;
    },
  };
}
