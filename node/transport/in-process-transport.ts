import type { Action } from "../base/action.js";
import { Handlers } from "./handlers.js";
import { notConnected } from "./transport-errors.js";
import type { Transport, TransportHandler } from "./transport.js";

/** The transport of a cluster of one node. */
export class InProcessTransport implements Transport {
  readonly address = undefined;
  readonly #handlers: Handlers;

  constructor(readonly localNodeId: string) {
    this.#handlers = new Handlers(localNodeId);
  }

  handle<Request, Response>(action: Action<Request, Response>, handler: TransportHandler<Request, Response>): void {
    this.#handlers.set(action, handler);
  }

  send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response> {
    if (nodeId !== this.localNodeId) return Promise.reject(notConnected(`node [${nodeId}] is not in the cluster`));
    return this.#handlers.call(action.name, request, signal) as Promise<Response>;
  }

  sendTo<Response>(address: string): Promise<Response> {
    return Promise.reject(notConnected(`a single node does not connect to [${address}]`));
  }

  setPeers(): void {
    // It has none.
  }

  onDisconnect(): void {
    // It has no connection to lose.
  }
}
