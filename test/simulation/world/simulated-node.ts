import type { Action } from "../../../node/base/action.js";
import type { Cancel } from "../../../node/base/clock.js";
import type { Logger } from "../../../node/base/logger.js";
import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import type { Settings } from "../../../node/base/settings.js";
import { assembleNode, type AssembledNode } from "../../../node/cli/serve/assemble-node.js";
import { serveSearchWorker } from "../../../node/cli/serve/serve-search-worker.js";
import { loadNodeId, randomId } from "../../../node/cluster/store/node-id.js";
import type { NodeServices } from "../../../node/coordinator/node-services.js";
import type { HostedCopy } from "../../../node/shards/replication/hosted-copy.js";
import { BufferBudget } from "../../../node/engine/buffer-budget.js";
import { serveMerges } from "../../../node/shards/serve-merges.js";
import { serveBulkTasks } from "../../../node/coordinator/documents/bulk-tasks.js";
import { serveWriters } from "../../../node/shards/serve-writers.js";
import { NetworkTransport } from "../../../node/transport/network-transport.js";
import type { TransportHandler } from "../../../node/transport/transport.js";
import { SimulatedDisk, type Fault } from "../../support/simulated-disk.js";
import { etcdClient } from "./etcd-client.js";
import type { Network } from "./network.js";
import type { SimulatedEtcd } from "./simulated-etcd.js";
import { SimulatedProcess } from "./simulated-process.js";
import { brief } from "./trace.js";
import type { World } from "./world.js";

const REQUEST_GRACE_MILLIS = 2000;

/** A request as it reaches its handler. */
export interface Delivery {
  readonly node: SimulatedNode;
  readonly action: string;
  readonly request: unknown;
  readonly response: Promise<unknown>;
}

const BUFFER_BYTES = 96 * 2 ** 20;

export interface Surroundings {
  readonly world: World;
  readonly network: Network;
  readonly etcd: SimulatedEtcd;
  threadDelay(): number;
  delivered(delivery: Delivery): void;
  started(node: SimulatedNode): void;
  ending(node: SimulatedNode, hasLostPower: boolean): void;
  /** Hears of every error that a node logs. */
  complained(node: SimulatedNode, error: unknown): void;
  diskChanged(node: SimulatedNode, operation: string, path: string): void;
}

/** A host with a volume, on which the real node is started again and again. */
export class SimulatedNode {
  /** It lives in the volume. */
  id = "";
  process: SimulatedProcess | undefined;
  disk!: SimulatedDisk;
  /** What its write worker has open. */
  copies: ReadonlyMap<number, HostedCopy> = new Map();
  /** Asked before each change to a shard's files. */
  diskFault: ((operation: string, path: string) => Fault | undefined) | undefined;
  /** A factor on the time that a sync takes. */
  diskSlowness = 1;
  readonly dataPath: string;
  #assembled: AssembledNode | undefined;
  #transport: NetworkTransport | undefined;
  #isStopping = false;
  #abandon = new Set<() => void>();

  constructor(
    private readonly around: Surroundings,
    readonly name: string,
    readonly roles: readonly string[],
    private readonly settings: Settings,
  ) {
    this.dataPath = `/${name}`;
    this.replaceVolume();
  }

  /** Nothing unless the node runs and takes requests. */
  get services(): NodeServices | undefined {
    return this.#isStopping ? undefined : this.#assembled?.services;
  }

  replaceVolume(): void {
    const after = (millis: number, job: () => void): Cancel =>
      this.process?.main.schedule(millis * this.diskSlowness, job) ?? (() => undefined);
    this.disk = new SimulatedDisk({ after }, this.around.world.random);
    this.disk.makeDirectory(this.dataPath);
    this.id = loadNodeId(this.disk, this.dataPath);
  }

