import { createLogger } from "../node-logger.js";
import { loadSettings, type ServeOptions } from "../settings/load-settings.js";
import { startNode } from "./start-node.js";
import { stopSignal } from "../stop-signal.js";

/** Runs a node until a signal stops it. */
export async function serve(options: ServeOptions): Promise<void> {
  const { settings, warnings } = await loadSettings(options);
  const logger = await createLogger(String(settings["logger.level"]));
  for (const warning of warnings) logger.warn({}, warning);

  // Whatever was acknowledged is on disk, so the safest answer to a fault of unknown reach is a restart.
  const die = (error: unknown): never => {
    logger.error({ err: error }, "fatal error, stopping the node");
    process.exit(1);
  };
  process.on("uncaughtException", die);

  const stopped = stopSignal();
  const waiting = new AbortController();
  void stopped.then(() => waiting.abort());
  const node = await startNode(settings, logger, die, waiting.signal).catch((error: Error) => {
    if (error.name !== "AbortError") throw error;
  });
  if (!node) return logger.info({}, "stopped");
  logger.info(
    { url: node.url, transport: node.transportAddress, data: settings["path.data"], pid: process.pid },
    "started",
  );
  logger.info({ signal: await stopped }, "stopping");
  await node.stop().catch(die);
  logger.info({}, "stopped");
}
