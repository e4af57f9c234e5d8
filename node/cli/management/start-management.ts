/** The ports through which a node is run rather than used. A node that has neither never loads this. */
import type { RequestListener } from "node:http";
import type { Logger } from "../../base/logger.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { HttpServer } from "../../http/http-server.js";
import { thisMasterRoutes } from "../../http/routes/cluster/this-master.js";
import type { Service } from "../settings/addresses.js";
import { bindHttp } from "../serve/http-port.js";
import type { MetricSet } from "../metrics/metric-set.js";
import { nodeMetrics } from "../metrics/node-metrics.js";
import { measureRequests } from "../metrics/request-metrics.js";
import { adminApi } from "../serve/rest-api.js";
import type { NodeTls } from "../settings/tls-files.js";
import { LocalMaster } from "./local-master.js";
import { managementApi } from "./management-port.js";
import { NodeHealth, type HealthSources } from "./node-health.js";

export interface Management {
  /** Until now, the node has been alive but not ready. */
  attach(node: NodeServices): void;
  /** Has the requests of clients counted. Call it after `attach`. */
  measure(listener: RequestListener): RequestListener;
  markStopping(): void;
  /** Ends the admin port's requests, which need the node to be a member. */
  finishRequests(graceMillis: number): Promise<void>;
  close(): Promise<void>;
}

export async function startManagement(sources: Omit<HealthSources, "master">, logger: Logger): Promise<Management> {
  const { settings, nodeId, tls } = sources;
  const master = "etcd.endpoints" in settings ? new LocalMaster(settings, nodeId, tls.transport) : undefined;
  const health = new NodeHealth({ ...sources, master });
  const bindIfSet = async (service: Service, credentials?: NodeTls["transport"]): Promise<HttpServer | undefined> =>
    `${service}.port` in settings ? bindHttp(settings, service, credentials, logger) : undefined;
  const management = await bindIfSet("management");
  let metrics: MetricSet | undefined;
  management?.serve(managementApi(health, () => metrics, logger));
  const admin = tls.transport && (await bindIfSet("admin", tls.transport));
  logger.info({ management: management?.port, admin: admin?.port }, "listening for management");

  return {
    attach(node) {
      health.follow(node.cluster);
      if (management) metrics = nodeMetrics(node, tls, master);
      if (master) admin?.serve(adminApi(node, thisMasterRoutes(master)));
    },
    measure: (listener) => (metrics ? measureRequests(metrics, listener) : listener),
    markStopping: () => void (health.isStopping = true),
    finishRequests: async (graceMillis) => admin?.close(graceMillis),
    async close() {
      await management?.close(0);
      master?.close();
    },
  };
}
