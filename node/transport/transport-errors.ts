import { TrawlError } from "../base/errors.js";

/** The request was certainly not delivered. */
export function notConnected(reason: string): TrawlError {
  return new TrawlError(503, "node_not_connected_exception", reason);
}

/** The request may have been delivered. */
export function disconnected(reason: string): TrawlError {
  return new TrawlError(503, "node_disconnected_exception", reason);
}

export function cancelled(action: string): TrawlError {
  return new TrawlError(400, "task_cancelled_exception", `[${action}] was cancelled`);
}
