/** Links over WebSockets: one binary message for each frame. */
import { once } from "node:events";
import { createServer as createHttpServer, type IncomingMessage } from "node:http";
import type { AddressInfo, Socket } from "node:net";
import type { ConnectionOptions } from "node:tls";
import { WebSocket, WebSocketServer, type ClientOptions } from "ws";
import { Pace } from "../base/admission/pace.js";
import { systemClock } from "../base/clock.js";
import type { Logger } from "../base/logger.js";
import type { MemoryLedger, Reservation } from "../base/memory-ledger.js";
import { KIB } from "../base/units.js";
import { FragmentSender, receiveFrames } from "./fragments.js";
import type { Accept, Dial, Link, LinkListener } from "./link.js";
import { LIMITS } from "./protocol.js";
import { createTlsServer } from "./tls-server.js";

/** As PEM. */
export type TlsCredentials = Readonly<Record<"cert" | "key" | "ca", Buffer>>;

export interface SocketOptions {
  /** Asked for each connection. With it, both ends must show a certificate that the authority has signed. */
  readonly tls?: () => TlsCredentials;
  /** Whether a certificate may name another host than the one that was dialled. */
  readonly skipsNameCheck?: boolean;
  readonly logger: Logger;
  /** Is charged for the frames that wait to be sent. */
  readonly memory?: MemoryLedger;
}

export interface NodeServer {
  /** The real one, if 0 was asked for. */
  readonly port: number;
  /** Until this is called, every connection is turned away. */
  serve(accept: Accept): void;
  close(): Promise<void>;
}

const FRAMING = { maxPayload: LIMITS.frameBytes, perMessageDeflate: false };
/** Finds a connection whose other end has vanished while it was idle. */
const KEEP_ALIVE_MILLIS = 15_000;
/** Half of a TLS record. Less comes at a time only from small messages, such as pings, which never wait. */
const PACED_CHUNK_BYTES = 8 * KIB;

function linkOf(socket: WebSocket, queued: Reservation | undefined): Link {
  const sender = new FragmentSender(socket, () => queued?.resize(sender.queuedBytes));
  socket.once("close", () => {
    sender.clear();
    queued?.release();
  });
  return {
    get queuedBytes() {
      return sender.queuedBytes;
    },
    send: (frame) => sender.send(frame),
    // The closing handshake would wait for a node that may be frozen.
    close: () => socket.terminate(),
  };
}

function forwardEvents(socket: WebSocket, listener: LinkListener): void {
  socket.on("open", () => listener.opened?.());
  receiveFrames(socket, (frame) => listener.received(frame));
  socket.on("error", (error) => listener.closed(error.message));
  socket.on("close", () => listener.closed("the other end hung up"));
}

/** Reports progress, and keeps large frames from making each turn of the event loop a long one. */
function watchReads(socket: WebSocket, stream: Socket, listener: LinkListener, pace: Pace): void {
  stream.prependListener("data", ({ length }: Buffer) => {
    listener.receiving?.();
    const pause = length < PACED_CHUNK_BYTES ? undefined : pace.spend(length);
    if (!pause) return;
    socket.pause();
    void pause.then(() => socket.resume());
  });
}

export function dialer({ tls, skipsNameCheck, memory }: SocketOptions): Dial {
  const options: ClientOptions = {
    ...FRAMING,
    // Masks protect proxies from browsers. With one of zeros, ws skips a pass over every byte at both ends.
    generateMask: (mask) => void mask.fill(0),
    // Stated, so that no environment variable can turn the check off.
    rejectUnauthorized: true,
  };
  if (skipsNameCheck) (options as ConnectionOptions).checkServerIdentity = () => undefined;
  const pace = new Pace(systemClock);
  return (address, listener) => {
    const socket = new WebSocket(`${tls ? "wss" : "ws"}://${address}`, { ...options, ...tls?.() });
    socket.on("upgrade", (response) =>
      watchReads(socket, response.socket.setKeepAlive(true, KEEP_ALIVE_MILLIS), listener, pace),
    );
    forwardEvents(socket, listener);
    return linkOf(socket, memory?.charge("queues", 0));
  };
}

export async function listenForNodes(
  host: string,
  port: number,
  { tls, logger, memory }: SocketOptions,
): Promise<NodeServer> {
  const server = tls ? createTlsServer(tls, logger) : createHttpServer();
  const upgrader = new WebSocketServer({ ...FRAMING, noServer: true, clientTracking: false });
  const sockets = new Set<Socket>();
  const pace = new Pace(systemClock);
  let accept: Accept | undefined;
  server.on("connection", (socket: Socket) => {
    sockets.add(socket.setKeepAlive(true, KEEP_ALIVE_MILLIS).once("close", () => sockets.delete(socket)));
  });
  server.on("request", (_, response) => {
    response.writeHead(426, { connection: "close" }).end("This port is for other nodes, not for HTTP clients.\n");
  });
  server.on("upgrade", (request: IncomingMessage, socket: Socket, head: Buffer) => {
    // Only browsers send an origin, and they let any page open a WebSocket to loopback.
    if (!accept || request.headers.origin !== undefined) return void socket.destroy();
    upgrader.handleUpgrade(request, socket, head, (upgraded) => {
      const listener = accept!(linkOf(upgraded, memory?.charge("replies", 0)));
      forwardEvents(upgraded, listener);
      watchReads(upgraded, socket, listener, pace);
    });
  });
  await once(server.listen(port, host), "listening");
  return {
    port: (server.address() as AddressInfo).port,
    serve(given) {
      accept = given;
    },
    async close() {
      const closed = once(server.close(), "close");
      for (const socket of sockets) socket.destroy();
      await closed;
    },
  };
}
