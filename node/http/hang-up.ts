/** Tells a request that its client has gone. */
import type { ServerResponse } from "node:http";
import type { Socket } from "node:net";

const byConnection = new WeakMap<Socket, { current: AbortController }>();

/** Never aborts once the response is complete, so work that outlives the request may keep its signal. */
export function requestHangUp(response: ServerResponse): AbortController {
  const controller = new AbortController();
  if (response.req.socket.destroyed) controller.abort();
  else response.on("close", () => response.writableEnded || controller.abort());
  return controller;
}

/** A controller is dear to make. A connection runs one request at a time, so its reads share one until that aborts. */
export function connectionHangUp(socket: Socket): AbortController {
  let shared = byConnection.get(socket);
  if (!shared) {
    const own = (shared = { current: new AbortController() });
    byConnection.set(socket, own);
    socket.once("close", () => own.current.abort());
  }
  if (socket.destroyed) shared.current.abort();
  else if (shared.current.signal.aborted) shared.current = new AbortController();
  return shared.current;
}
