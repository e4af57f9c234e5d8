import type { JsonObject } from "../../base/json.js";
import type { NodeInfo } from "../../cluster/cluster-state.js";

/** The host in a node's `host:port`, `[ip]:port` or `name/ip:port`. */
export function nodeIp({ transportAddress, httpAddress }: NodeInfo): string | undefined {
  const address = transportAddress ?? httpAddress;
  return address?.slice(address.indexOf("/") + 1, address.lastIndexOf(":")).replace(/[[\]]/g, "");
}

/** A node as the cluster state shows it. */
export function describeMember({ name, incarnation, transportAddress, attributes, roles }: NodeInfo): JsonObject {
  return { name, ephemeral_id: incarnation, transport_address: transportAddress, attributes, roles };
}

/** What stands before a node's own part of `_nodes` or `_tasks`. */
export function nodeHeading(info: NodeInfo): JsonObject {
  const { name, transportAddress, host, roles, attributes } = info;
  return { name, transport_address: transportAddress, host, ip: nodeIp(info), roles, attributes };
}
