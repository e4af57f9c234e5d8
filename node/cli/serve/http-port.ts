import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { connectionLimits } from "../../http/admission/connection-limit.js";
import { listen, type HttpServer } from "../../http/http-server.js";
import type { ServerCredentials } from "../../transport/tls-server.js";
import { bind, bindHost, isLoopback, type Service } from "../settings/addresses.js";
import { memoryLimit } from "../settings/memory-plan.js";
import { UsageError } from "../usage-error.js";

/** Off loopback every request carries a password, which plain HTTP would show to the network. */
export function checkHttpIsPrivate(settings: Settings): void {
  const host = bindHost(settings, "http");
  if (isLoopback(host) || "http.ssl.certificate" in settings || settings["http.allow_plaintext"] === "true") return;
  throw new UsageError(
    `[${host}] is not a loopback address, so passwords need TLS: give [http.ssl.certificate] and [http.ssl.key], or [http.allow_plaintext: true] if something else encrypts the traffic`,
  );
}

export async function bindHttp(
  settings: Settings,
  service: Service,
  tls: (() => ServerCredentials) | undefined,
  logger: Logger,
): Promise<HttpServer> {
  const limits = connectionLimits(settings, memoryLimit(settings));
  if (!tls) return bind(settings, service, (host, port) => listen(host, port, limits));
  const { createTlsServer } = await import("../../transport/tls-server.js");
  return bind(settings, service, (host, port) =>
    listen(host, port, limits, (options, listener) => createTlsServer(tls, logger, options, listener)),
  );
}
