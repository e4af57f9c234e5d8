import type { RequestListener } from "node:http";
import type { Socket } from "node:net";

/**
 * Starts a pipelined request only once the one before it has been answered, so that a connection runs one at a time.
 * Node goes on parsing meanwhile, so past `maxWaiting` in all, the connection that adds one more is closed.
 */
export function oneAtATime(listener: RequestListener, maxWaiting: number): RequestListener {
  const waiting = new WeakMap<Socket, { count: number }>();
  let total = 0;

  function track(socket: Socket): { count: number } {
    const own = { count: 0 };
    waiting.set(socket, own);
    socket.once("close", () => {
      total -= own.count;
      own.count = 0;
    });
    return own;
  }

  return (request, response) => {
    if (response.socket) return listener(request, response);
    const { socket } = request;
    if (total >= maxWaiting) socket.destroy();
    if (socket.destroyed) return;
    const own = waiting.get(socket) ?? track(socket);
    own.count++;
    total++;
    response.once("socket", () => {
      if (socket.destroyed) return;
      own.count--;
      total--;
      queueMicrotask(() => listener(request, response));
    });
  };
}

/**
 * When a request comes before the last response has drained, Node pauses both the socket and its parser. TLS still
 * delivers what it has decrypted, which a paused parser takes for a malformed request. Pausing the socket is enough.
 */
export function keepParsing(socket: Socket & { parser?: { pause(): void } }): void {
  if (socket.parser) socket.parser.pause = () => undefined;
}
