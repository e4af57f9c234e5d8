/** The real read path over real segments, in one thread, on a network whose nodes can be slowed, frozen and killed. */
import { Channel } from "../../node/base/channel.js";
import { TrawlError } from "../../node/base/errors.js";
import { MemoryLedger } from "../../node/base/memory-ledger.js";
import { TaskRegistry } from "../../node/base/task-registry.js";
import { WorkerPool } from "../../node/base/worker-pool.js";
import { AppliedState } from "../../node/cluster/applied-state.js";
import { EMPTY_STATE, type ClusterState } from "../../node/cluster/cluster-state.js";
import { CopyReader } from "../../node/coordinator/copies/copy-reader.js";
import { renderResponse } from "../../node/coordinator/search/render-response.js";
import type { SearchOutcome } from "../../node/coordinator/search/search-phases.js";
import { search, type Search } from "../../node/coordinator/search/search.js";
import { serveTasks } from "../../node/coordinator/tasks/cluster-tasks.js";
import { indicesOptions } from "../../node/http/indices-options.js";
import type { ShardReader } from "../../node/search/shard-reader.js";
import { SearchRunner } from "../../node/shards/search/search-runner.js";
import { SearchService } from "../../node/shards/search/search-service.js";
import { serveSearches } from "../../node/shards/search/serve-searches.js";
import { TaskGuard } from "../../node/shards/search/task-guard.js";
import { shardNotOpen } from "../../node/shards/shard-errors.js";
import { SimulatedClock } from "./simulated-clock.js";

const ignore = (): void => undefined;
const logger = { debug: ignore, info: ignore, warn: ignore, error: ignore };

export const COORDINATOR = "coordinator";

export interface Layout {
  /** The data nodes' attributes by id, and the coordinator's if it has any. */
  readonly nodes: Record<string, Record<string, string>>;
  /** By index name. Every data node starts with a copy of every shard, and the first has the primaries. */
  readonly indices: Record<string, readonly ShardReader[]>;
  readonly settings?: Record<string, string>;
}

export class ReadingNode {
  condition: "well" | "frozen" | "dead" = "well";
  /** How long its worker takes to answer. */
  workMillis = 0;
  /** Runs as each request arrives, and may throw. */
  onRequest: (action: string) => void = ignore;
  /** Whether the node has closed its copies. */
  closed = false;
  /** What its worker throws in place of opening a reader. */
  fault: TrawlError | undefined;
  readonly received: string[] = [];
  readonly damagedShards: number[] = [];
  readonly handlers = new Map();
  readonly whenThawed: (() => void)[] = [];
  services;

  thaw(): void {
    this.condition = "well";
    for (const resume of this.whenThawed.splice(0)) resume();
  }

  count(action: string): number {
    return this.received.filter((name) => name === action).length;
  }
}

export class ReadingCluster {
  readonly clock = new SimulatedClock();
  readonly nodes: Record<string, ReadingNode> = {};
  readonly #view: AppliedState;
  #ids = 0;

  constructor(private readonly layout: Layout) {
    const dataIds = Object.keys(layout.nodes).filter((id) => id !== COORDINATOR);
    const ids = [COORDINATOR, ...dataIds];
    const indices = Object.entries(layout.indices);
    const copies = () => dataIds.map((nodeId, i) => this.copyOn(nodeId, i === 0));
    const metadata = (name: string, numberOfShards: number) =>
      ({ name, uuid: name, state: "open", numberOfShards, settings: {}, aliases: new Map() }) as const;
    const state = {
      ...EMPTY_STATE,
      version: 1,
      masterNodeId: "master",
      nodes: new Map(ids.map((id) => [id, { id, name: id, host: id, roles: [], attributes: layout.nodes[id] ?? {} }])),
      indices: new Map(indices.map(([name, shards]) => [name, metadata(name, shards.length)])),
      routing: new Map(indices.map(([name, shards]) => [name, shards.map(copies)])),
    };
    this.#view = new AppliedState(state, this.clock, logger);
    for (const id of ids) this.nodes[id] = this.#start(id);
  }

