import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import type { EtcdSituation } from "../../cluster/etcd/etcd-launch.js";
import { mayFound } from "../../cluster/membership/founding.js";
import { localDisk } from "../../base/local-disk.js";
import { readId } from "../../cluster/store/id-file.js";
import { firstDataPath } from "../settings/data-paths.js";
import { writePidFile } from "../pid-file.js";
import { digestOf, tlsFiles } from "../settings/tls-files.js";
import { etcdFlags, foundingOf } from "./etcd-member.js";
import { MemberData } from "./member-data.js";

/** etcd waits for its clients and hands over its leadership, which without a quorum can take for ever. */
const STOP_MILLIS = 10_000;
const FIRST_PAUSE_MILLIS = 500;
const LONGEST_PAUSE_MILLIS = 10_000;

/** The node's id is only read here: the node may be starting at this moment, and must be the one to make it. */
function permissionToFound(settings: Settings): EtcdSituation["founding"] {
  const dataPath = firstDataPath(settings);
  const nodeId = readId(localDisk, dataPath, "node") ?? "";
  if (!mayFound(settings, nodeId, localDisk, dataPath)) return undefined;
  if (new MemberData(settings).appliedOrders.length > 0) return undefined;
  // Members that found together must agree on the token, and each may have a permission of its own.
  const token = "etcd.founders" in settings ? settings["cluster.name"] : (settings["cluster.found"] ?? nodeId);
  return foundingOf(settings, String(token));
}

/** One member of etcd, from the wait until it may start to its end. */
export class EtcdProcess {
  /** etcd's exit status. */
  readonly ended: Promise<number>;
  isRunning = false;
  /** The digest of the authorities that it runs with. etcd reads them only as it starts. */
  authorities: string | undefined;
  readonly #stopping = new AbortController();

  /** If it `persists`, etcd is started again whenever it ends by itself. */
  constructor(
    private readonly settings: Settings,
    private readonly logger: Logger,
    persists: boolean,
  ) {
    this.ended = (persists ? this.#keepRunning() : this.#run()).catch((error: unknown) => {
      if (this.wasStopped) return 0;
      throw error;
    });
  }

  get wasStopped(): boolean {
    return this.#stopping.signal.aborted;
  }

  stop(): Promise<number> {
    this.#stopping.abort();
    return this.ended;
  }

  async #keepRunning(): Promise<number> {
    for (let pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
      const startedAt = performance.now();
      const status = await this.#run();
      if (this.wasStopped) return status;
      if (performance.now() - startedAt > LONGEST_PAUSE_MILLIS) pause = FIRST_PAUSE_MILLIS;
      this.logger.error({ status, pauseMillis: pause }, "etcd has ended, and will be started again");
      await sleep(pause, undefined, { signal: this.#stopping.signal });
    }
  }

  async #run(): Promise<number> {
    const { settings } = this;
    const { signal } = this.#stopping;
    const flags = await etcdFlags(settings, () => permissionToFound(settings), this.logger, signal);
    signal.throwIfAborted();
    // Read first: should the file change in between, the cost is a needless restart, and not a missing one.
    const files = tlsFiles(settings);
    const authorities = files && digestOf(readFileSync(files.authorityFile));
    const etcd = spawn("etcd", flags, { stdio: "inherit" });
    let deadline: NodeJS.Timeout | undefined;
    const stop = (): void => {
      etcd.kill("SIGTERM");
      deadline = setTimeout(() => etcd.kill("SIGKILL"), STOP_MILLIS);
    };
    signal.addEventListener("abort", stop);
    try {
      await once(etcd, "spawn");
      [this.isRunning, this.authorities] = [true, authorities];
      if ("etcd.pidfile" in settings) writePidFile(String(settings["etcd.pidfile"]), etcd.pid!);
      const [code, cause] = (await once(etcd, "exit")) as [number | null, NodeJS.Signals | null];
      // After a clean shutdown etcd raises the signal that asked for it.
      return code ?? (cause === "SIGTERM" || cause === "SIGINT" ? 0 : 1);
    } finally {
      [this.isRunning, this.authorities] = [false, undefined];
      signal.removeEventListener("abort", stop);
      clearTimeout(deadline);
    }
  }
}
