// What a server costs the machine, read from Linux rather than taken from the server's own word.
import fs from "node:fs";
import path from "node:path";

const TICKS_PER_SECOND = 100;

function read(file) {
  try {
    return fs.readFileSync(file, "latin1");
  } catch {
    return "";
  } // the process may have ended
}
/** The fields of /proc/PID/stat that follow the command name. */
const stat = (pid) =>
  read(`/proc/${pid}/stat`)
    .replace(/^.*\) /s, "")
    .split(" ")
    .map(Number);

/** Some processes together with all their descendants. */
export class ProcessTree {
  peak = { rss: 0, anonymous: 0 };

  constructor(...roots) {
    for (const pid of roots) if (!fs.existsSync(`/proc/${pid}/stat`)) throw new Error(`no process ${pid}`);
    this.roots = roots;
    this.pids = roots;
  }

  #rescan() {
    const all = fs
      .readdirSync("/proc")
      .map(Number)
      .filter(Boolean)
      .map((pid) => [pid, stat(pid)[1]]);
    this.pids = [...this.roots];
    for (const known of this.pids) for (const [pid, parent] of all) if (parent === known) this.pids.push(pid);
  }

  /** User and system time, that of ended children included. */
  cpuSeconds() {
    this.#rescan();
    return this.pids.flatMap((pid) => stat(pid).slice(11, 15)).reduce((a, b) => a + b, 0) / TICKS_PER_SECOND;
  }

  /** MiB resident. `anonymous` leaves out mapped files, which are page cache that the kernel can take back. */
  memory() {
    const now = { rss: 0, anonymous: 0 };
    for (const pid of this.pids) {
      const status = read(`/proc/${pid}/status`);
      const mib = (name) => Number(new RegExp(`${name}:\\s*(\\d+)`).exec(status)?.[1] ?? 0) / 1024;
      now.rss += mib("VmRSS");
      now.anonymous += mib("RssAnon") + mib("RssShmem");
    }
    for (const key in now) this.peak[key] = Math.max(this.peak[key], now[key]);
    return now;
  }
}

export function directoryBytes(dir) {
  try {
    const info = fs.statSync(dir);
    if (!info.isDirectory()) return info.size;
    return fs.readdirSync(dir).reduce((sum, name) => sum + directoryBytes(path.join(dir, name)), 0);
  } catch (error) {
    if (error.code === "ENOENT") return 0; // deleted while we looked
    throw error;
  }
}
