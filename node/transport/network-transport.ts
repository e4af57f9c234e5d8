import type { Action } from "../base/action.js";
import type { Clock } from "../base/clock.js";
import type { Logger } from "../base/logger.js";
import type { MemoryLedger } from "../base/memory-ledger.js";
import { Handlers } from "./handlers.js";
import { InboundConnection } from "./inbound-connection.js";
import type { Dial, Link, LinkListener } from "./link.js";
import { OutboundConnection, type Destination } from "./outbound-connection.js";
import { LIMITS, Wire, type Identity, type Lane, type Limits } from "./protocol.js";
import { cancelled, notConnected } from "./transport-errors.js";
import type { Peer, Transport, TransportHandler, TransportStats } from "./transport.js";

export interface NetworkTransportOptions {
  readonly identity: Identity;
  readonly address: string;
  readonly dial: Dial;
  readonly clock: Clock;
  readonly logger: Logger;
  readonly limits?: Partial<Limits>;
  /** When it is short, large responses to reads are refused sooner. */
  readonly memory?: MemoryLedger;
}

type Connections = Readonly<Record<Lane, Map<string, OutboundConnection>>>;

/** The transport of a node among others. It does no I/O itself, and connects when a request first needs to. */
export class NetworkTransport implements Transport {
  readonly localNodeId: string;
  readonly address: string;
  readonly #wire: Wire;
  readonly #dial: Dial;
  readonly #handlers: Handlers;
  readonly #byNodeId: Connections = { control: new Map(), data: new Map() };
  readonly #byAddress: Connections = { control: new Map(), data: new Map() };
  readonly #inbound = new Set<InboundConnection>();
  readonly #disconnectListeners: ((nodeId: string) => void)[] = [];
  #peers: ReadonlyMap<string, Peer> = new Map();
  #isClosed = false;

  constructor({ identity, address, dial, clock, logger, limits, memory }: NetworkTransportOptions) {
    this.localNodeId = identity.nodeId;
    this.address = address;
    this.#wire = new Wire(identity, { ...LIMITS, ...limits }, clock, logger, memory);
    this.#dial = dial;
    this.#handlers = new Handlers(identity.nodeId);
  }

  handle<Request, Response>(action: Action<Request, Response>, handler: TransportHandler<Request, Response>): void {
    this.#handlers.set(action, handler);
  }

  async send<Request, Response>(
    nodeId: string,
    { name, lane }: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response> {
    if (nodeId === this.localNodeId) return (await this.#handlers.call(name, request, signal)) as Response;
    if (signal?.aborted) throw cancelled(name);
    const connection = this.#byNodeId[lane].get(nodeId) ?? this.#connectToPeer(nodeId, lane);
    return (await connection.request(name, request, signal)) as Response;
  }

  /** Nothing says when an address is of no more use, so its connection lasts only while requests wait on it. */
  async sendTo<Request, Response>(
    address: string,
    { name, lane }: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response> {
    if (address === this.address) return (await this.#handlers.call(name, request, signal)) as Response;
    if (signal?.aborted) throw cancelled(name);
    const connections = this.#byAddress[lane];
    const connection =
      connections.get(address) ?? this.#connect(connections, address, { address, to: undefined, lane });
    try {
      return (await connection.request(name, request, signal)) as Response;
    } finally {
      if (connection.isIdle && connections.get(address) === connection) {
        connections.delete(address);
        connection.close("it is idle");
      }
    }
  }

  setPeers(peers: ReadonlyMap<string, Peer>): void {
    this.#peers = peers;
    for (const connections of Object.values(this.#byNodeId)) {
      for (const [nodeId, connection] of connections) {
        if (peers.get(nodeId)?.incarnation === connection.destination.to?.incarnation) continue;
        connections.delete(nodeId);
        connection.close("the node has left the cluster");
      }
    }
  }

  onDisconnect(listener: (nodeId: string) => void): void {
    this.#disconnectListeners.push(listener);
  }

  stats(): TransportStats {
    return { ...this.#wire.stats, serverOpen: this.#inbound.size };
  }

  /** Takes a link that another node has opened. */
  accept(link: Link): LinkListener {
    const connection = new InboundConnection(this.#wire, link, this.#handlers, () => this.#inbound.delete(connection));
    this.#inbound.add(connection);
    if (this.#isClosed) connection.close();
    return connection;
  }

  /** Waits for the requests on the data lane that have arrived so far. Some on the control lane never end. */
  finishRequests(timeoutMillis: number): Promise<void> {
    const connections = [...this.#inbound].filter(({ lane }) => lane === "data");
    return new Promise((resolve) => {
      const cancelTimeout = this.#wire.clock.after(timeoutMillis, resolve);
      void Promise.all(connections.map((connection) => connection.finishRequests())).then(() => {
        cancelTimeout();
        resolve();
      });
    });
  }

  close(): void {
    this.#isClosed = true;
    for (const connection of this.#inbound) connection.close();
    for (const connections of [...Object.values(this.#byNodeId), ...Object.values(this.#byAddress)]) {
      for (const connection of connections.values()) connection.close("this node is stopping");
      connections.clear();
    }
  }

  #connectToPeer(nodeId: string, lane: Lane): OutboundConnection {
    const peer = this.#peers.get(nodeId);
    if (peer?.transportAddress === undefined) throw notConnected(`node [${nodeId}] is not in the cluster`);
    const to = { nodeId, incarnation: peer.incarnation };
    return this.#connect(this.#byNodeId[lane], nodeId, { address: peer.transportAddress, to, lane });
  }

  #connect(connections: Connections[Lane], key: string, destination: Destination): OutboundConnection {
    if (this.#isClosed) throw notConnected("this node is stopping");
    const { to, lane } = destination;
    const connection = new OutboundConnection(this.#wire, this.#dial, destination, () => {
      connections.delete(key);
      if (to && lane === "control") for (const listener of this.#disconnectListeners) listener(to.nodeId);
    });
    connections.set(key, connection);
    return connection;
  }
}
