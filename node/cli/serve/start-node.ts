/** Gives a node the real world: disk, threads and sockets. */
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { setConfigDirectory } from "../../analysis/word-files.js";
import { systemClock as clock } from "../../base/clock.js";
import { localDisk as disk } from "../../base/local-disk.js";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { parseDuration } from "../../base/units.js";
import { randomId } from "../../cluster/store/node-id.js";
import type { HttpServer } from "../../http/http-server.js";
import { isClustered, publishAddress } from "../settings/addresses.js";
import { followAdminPassword } from "../settings/admin-password.js";
import { followHttpTls, followTransportTls, type NodeTls } from "../settings/tls-files.js";
import { assembleNode } from "./assemble-node.js";
import { withAttributeFiles } from "../settings/attribute-files.js";
import { DataDirectories } from "../data/data-directories.js";
import { dataPaths } from "../settings/data-paths.js";
import { bindHttp, checkHttpIsPrivate } from "./http-port.js";
import { standAlone } from "./node-links.js";
import { createLogger } from "../node-logger.js";
import { writePidFile } from "../pid-file.js";
import { restApi } from "./rest-api.js";
import { SystemProbe } from "./system-probe.js";
import { setUpThreads } from "../threads/main-thread.js";
import { enableTokenScripts } from "./token-scripts.js";

export interface RunningNode {
  /** Nothing if HTTP is turned off. */
  readonly url: string | undefined;
  /** Nothing for a single node. */
  readonly transportAddress: string | undefined;
  stop(): Promise<void>;
}

const REQUEST_GRACE_MILLIS = 10_000;

/** Refuses settings that would leave HTTP open, or show its passwords to the network. */
function followCredentials(
  settings: Settings,
  servesHttp: boolean,
  logger: Logger,
  auditLogger: Logger,
): { adminPassword: (() => string) | undefined; tls: NodeTls } {
  const adminPassword = servesHttp ? followAdminPassword(settings, clock, auditLogger) : undefined;
  if (servesHttp) checkHttpIsPrivate(settings);
  const http = servesHttp ? followHttpTls(settings, logger) : undefined;
  const transport = isClustered(settings) ? followTransportTls(settings, logger) : undefined;
  return { adminPassword, tls: { http, transport } };
}

/** A load balancer learns of a stop only later, and sends new connections until then. */
async function outlastLoadBalancers(settings: Settings, http: HttpServer | undefined): Promise<void> {
  const delayMillis = parseDuration(String(settings["shutdown.delay"]), "shutdown.delay");
  if (delayMillis <= 0) return;
  http?.shedConnections();
  await sleep(delayMillis);
}

/**
 * `onFatal` hears of a dead or hung worker. It must end the process, so that the node answers no more pings. `signal` ends
 * the wait for attribute files.
 */
export async function startNode(
  settings: Settings,
  logger: Logger,
  onFatal: (error: Error) => void,
  signal?: AbortSignal,
): Promise<RunningNode> {
  enableTokenScripts();
  setConfigDirectory(String(settings["path.conf"]));
  const { plan, memory, watchdog, workers: threads } = setUpThreads(settings, logger, onFatal);
  const sickness = (): string | undefined => watchdog.sickness;
  const servesHttp = settings["http.enabled"] !== "false";
  const auditLogger = await createLogger("info");
  const { adminPassword, tls } = followCredentials(settings, servesHttp, logger, auditLogger);
  const disks = await DataDirectories.open(dataPaths(settings), logger);
  if ("node.pidfile" in settings) writePidFile(String(settings["node.pidfile"]), process.pid);

  const identity = { nodeId: disks.nodeId, incarnation: randomId() };
  const health = { settings, nodeId: identity.nodeId, tls, sickness };
  const management =
    "management.port" in settings || "admin.port" in settings
      ? await (await import("../management/start-management.js")).startManagement(health, logger)
      : undefined;
  settings = await withAttributeFiles({ ...settings, "path.data": disks.paths }, logger, signal);
  const http = servesHttp ? await bindHttp(settings, "http", tls.http, logger) : undefined;
  // A single node pays for no WebSocket, TLS or etcd code.
  const links = isClustered(settings)
    ? await (await import("./cluster-links.js")).linkToCluster(settings, identity, tls.transport, logger, memory)
    : standAlone(identity.nodeId, disks.paths, logger);
  const node = await assembleNode({
    ...links.parts,
    settings,
    clock,
    disk,
    logger,
    auditLogger,
    adminPassword,
    newId: randomId,
    environment: process.env,
    archiveCachePath: join(String(settings["path.cache"] ?? disks.paths[0]), "archive-cache"),
    incarnation: identity.incarnation,
    httpAddress: http && publishAddress(settings, "http", http.port),
    memory,
    sickness,
    processors: plan.searchThreads,
    writeThreads: plan.writeThreads,
    writeBufferBytes: plan.writeBufferBytes,
    startWorker: (kind) => threads.start(kind),
    disks,
    probe: new SystemProbe(disks, threads.heaps, http),
  });
  threads.ensureWatched();
  links.serve();
  management?.attach(node.services);
  if (http) {
    const api = restApi(node.services);
    http.serve(management?.measure(api) ?? api);
  }

  return {
    url: http && `${tls.http ? "https" : "http"}://${http.host}:${http.port}`,
    transportAddress: links.parts.transport.address,
    async stop() {
      management?.markStopping();
      await outlastLoadBalancers(settings, http);
      await node.stop(async () => {
        await Promise.all([http?.close(REQUEST_GRACE_MILLIS), management?.finishRequests(REQUEST_GRACE_MILLIS)]);
        await links.finishRequests();
      });
      await links.close();
      await threads.stop();
      await management?.close();
      disks.unlock();
    },
  };
}
