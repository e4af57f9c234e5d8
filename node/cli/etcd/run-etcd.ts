import { firstDataPath } from "../settings/data-paths.js";
import { loadSettings, type ServeOptions } from "../settings/load-settings.js";
import { createLogger } from "../node-logger.js";
import { stopSignal } from "../stop-signal.js";
import { followTransportTls } from "../settings/tls-files.js";
import { serveControl } from "./control-socket.js";
import { describeMember, requireEtcd } from "./etcd-member.js";
import { Supervisor } from "./supervisor.js";
import { keepUp } from "./upkeep.js";

/** Runs a master's member of etcd until it ends or a signal stops it. Returns the exit status. */
export async function runEtcd(options: ServeOptions): Promise<number> {
  const { settings } = await loadSettings(options);
  requireEtcd();
  describeMember(settings);
  const logger = await createLogger(String(settings["logger.level"]));
  const stopped = stopSignal();
  const tls = followTransportTls(settings, logger);
  const supervisor = new Supervisor(settings, tls, logger);
  const closeControl = await serveControl(firstDataPath(settings), (request) => supervisor.handle(request));
  try {
    supervisor.start();
    const upkeep = keepUp({ settings, tls, logger, takeSnapshot: () => supervisor.handle({ kind: "snapshot" }) });
    return await Promise.race([supervisor.failed, stopped.then(() => supervisor.stop()), upkeep]);
  } finally {
    await supervisor.stop();
    closeControl();
  }
}
