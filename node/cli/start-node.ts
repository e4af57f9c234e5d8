/** The one place where the parts of a node are wired together. */
import { availableParallelism } from "node:os";
import { systemClock as clock } from "../base/clock.js";
import { localDisk as disk } from "../base/local-disk.js";
import type { Logger } from "../base/logger.js";
import type { Settings } from "../base/settings.js";
import { parseBytes } from "../base/units.js";
import { WorkerPool } from "../base/worker-pool.js";
import { startCluster } from "../cluster/start-cluster.js";
import { FileStateStore } from "../cluster/store/file-state-store.js";
import { loadNodeId, randomId } from "../cluster/store/node-id.js";
import type { NodeServices } from "../coordinator/node-services.js";
import { dispatcher } from "../http/dispatch.js";
import { listen, type HttpServer } from "../http/http-server.js";
import { routes } from "../http/routes.js";
import { LocalShards } from "../shards/local-shards.js";
import { SearchService } from "../shards/search/search-service.js";
import { InProcessTransport } from "../transport/in-process-transport.js";
import { lockDataDirectory } from "./data-lock.js";
import { UsageError } from "./usage-error.js";
import { WorkerThreads } from "./worker-threads.js";

export interface RunningNode {
  /** Nothing if HTTP is turned off. */
  readonly url: string | undefined;
  stop(): Promise<void>;
}

const MAX_WRITE_WORKERS = 4;
// Each has a heap and a cache of its own, so a large machine must ask for more with `node.processors`.
const MAX_DEFAULT_PROCESSORS = 16;
const REQUEST_GRACE_MILLIS = 10_000;

async function bindHttp(settings: Settings): Promise<HttpServer | undefined> {
  if (settings["http.enabled"] === "false") return undefined;
  const host = String(settings["network.host"]);
  const port = Number(settings["http.port"]);
  try {
    return await listen(host === "_local_" || host === "localhost" ? "127.0.0.1" : host, port);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    throw new UsageError(`port ${port} is in use: stop what listens there, or choose another with --port`);
  }
}

function publishAddress(settings: Settings, { host, port }: HttpServer): string {
  return `${String(settings["http.publish_host"] ?? host)}:${String(settings["http.publish_port"] ?? port)}`;
}

/** `onFatal` hears of a worker's death, after which the node must not go on. */
export async function startNode(
  settings: Settings,
  logger: Logger,
  onFatal: (error: Error) => void,
): Promise<RunningNode> {
  const dataPath = String(settings["path.data"]);
  disk.makeDirectory(dataPath);
  const unlock = await lockDataDirectory(dataPath);
  const http = await bindHttp(settings);

  const threads = new WorkerThreads(onFatal);
  const processors = Number(settings["node.processors"] ?? Math.min(availableParallelism(), MAX_DEFAULT_PROCESSORS));
  const workers = new WorkerPool(Array.from({ length: processors }, () => threads.start("search")));
  const writeWorkers = Array.from({ length: Math.min(processors, MAX_WRITE_WORKERS) }, () => threads.start("write"));

  const transport = new InProcessTransport(loadNodeId(disk, dataPath));
  const store = new FileStateStore(disk, dataPath);
  const master = await startCluster({ store, transport, clock, logger, settings, newId: randomId });
  const node: NodeServices = { settings, clock, logger, cluster: master.view, transport, workers };
  const shards = new LocalShards({
    ...node,
    dataPath,
    searchWorkers: workers,
    writeWorkers,
    startMergeWorker: () => threads.start("merge"),
  });
  new SearchService({ ...node, shards });

  if (http) {
    await master.publishHttpAddress(publishAddress(settings, http));
    const maxBodyBytes = parseBytes(String(settings["http.max_content_length"]), "http.max_content_length");
    http.serve(dispatcher(routes, node, maxBodyBytes));
  }
  return {
    url: http && `http://${http.host}:${http.port}`,
    async stop() {
      await http?.close(REQUEST_GRACE_MILLIS);
      await shards.close();
      await master.stop();
      await threads.stop();
      unlock();
    },
  };
}