  start(): void {
    if (this.process) return;
    const { world, network, etcd } = this.around;
    const { name, disk } = this;
    const process = (this.process = new SimulatedProcess(world, name, () => this.around.threadDelay()));
    world.trace.note(name, "starts");
    disk.fault = (operation, path) => {
      if (!path.includes("/indices")) return undefined;
      this.around.diskChanged(this, operation, path);
      return this.diskFault?.(operation, path);
    };
    const logger = this.#logger(process);
    const incarnation = randomId();
    const transport = (this.#transport = this.#connect(process, incarnation, logger));
    const memory = MemoryLedger.ofCapacity(2 ** 30);
    const assembling = assembleNode({
      settings: { ...this.settings, "node.name": name, "node.roles": this.roles, "path.data": this.dataPath },
      clock: process.main,
      disk,
      disks: { paths: [this.dataPath], space: new Map(), failures: new Map(), measure: () => Promise.resolve() },
      logger,
      newId: randomId,
      transport,
      incarnation,
      httpAddress: name,
      memory,
      processors: 1,
      writeThreads: 1,
      writeBufferBytes: BUFFER_BYTES,
      startWorker: (kind) =>
        process.startWorker(kind, (channel, thread) => {
          if (kind === "write") serveBulkTasks(channel);
          if (kind === "write")
            this.copies = serveWriters(channel, disk, thread, new BufferBudget(memory, BUFFER_BYTES));
          else if (kind === "search") serveSearchWorker(channel, disk, thread, memory);
          else serveMerges(channel, disk, memory);
        }),
      keyValueStore: this.roles.includes("master") ? etcdClient(world, network, etcd, process) : undefined,
    });
    void assembling.then((assembled) => {
      if (!process.isAlive) return;
      this.#assembled = assembled;
      network.listen(process, (link) => transport.accept(link));
      this.around.started(this);
    });
  }

  /** `kill -9` leaves what the kernel has cached; a power cut does not. The power can also fail after a crash. */
  kill(hasLostPower: boolean): void {
    const { process } = this;
    if (process) {
      this.around.world.trace.note(this.name, hasLostPower ? "loses power" : "exits");
      this.around.ending(this, hasLostPower);
      process.isAlive = false;
      this.around.network.disconnect(process, hasLostPower);
    }
    this.process = this.#assembled = this.#transport = this.diskFault = undefined;
    this.#isStopping = false;
    this.copies = new Map();
    this.disk = hasLostPower ? this.disk.afterPowerCut() : this.disk.afterCrash();
    for (const abandon of this.#abandon) abandon();
    this.#abandon = new Set();
  }

  /** What SIGTERM does. */
  async stop(): Promise<void> {
    const [assembled, transport, process] = [this.#assembled, this.#transport, this.process];
    if (!assembled || !transport || this.#isStopping) return;
    this.around.world.trace.note(this.name, "is told to stop");
    const stopping = this.run(() => assembled.stop(() => transport.finishRequests(REQUEST_GRACE_MILLIS)));
    this.#isStopping = true;
    await stopping;
    if (this.process === process) this.kill(false);
  }

  /** Runs a request on the main thread. The result is nothing if the node takes none, or its process ends first. */
  run<Result>(job: (services: NodeServices) => Promise<Result>): Promise<Result | undefined> {
    const { services, process } = this;
    const waiting = this.#abandon;
    return new Promise((resolve, reject) => {
      const abandon = (): void => resolve(undefined);
      if (!services || !process) return abandon();
      waiting.add(abandon);
      process.main.soon(
        () =>
          void job(services)
            .then(resolve, reject)
            .then(() => waiting.delete(abandon)),
      );
    });
  }

  #connect(process: SimulatedProcess, incarnation: string, logger: Logger): NetworkTransport {
    const identity = { clusterName: String(this.settings["cluster.name"]), nodeId: this.id, incarnation };
    const dial = this.around.network.dialer(process);
    const transport = new NetworkTransport({ identity, address: this.name, dial, clock: process.main, logger });
    const handle = transport.handle.bind(transport);
    transport.handle = <Request, Response>(
      action: Action<Request, Response>,
      handler: TransportHandler<Request, Response>,
    ) =>
      handle(action, (request, signal) => {
        this.around.world.trace.message(this.name, action.name, () => brief(request));
        const response = new Promise<Response>((resolve) => resolve(handler(request, signal)));
        if (process.isAlive) this.around.delivered({ node: this, action: action.name, request, response });
        return response;
      });
    return transport;
  }

  #logger(process: SimulatedProcess): Logger {
    const log = (fields: { err?: unknown }, message: string): void => {
      if (!process.isAlive) return;
      this.around.world.trace.note(this.name, message, () => brief(fields));
      if (fields.err) this.around.complained(this, fields.err);
    };
    return { debug: log, info: log, warn: log, error: log };
  }
}
