/** Gives a node the real world: disk, threads and sockets. */
import { statfs } from "node:fs/promises";
import type { RequestListener } from "node:http";
import { systemClock as clock } from "../base/clock.js";
import { localDisk as disk } from "../base/local-disk.js";
import type { Logger } from "../base/logger.js";
import { MemoryLedger } from "../base/memory-ledger.js";
import type { Settings } from "../base/settings.js";
import { parseBytes } from "../base/units.js";
import type { DiskUsage } from "../cluster/change.js";
import { loadNodeId, randomId } from "../cluster/store/node-id.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { requirePassword } from "../http/basic-auth.js";
import { dispatcher } from "../http/dispatch.js";
import { listen } from "../http/http-server.js";
import { routes } from "../http/routes.js";
import { bind, isClustered, publishAddress } from "./addresses.js";
import { ADMIN_USER, readAdminPassword } from "./admin-password.js";
import { assembleNode } from "./assemble-node.js";
import { lockDataDirectory } from "./data-lock.js";
import { planMemory } from "./memory-plan.js";
import { standAlone } from "./node-links.js";
import { writePidFile } from "./pid-file.js";
import { SystemProbe } from "./system-probe.js";
import { WorkerThreads } from "./worker-threads.js";

export interface RunningNode {
  /** Nothing if HTTP is turned off. */
  readonly url: string | undefined;
  /** Nothing for a single node. */
  readonly transportAddress: string | undefined;
  stop(): Promise<void>;
}

const REQUEST_GRACE_MILLIS = 10_000;

async function measureDisk(path: string): Promise<DiskUsage> {
  const { blocks, bavail, bsize } = await statfs(path);
  return { totalBytes: blocks * bsize, availableBytes: bavail * bsize };
}

function restApi(node: NodeServices, password: string | undefined): RequestListener {
  const maxBodyBytes = parseBytes(String(node.settings["http.max_content_length"]), "http.max_content_length");
  const dispatch = dispatcher(routes, node, maxBodyBytes);
  return password === undefined ? dispatch : requirePassword(ADMIN_USER, password, dispatch);
}

/** `onFatal` hears of a worker's death. It must end the process, so that the node answers no more pings. */
export async function startNode(
  settings: Settings,
  logger: Logger,
  onFatal: (error: Error) => void,
): Promise<RunningNode> {
  const plan = planMemory(settings);
  const memory = MemoryLedger.create(plan, process.memoryUsage.rss);
  setInterval(() => memory.sample(), 50).unref();
  const servesHttp = settings["http.enabled"] !== "false";
  const password = servesHttp ? readAdminPassword(settings) : undefined;
  const dataPath = String(settings["path.data"]);
  disk.makeDirectory(dataPath);
  const unlock = await lockDataDirectory(dataPath);
  if ("node.pidfile" in settings) writePidFile(String(settings["node.pidfile"]), process.pid);

  const identity = { nodeId: loadNodeId(disk, dataPath), incarnation: randomId() };
  const http = servesHttp ? await bind(settings, "http", listen) : undefined;
  // A single node pays for no WebSocket, TLS or etcd code.
  const links = isClustered(settings)
    ? await (await import("./cluster-links.js")).linkToCluster(settings, identity, logger)
    : standAlone(identity.nodeId, dataPath);
  const threads = new WorkerThreads({ ledger: memory.shared, plan }, onFatal);
  const node = await assembleNode({
    ...links.parts,
    settings,
    clock,
    disk,
    logger,
    newId: randomId,
    incarnation: identity.incarnation,
    httpAddress: http && publishAddress(settings, "http", http.port),
    memory,
    processors: plan.processors,
    startWorker: (kind) => threads.start(kind),
    diskUsage: () => measureDisk(dataPath),
    probe: new SystemProbe(dataPath, threads.heaps, http),
  });
  links.serve();
  http?.serve(restApi(node.services, password));

  return {
    url: http && `http://${http.host}:${http.port}`,
    transportAddress: links.parts.transport.address,
    async stop() {
      await node.stop(async () => {
        await http?.close(REQUEST_GRACE_MILLIS);
        await links.finishRequests();
      });
      await links.close();
      await threads.stop();
      unlock();
    },
  };
}
