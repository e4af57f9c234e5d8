import type { Action } from "../base/action.js";
import { TrawlError } from "../base/errors.js";
import type { Transport, TransportHandler } from "./transport.js";

/** The transport of a cluster of one node. */
export class InProcessTransport implements Transport {
  readonly #handlers = new Map<string, TransportHandler<never, unknown>>();

  constructor(readonly localNodeId: string) {}

  handle<Request, Response>(action: Action<Request, Response>, handler: TransportHandler<Request, Response>): void {
    this.#handlers.set(action.name, handler);
  }

  async send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response> {
    const handler = nodeId === this.localNodeId ? this.#handlers.get(action.name) : undefined;
    if (!handler) throw new TrawlError(503, "node_not_connected_exception", `no [${action.name}] on node [${nodeId}]`);
    return (await handler(request as never, signal)) as Response;
  }
}
