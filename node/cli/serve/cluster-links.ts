import { systemClock as clock } from "../../base/clock.js";
import type { Logger } from "../../base/logger.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import type { Settings } from "../../base/settings.js";
import { EtcdGateway } from "../../cluster/etcd/etcd-gateway.js";
import { NetworkTransport } from "../../transport/network-transport.js";
import { limitsWithin } from "../../transport/protocol.js";
import { dialer, listenForNodes } from "../../transport/web-sockets.js";
import { bind, publishAddress } from "../settings/addresses.js";
import type { NodeLinks } from "./node-links.js";
import { listOf } from "../settings/node-roles.js";
import type { NodeTls } from "../settings/tls-files.js";

const REQUEST_GRACE_MILLIS = 3000;

/** Binds the transport's port. A master also gets its client for etcd, with the same certificate. */
export async function linkToCluster(
  settings: Settings,
  identity: { readonly nodeId: string; readonly incarnation: string },
  tls: NodeTls["transport"],
  logger: Logger,
  memory: MemoryLedger,
): Promise<NodeLinks> {
  const sockets = {
    tls,
    logger,
    memory,
    skipsNameCheck: settings["transport.ssl.verification_mode"] === "certificate",
  };
  const server = await bind(settings, "transport", (host, port) => listenForNodes(host, port, sockets));
  const transport = new NetworkTransport({
    identity: { ...identity, clusterName: String(settings["cluster.name"]) },
    address: publishAddress(settings, "transport", server.port),
    dial: dialer(sockets),
    clock,
    logger,
    limits: limitsWithin(memory.capacityBytes),
    memory,
  });
  const endpoints = listOf(settings["etcd.endpoints"]);
  const etcd = endpoints.length > 0 ? new EtcdGateway({ endpoints, tls }) : undefined;
  return {
    parts: { transport, keyValueStore: etcd, etcdMembers: etcd },
    serve: () => server.serve((link) => transport.accept(link)),
    finishRequests: () => transport.finishRequests(REQUEST_GRACE_MILLIS),
    close() {
      transport.close();
      return server.close();
    },
  };
}
