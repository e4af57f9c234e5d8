import { once } from "node:events";
import {
  createServer,
  IncomingMessage,
  ServerResponse,
  STATUS_CODES,
  type RequestListener,
  type Server,
  type ServerOptions,
} from "node:http";
import { Server as TcpServer, type AddressInfo, type Socket } from "node:net";
import type { Duplex } from "node:stream";
import express from "express";
import { noteConnection } from "../base/admission/pace.js";
import { illegalArgument, TrawlError } from "../base/errors.js";
import { stringifyJson } from "../base/json.js";
import {
  headersTooLong,
  markSurplus,
  maxHeaderBytes,
  SPARE_CONNECTIONS,
  type ConnectionLimits,
} from "./admission/connection-limit.js";
import { keepParsing, oneAtATime } from "./admission/pipelining.js";

export interface HttpServer {
  /** As a URL spells it. */
  readonly host: string;
  /** The real one, if 0 was asked for. */
  readonly port: number;
  /** Starts answering. Requests that came earlier have waited. */
  serve(listener: RequestListener): void;
  stats(): { readonly currentOpen: number; readonly totalOpened: number };
  /** From now on each response ends its connection, so that clients connect anew, perhaps to another node. */
  shedConnections(): void;
  /** Takes no more connections, lets running requests finish for a while, then hangs up on them. */
  close(graceMillis: number): Promise<void>;
}

/** Makes the server, with TLS or without. */
export type CreateServer = (options: ServerOptions, listener: RequestListener) => Server;

/** Past Node's default of 511, a connection in a burst is dropped, and its client tries again only after a second. */
const BACKLOG = 4096;
const IDLE_SWEEP_MILLIS = 100;
/** How long a stopping node waits for a new connection to say something. Browsers and pools open some in advance. */
const FIRST_BYTE_MILLIS = 500;
const HEADERS_CHECK_MILLIS = 1000;

function explain({ code, message }: NodeJS.ErrnoException, limits: ConnectionLimits): TrawlError {
  if (code === "HPE_HEADER_OVERFLOW") return headersTooLong(limits);
  if (code === "ERR_HTTP_REQUEST_TIMEOUT") {
    const reason = "the request's headers did not arrive within the limit set by [http.read_timeout]";
    return new TrawlError(408, "request_timeout_exception", reason);
  }
  const advice = code === "HPE_INVALID_URL" ? "; percent-encode characters that are not ASCII" : "";
  return illegalArgument(`not a valid HTTP request: ${message}${advice}`);
}

function refuseMalformed(fault: NodeJS.ErrnoException, socket: Duplex, limits: ConnectionLimits): void {
  if (!socket.writable || fault.code === "ECONNRESET") return void socket.destroy();
  const error = explain(fault, limits);
  const body = stringifyJson(error.toResponse());
  const head = [
    `HTTP/1.1 ${error.status} ${STATUS_CODES[error.status]}`,
    "X-Elastic-Product: Elasticsearch",
    "content-type: application/json",
    `content-length: ${Buffer.byteLength(body)}`,
    "connection: close",
  ];
  socket.end(`${head.join("\r\n")}\r\n\r\n${body}`, () => socket.destroy());
}

function expressServer(create: CreateServer, limits: ConnectionLimits, listener: RequestListener): Server {
  const app = express().disable("x-powered-by").disable("etag").use(oneAtATime(listener, limits.maxConnections));
  // express swaps the prototype of each request and response, which slows all code that touches them afterwards.
  // Born with the right one, they are left alone.
  class Request extends IncomingMessage {}
  class Response<Incoming extends IncomingMessage> extends ServerResponse<Incoming> {}
  app.request = Object.setPrototypeOf(Request.prototype, app.request) as typeof app.request;
  app.response = Object.setPrototypeOf(Response.prototype, app.response) as typeof app.response;
  const options = {
    IncomingMessage: Request,
    ServerResponse: Response,
    requireHostHeader: false,
    // Closing an idle connection races with a client that reuses it; TCP keep-alive finds the dead ones.
    keepAliveTimeout: 0,
    keepAlive: true,
    keepAliveInitialDelay: 60_000,
    // Bodies have a deadline of their own, which leaves out the time that they are made to wait.
    requestTimeout: 0,
    headersTimeout: limits.headersMillis,
    connectionsCheckingInterval: HEADERS_CHECK_MILLIS,
  };
  const server = create(options, app).on("clientError", (fault, socket) => refuseMalformed(fault, socket, limits));
  server.maxConnections = limits.maxConnections + SPARE_CONNECTIONS;
  server.on("secureConnection", keepParsing);
  // Left alone, Node would invite the body before the request is admitted.
  return server.on("checkContinue", app);
}

/** Binds first and serves later, because the cluster state wants the node's address before routes can work. */
export async function listen(
  host: string,
  port: number,
  limits: ConnectionLimits,
  create: CreateServer = createServer,
): Promise<HttpServer> {
  const early: [IncomingMessage, ServerResponse][] = [];
  let current: RequestListener = (request, response) => void early.push([request, response]);
  let isShedding = false;
  const server = expressServer(create, limits, (request, response) => {
    if (isShedding) response.shouldKeepAlive = false;
    if (connections.currentOpen > limits.maxConnections) markSurplus(response, limits.maxConnections);
    current(request, response);
  });
  const connections = { currentOpen: 0, totalOpened: 0 };
  // Node reads this as it gives each connection a parser.
  Object.defineProperty(server, "maxHeaderSize", { get: () => maxHeaderBytes(limits, connections.currentOpen) });
  // Node does not count a connection as idle before its first request, nor know of one that is in its TLS handshake.
  const sockets = new Set<Socket>();
  const track = (socket: Socket): void => void sockets.add(socket.once("close", () => sockets.delete(socket)));
  server.on("connection", track).on("secureConnection", track);
  let sweptAt = -Infinity;
  server.on("connection", (socket) => {
    noteConnection();
    connections.totalOpened++;
    connections.currentOpen++;
    socket.once("close", () => connections.currentOpen--);
    // Idle connections are otherwise kept for ever, and must not shut out those that have work.
    if (connections.currentOpen <= limits.maxConnections || performance.now() < sweptAt + IDLE_SWEEP_MILLIS) return;
    sweptAt = performance.now();
    server.closeIdleConnections();
  });
  await once(server.listen(port, host, BACKLOG), "listening");
  const bound = server.address() as AddressInfo;
  return {
    host: bound.family === "IPv6" ? `[${bound.address}]` : bound.address,
    port: bound.port,
    serve(listener) {
      current = listener;
      for (const [request, response] of early.splice(0)) listener(request, response);
    },
    stats: () => ({ ...connections }),
    shedConnections: () => void (isShedding = true),
    async close(graceMillis) {
      // Hanging up races with a busy client's next request. So that request is answered, with `Connection: close`.
      isShedding = true;
      const sweep = setInterval(() => server.closeIdleConnections(), IDLE_SWEEP_MILLIS);
      const unused = setTimeout(() => sockets.forEach((each) => each.bytesRead || each.destroy()), FIRST_BYTE_MILLIS);
      const deadline = setTimeout(() => sockets.forEach((each) => each.destroy()), graceMillis);
      // HTTP's own `close` would hang up on every idle connection at once.
      await once(TcpServer.prototype.close.call(server), "close");
      clearInterval(sweep);
      clearTimeout(unused);
      clearTimeout(deadline);
    },
  };
}
