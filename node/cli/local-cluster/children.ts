import { spawn, type ChildProcess } from "node:child_process";
import { closeSync, openSync, readFileSync } from "node:fs";
import type { Logger } from "../../base/logger.js";
import { UsageError } from "../usage-error.js";

export interface ChildSpec {
  readonly name: string;
  readonly command: readonly string[];
  /** Its output is appended here. */
  readonly logFile: string;
  /** Lower turns stop first, and equal ones together. */
  readonly turnToStop: number;
}

interface Child extends ChildSpec {
  readonly process: ChildProcess;
  readonly ended: Promise<void>;
}

/** A node may take 10 seconds to hand over and 10 to finish its requests before it flushes. */
const STOP_PATIENCE_MILLIS = 60_000;
const SHOWN_LOG_LINES = 12;

function lastLines(path: string): string {
  return readFileSync(path, "utf8").trimEnd().split("\n").slice(-SHOWN_LOG_LINES).join("\n");
}

/** The processes of a local cluster. None is restarted. */
export class Children {
  /** The first child that gave up by itself, and was not ended by a signal. */
  readonly failure: Promise<UsageError>;
  readonly #running = new Set<Child>();
  #fail!: (error: UsageError) => void;
  #isStopping = false;

  constructor(private readonly logger: Logger) {
    this.failure = new Promise((resolve) => (this.#fail = resolve));
  }

  /** Returns the process id, unless the cluster is stopping or the program could not be run. */
  start(spec: ChildSpec): number | undefined {
    if (this.#isStopping) return undefined;
    const { name, command, logFile } = spec;
    const log = openSync(logFile, "a");
    // A terminal sends Ctrl-C to its whole process group, which would stop etcd before the nodes that need it.
    const started = spawn(command[0], command.slice(1), { stdio: ["ignore", log, log], detached: process.stdin.isTTY });
    closeSync(log);
    started.on("error", (error) => this.#fail(new UsageError(`could not run ${name}: ${error.message}`)));
    const ended = new Promise<void>((resolve) => {
      started.on("close", (code, signal) => {
        this.#running.delete(child);
        resolve();
        if (this.#isStopping && !code) return;
        this.logger.warn({ name, code, signal, log: logFile }, "a process has ended, and is not restarted");
        if (code) this.#fail(new UsageError(`${name} exited with ${code}. [${logFile}] ends:\n${lastLines(logFile)}`));
      });
    });
    const child = { ...spec, process: started, ended };
    this.#running.add(child);
    return started.pid;
  }

  async stop(): Promise<void> {
    this.#isStopping = true;
    while (this.#running.size > 0) {
      const children = [...this.#running];
      const turn = Math.min(...children.map(({ turnToStop }) => turnToStop));
      await Promise.all(children.filter(({ turnToStop }) => turnToStop === turn).map(stopChild));
    }
  }

  kill(): void {
    for (const child of this.#running) child.process.kill("SIGKILL");
  }
}

async function stopChild({ process: child, ended }: Child): Promise<void> {
  child.kill("SIGTERM");
  // It may have been frozen, to try out a failure.
  child.kill("SIGCONT");
  const deadline = setTimeout(() => child.kill("SIGKILL"), STOP_PATIENCE_MILLIS);
  await ended;
  clearTimeout(deadline);
}
