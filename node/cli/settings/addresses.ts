import { isIPv4, isIPv6 } from "node:net";
import type { Settings } from "../../base/settings.js";
import { listOf } from "./node-roles.js";
import { UsageError } from "../usage-error.js";

export type Service = "http" | "transport" | "management" | "admin";

export function isLoopback(host: string): boolean {
  return ["localhost", "::1", "[::1]"].includes(host) || (isIPv4(host) && host.startsWith("127."));
}

export function isWildcard(host: string): boolean {
  return host === "0.0.0.0" || host === "::";
}

export function joinAddress(host: string, port: number | string): string {
  return `${isIPv6(host) ? `[${host}]` : host}:${port}`;
}

/** Whether the node looks for others. If not, it is a cluster of one, and opens no port for them. */
export function isClustered(settings: Settings): boolean {
  return ["discovery.seed_hosts", "etcd.endpoints"].some((name) => listOf(settings[name]).length > 0);
}

export function bindHost(settings: Settings, service: Service): string {
  // The admin port has the transport's certificate, and so its address.
  const host = String(settings[`${service === "admin" ? "transport" : service}.host`] ?? settings["network.host"]);
  return host === "_local_" || host === "localhost" ? "127.0.0.1" : host;
}

export function publishHost(settings: Settings, service: Service): string {
  const given = settings[`${service}.publish_host`] ?? settings["network.publish_host"];
  return String(given ?? bindHost(settings, service));
}

/** The `host:port` that others are told. */
export function publishAddress(settings: Settings, service: Service, boundPort: number): string {
  const host = publishHost(settings, service);
  const port = String(settings[`${service}.publish_port`] ?? boundPort);
  return joinAddress(isWildcard(host) ? String(settings["node.host"]) : host, port);
}

export async function bind<Server>(
  settings: Settings,
  service: Service,
  listen: (host: string, port: number) => Promise<Server>,
): Promise<Server> {
  const port = Number(settings[`${service}.port`]);
  try {
    return await listen(bindHost(settings, service), port);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== "EADDRINUSE") throw error;
    const option = service === "http" ? "--port" : `-E ${service}.port=N`;
    throw new UsageError(`port ${port} is in use: stop what listens there, or choose another with ${option}`);
  }
}
