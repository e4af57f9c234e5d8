import type { Action } from "../base/action.js";

/** `signal` aborts when the sender no longer wants the response. */
export type TransportHandler<Request, Response> = (
  request: Request,
  signal?: AbortSignal,
) => Response | Promise<Response>;

/** Typed requests between nodes. The receiver takes over any bytes in a request: the sender must not touch them again. */
export interface Transport {
  readonly localNodeId: string;
  handle<Request, Response>(action: Action<Request, Response>, handler: TransportHandler<Request, Response>): void;
  send<Request, Response>(
    nodeId: string,
    action: Action<Request, Response>,
    request: Request,
    signal?: AbortSignal,
  ): Promise<Response>;
}
