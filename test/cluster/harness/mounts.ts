import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { closeSync, mkdirSync, openSync, writeSync } from "node:fs";
import { join } from "node:path";
import { scratchDirectory, TRAWL } from "../../support/start-node.js";

/** Small file systems in a mount namespace of their own, which ends with this process. Needs root. */
export class Mounts {
  // It holds the namespace until its input closes.
  readonly #holder = spawn("unshare", ["--mount", "--propagation=private", "sh", "-c", "echo ready; read _"]);
  readonly #root = scratchDirectory();

  static async open(): Promise<Mounts> {
    const mounts = new Mounts();
    const [output] = await Promise.race([once(mounts.#holder.stdout, "data"), once(mounts.#holder.stderr, "data")]);
    if (String(output) !== "ready\n") throw new Error(`no mount namespace: ${output}`);
    return mounts;
  }

  /** Runs `trawl` where it sees the mounts. */
  get command(): string[] {
    return [...this.#enter, process.execPath, TRAWL];
  }

  /** Returns the mount point. */
  add(name: string, megabytes: number): string {
    const path = join(this.#root, name);
    mkdirSync(path);
    this.run("mount", "-t", "tmpfs", "-o", `size=${megabytes}m`, name, path);
    return path;
  }

  /** How this process reaches a path in the namespace. */
  outside(path: string): string {
    return `/proc/${this.#holder.pid}/root${path}`;
  }

  /** Takes every free block, as another program might. Returns the file that holds them. */
  fill(path: string): string {
    const filler = this.outside(join(path, "filler"));
    const file = openSync(filler, "a");
    try {
      for (const bytes = Buffer.alloc(2 ** 20); ;) writeSync(file, bytes);
    } catch (error) {
      if (error.code !== "ENOSPC") throw error;
    } finally {
      closeSync(file);
    }
    return filler;
  }

  run(...command: string[]): void {
    const [program, ...args] = [...this.#enter, ...command];
    execFileSync(program, args);
  }

  close(): void {
    this.#holder.stdin.end();
  }

  get #enter(): string[] {
    return ["nsenter", `--target=${this.#holder.pid}`, "--mount"];
  }
}
