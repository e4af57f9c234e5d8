import type { NodeInfo } from "../../cluster/cluster-state.js";

/** The host in a node's `host:port`, `[ip]:port` or `name/ip:port`. */
export function nodeIp({ transportAddress, httpAddress }: NodeInfo): string | undefined {
  const address = transportAddress ?? httpAddress;
  return address?.slice(address.indexOf("/") + 1, address.lastIndexOf(":")).replace(/[[\]]/g, "");
}
