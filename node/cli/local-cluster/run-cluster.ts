import { once } from "node:events";
import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { availableParallelism } from "node:os";
import { join, resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { stringify } from "yaml";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { clientAuthorization, readAdminPassword } from "../settings/admin-password.js";
import { lockDataDirectory } from "../data/data-lock.js";
import { etcdFlags, foundingOf, requireEtcd } from "../etcd/etcd-member.js";
import { loadSettings } from "../settings/load-settings.js";
import { createLogger } from "../node-logger.js";
import { writePidFile } from "../pid-file.js";
import { stopSignal } from "../stop-signal.js";
import { UsageError } from "../usage-error.js";
import { Children } from "./children.js";
import { recordFor, saveRecord, type ClusterRecord } from "./cluster-record.js";
import { HOST, layOut, type LocalClusterOptions, type LocalNode } from "./layout.js";

/** The build puts all bundles in one folder. */
const TRAWL = fileURLToPath(new URL("./trawl.js", import.meta.url));
/** The nodes share one machine. */
const MAX_PROCESSORS = 4;
const POLL_MILLIS = 100;
/** How long "ready" waits for the primaries of a cluster that comes back. */
const PRIMARIES_PATIENCE = "30s";
const KEEP_ALIVE_MILLIS = 3_600_000;
const STOP_SIGNALS = ["SIGTERM", "SIGINT", "SIGHUP"] as const;

/** Each kind stops while those that it needs still run. Members of etcd go last, one by one. */
const TURNS_TO_STOP = { coordinator: 0, hot: 1, warm: 1, master: 2, etcd: 3 };

const configOf = ({ home }: LocalNode): string => join(home, "config.yml");

async function requireFree(port: number, user: string): Promise<void> {
  const server = createServer();
  try {
    await once(server.listen(port, HOST), "listening");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    throw new UsageError(`port ${port}, which ${user} needs, is in use: stop what listens there, or change --port`);
  }
  await once(server.close(), "close");
}

/** Writes the node's file and reads it back as the node will, so that a bad setting is reported once and early. */
async function configure(node: LocalNode): Promise<LocalNode> {
  mkdirSync(node.home, { recursive: true });
  writeFileSync(configOf(node), stringify(node.settings));
  return { ...node, settings: (await loadSettings({ config: configOf(node) })).settings };
}

async function startEtcd(
  { name, home, settings }: LocalNode,
  position: number,
  { isFounded, founderId }: ClusterRecord,
  children: Children,
  logger: Logger,
): Promise<void> {
  const flags = await etcdFlags(settings, () => (isFounded ? undefined : foundingOf(settings, founderId)), logger);
  const pid = children.start({
    name: `etcd of ${name}`,
    command: ["etcd", ...flags],
    logFile: join(home, "etcd.log"),
    turnToStop: TURNS_TO_STOP.etcd + position,
  });
  if (pid !== undefined) writePidFile(String(settings["etcd.pidfile"]), pid);
}

function startNode(node: LocalNode, children: Children): void {
  children.start({
    name: node.name,
    command: [process.execPath, TRAWL, "serve", "--config", configOf(node)],
    logFile: join(node.home, "log"),
    turnToStop: TURNS_TO_STOP[node.kind],
  });
}

const urlOf = (settings: Settings): string => `http://${HOST}:${String(settings["http.port"])}`;

/** Asks until the coordinator has an answer. A wait that has timed out is one. */
async function health(settings: Settings, query: string): Promise<{ status: string; timed_out: boolean }> {
  const headers = clientAuthorization(readAdminPassword(settings));
  for (; ; await sleep(POLL_MILLIS)) {
    const answer = await fetch(`${urlOf(settings)}/_cluster/health?master_timeout=1s&${query}`, { headers })
      .then((response) => response.json() as Promise<{ status: string | number; timed_out?: boolean }>)
      .catch(() => undefined);
    // The cluster has users, which the coordinator can only have learnt from a master.
    if (answer?.status === 401) return { status: "unknown without the admin password", timed_out: false };
    if (answer?.timed_out !== undefined) return { status: String(answer.status), timed_out: answer.timed_out };
  }
}

/** Runs a cluster of processes on this machine until a signal stops it. */
export async function runCluster(options: LocalClusterOptions): Promise<void> {
  requireEtcd();
  const directory = resolve(options.dir);
  const unlock = await lockDataDirectory(directory, "--dir");
  const record = recordFor(directory, options);
  const nodes: LocalNode[] = [];
  for (const node of layOut(directory, record, Math.min(availableParallelism(), MAX_PROCESSORS))) {
    for (const port of node.ports) await requireFree(port, node.name);
    nodes.push(await configure(node));
  }
  const { settings: coordinator } = nodes.find(({ kind }) => kind === "coordinator")!;
  readAdminPassword(coordinator);
  saveRecord(directory, record);

  const logger = await createLogger("info");
  const children = new Children(logger);
  const stopped = stopSignal(STOP_SIGNALS).then(() => undefined);
  // The command outlives its children, as any of them may be restarted by hand.
  setInterval(() => undefined, KEEP_ALIVE_MILLIS);

  const start = async (): Promise<undefined> => {
    const masters = nodes.filter(({ kind }) => kind === "master");
    const members = masters.map((master, position) => startEtcd(master, position, record, children, logger));
    for (const node of nodes) startNode(node, children);
    const ready = async (): Promise<void> => {
      while ((await health(coordinator, "wait_for_nodes=>=2")).timed_out) {
        logger.warn({}, `there is no master yet: see ${join(directory, "master-*", "*log")}`);
      }
      saveRecord(directory, { ...record, isFounded: true });
      while ((await health(coordinator, `wait_for_nodes=>=${nodes.length}`)).timed_out) {
        logger.warn({}, `not every node has joined yet: see ${join(directory, "*", "log")}`);
      }
      const { status } = await health(coordinator, `wait_for_status=yellow&timeout=${PRIMARIES_PATIENCE}`);
      logger.info({ url: urlOf(coordinator), nodes: nodes.length, status, dir: directory }, "ready");
    };
    // A member that has lost its data may wait for ever, while the others carry the cluster.
    await Promise.race([ready(), Promise.all(members).then(() => stopped)]);
  };

  try {
    const failure = await Promise.race([start(), children.failure, stopped]);
    if (failure) throw failure;
    await stopped;
  } finally {
    logger.info({}, "stopping");
    void stopSignal(STOP_SIGNALS).then(() => children.kill());
    await children.stop();
    unlock();
  }
  logger.info({}, "stopped");
}