  get coordinator() {
    return this.nodes[COORDINATOR].services;
  }

  get state(): ClusterState {
    return this.#view.state;
  }

  change(changes: Partial<ClusterState>): void {
    this.#view.apply({ ...this.state, ...changes });
  }

  copyOn(nodeId: string, primary = true) {
    return { primary, state: "started", nodeId, allocationId: `copy-${++this.#ids}` } as const;
  }

  /** Starts a search of every index. The promise settles as the clock moves. */
  async start(body: object, options: Partial<Search> = {}) {
    const api = options.scrollMillis === undefined ? "search" : "scroll";
    const outcome = await search(this.coordinator, {
      source: { api, body: JSON.stringify(body), overrides: undefined },
      indices: undefined,
      indicesOptions: indicesOptions({ boolean: ignore, list: ignore }, 0),
      routing: undefined,
      preference: undefined,
      ...options,
    });
    return responseOf(outcome);
  }

  search(body: object = {}, options: Partial<Search> = {}) {
    return this.clock.until(this.start(body, options));
  }

  #start(id: string): ReadingNode {
    const { clock } = this;
    const node = new ReadingNode();
    const readers: ShardReader[] = [];
    const [main, worker] = channelPair(clock, () => node.workMillis);
    const get = (readerId: number): ShardReader => {
      if (node.fault) throw node.fault;
      return readers[readerId];
    };
    const memory = MemoryLedger.ofCapacity(2 ** 30);
    serveSearches(worker, { get }, clock, new TaskGuard(worker, clock, memory));
    const transport = {
      localNodeId: id,
      handle: (action, handler) => node.handlers.set(action.name, handler),
      send: (to, action, request, signal) => this.#send(this.nodes[to], action.name, request, signal),
    };
    const parts = { settings: this.layout.settings ?? {}, clock, logger, cluster: this.#view, transport };
    const [workers, tasks, copies] = [new WorkerPool([main]), new TaskRegistry(id, clock), new CopyReader(parts)];
    const searches = new SearchRunner(workers, memory.capacityBytes);
    node.services = { ...parts, memory, workers, searches, tasks, copies, newId: () => `id-${++this.#ids}` };
    const lease = (shardId) => {
      if (node.closed) throw shardNotOpen(shardId);
      const readerId = readers.push(this.layout.indices[shardId.indexUuid][shardId.shard]) - 1;
      const held = {
        shardId,
        index: this.state.indices.get(shardId.indexUuid),
        get isOpen() {
          return !node.closed;
        },
        openOn: () => readerId,
        retain: () => held,
        release: ignore,
      };
      return held;
    };
    new SearchService({
      ...node.services,
      shards: { lease, failCopy: ({ shard }) => node.damagedShards.push(shard) },
    });
    serveTasks(transport, tasks);
    return node;
  }

  #send(node: ReadingNode, action: string, request: unknown, signal: AbortSignal | undefined): Promise<unknown> {
    return new Promise((resolve, reject) => {
      signal?.addEventListener("abort", () => reject(new TrawlError(400, "task_cancelled_exception", "cancelled")));
      node.received.push(action);
      node.onRequest(action);
      if (node.condition === "dead") throw new TrawlError(503, "node_not_connected_exception", "connection refused");
      const handle = async () => node.handlers.get(action)(request, signal);
      const deliver = () => void handle().then(resolve, reject);
      if (node.condition === "frozen") node.whenThawed.push(deliver);
      else deliver();
    });
  }
}

export function responseOf(outcome: SearchOutcome) {
  return JSON.parse(Buffer.concat(renderResponse(outcome, false)).toString());
}

/** A worker takes up each message after `delay`. */
function channelPair(clock: SimulatedClock, delay: () => number): [main: Channel, worker: Channel] {
  const listeners: ((message: unknown) => void)[] = [];
  const end = (side: number): Channel =>
    new Channel({
      on: (_, listener) => (listeners[side] = listener),
      postMessage: (message) => void clock.after(side === 0 ? delay() : 0, () => listeners[1 - side](message)),
    });
  return [end(0), end(1)];
}
