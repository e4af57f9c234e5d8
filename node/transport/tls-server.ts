import type { RequestListener, Server, ServerOptions } from "node:http";
import { createServer } from "node:https";
import type { Logger } from "../base/logger.js";
import { LIMITS } from "./protocol.js";

/** As PEM. With `ca`, a client must show a certificate that one of those authorities has signed. */
export interface ServerCredentials {
  readonly cert: Buffer;
  readonly key: Buffer;
  readonly ca?: Buffer;
}

/** Asks for the credentials at each connection, so that new ones take effect and open connections stay as they are. */
export function createTlsServer(
  credentials: () => ServerCredentials,
  logger: Logger,
  options: ServerOptions = {},
  listener?: RequestListener,
): Server {
  let current = credentials();
  const checks = { requestCert: current.ca !== undefined, rejectUnauthorized: true };
  // A client gets as long as for its headers: one that opens many connections at once is slow to finish each.
  const handshakeTimeout = options.headersTimeout ?? LIMITS.handshakeMillis;
  const server = createServer({ ...options, ...current, ...checks, handshakeTimeout }, listener);
  server.prependListener("connection", () => {
    const latest = credentials();
    if (latest !== current) server.setSecureContext((current = latest));
  });
  return server.prependListener("tlsClientError", (error, socket) => {
    logger.debug({ problem: socket.authorizationError ?? error.message }, "a TLS handshake failed");
    socket.destroy();
  });
}
