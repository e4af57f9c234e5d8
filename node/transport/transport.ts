import type { Action } from "../base/action.js";

/** `signal` aborts when the sender no longer wants the response, or its connection has closed. */
export type TransportHandler<Request, Response> = (
  request: Request,
  signal?: AbortSignal,
) => Response | Promise<Response>;

export interface Peer {
  readonly transportAddress: string | undefined;
  readonly incarnation: string;
}

export interface TransportStats {
  /** Connections from other nodes that are open now. */
  serverOpen: number;
  /** Connections to other nodes that were ever opened. */
  outboundConnections: number;
  rxCount: number;
  rxBytes: number;
  txCount: number;
  txBytes: number;
}

/**
 * Typed requests between nodes. Values are plain data: Map, Set, bigint, undefined and typed arrays too. A request to
 * this node itself is a plain call, so neither side may change or transfer what the other might still use.
 *
 * Requests to one node on one lane reach its handlers in order, unless the connection breaks. A handler may take
 * any time, but a connection that is silent for some seconds while requests wait counts as broken.
 * A request fails with a 503 `node_not_connected_exception` if it was certainly not delivered, and with a 503
 * `node_disconnected_exception` if it may have been. Aborting `signal` rejects at once, with a
 * `task_cancelled_exception`, and aborts the handler's signal. A request that finds its connection's queue full, or is
 * too large, is not delivered either, and fails with a 429 or a 413.
 */
export interface Transport {
  readonly localNodeId: string;
  /** Where other nodes reach this one, as `host:port`. A single node has none. */
  readonly address: string | undefined;
  handle<Request, Response>(action: Action<Request, Response>, handler: TransportHandler<Request, Response>): void;
  send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response>;
  /** For a node that is not known by its id yet, such as a seed. */
  sendTo<Request, Response>(
    address: string,
    action: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response>;
  /** The nodes of the cluster, by id. Requests that wait for a node, or an incarnation, that is no longer here fail. */
  setPeers(peers: ReadonlyMap<string, Peer>): void;
  /** Hears when the control connection that this node opened to a peer has closed, or could not be opened. */
  onDisconnect(listener: (nodeId: string) => void): void;
  /** A transport without connections has none. */
  stats?(): Readonly<TransportStats>;
}
