import { spawn } from "node:child_process";
import { once } from "node:events";
import { localDisk } from "../base/local-disk.js";
import type { Settings } from "../base/settings.js";
import { mayFound } from "../cluster/membership/founding.js";
import { readId } from "../cluster/store/id-file.js";
import { etcdFlags, foundingOf, requireEtcd } from "./etcd-member.js";
import { loadSettings, type ServeOptions } from "./load-settings.js";
import { createLogger } from "./node-logger.js";
import { writePidFile } from "./pid-file.js";
import { stopSignal } from "./stop-signal.js";

/** The node's id is only read here: the node may be starting at this moment, and must be the one to make it. */
function hasPermission(settings: Settings): boolean {
  const dataPath = String(settings["path.data"]);
  return mayFound(settings, readId(localDisk, dataPath, "node") ?? "", localDisk, dataPath);
}

/** Runs a master's member of etcd until it ends or a signal stops it. Returns the exit status. */
export async function runEtcd(options: ServeOptions): Promise<number> {
  const { settings } = await loadSettings(options);
  requireEtcd();
  const logger = await createLogger(String(settings["logger.level"]));
  // Members that found together must agree on the token, and each may have a permission of its own.
  const token = String(settings["etcd.founders" in settings ? "cluster.name" : "cluster.found"]);
  const founding = hasPermission(settings) ? foundingOf(settings, token) : undefined;
  const stopped = stopSignal().then(() => undefined);
  const flags = await Promise.race([etcdFlags(settings, founding, logger), stopped]);
  if (!flags) return 0;

  const etcd = spawn("etcd", flags, { stdio: "inherit" });
  await once(etcd, "spawn");
  if ("etcd.pidfile" in settings) writePidFile(String(settings["etcd.pidfile"]), etcd.pid!);
  void stopped.then(() => etcd.kill("SIGTERM"));
  const [code, signal] = (await once(etcd, "exit")) as [number | null, NodeJS.Signals | null];
  // After a clean shutdown etcd raises the signal that asked for it.
  return code ?? (signal === "SIGTERM" || signal === "SIGINT" ? 0 : 1);
}
