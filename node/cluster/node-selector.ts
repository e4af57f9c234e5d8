import { own } from "../base/json.js";
import { matchesWildcard } from "../base/wildcard.js";
import type { ClusterState, NodeInfo } from "./cluster-state.js";

const ROLE_SELECTORS = ["master", "data", "ingest", "coordinating_only"];

/** The nodes named by selectors such as `_local`, an id, `hot-*`, `box_type:warm` or `master:false`, applied in order. */
export function selectNodes(state: ClusterState, selectors: readonly string[], localNodeId: string): NodeInfo[] {
  const nodes = [...state.nodes.values()];
  if (selectors.length === 0) return nodes;
  const selected = new Set<NodeInfo>();
  for (const selector of selectors) {
    const [key, ...rest] = selector.split(":");
    const value = rest.join(":");
    for (const node of nodes) {
      if (rest.length > 0 && ROLE_SELECTORS.includes(key)) {
        if (!hasRole(node, key)) continue;
        if (value === "true") selected.add(node);
        else selected.delete(node);
      } else if (rest.length > 0) {
        const attribute = own(node.attributes, key);
        if (attribute !== undefined && matchesWildcard(value, attribute)) selected.add(node);
      } else if (isNamed(node, selector, state, localNodeId)) {
        selected.add(node);
      }
    }
  }
  return [...selected];
}

function hasRole({ roles }: NodeInfo, role: string): boolean {
  return role === "coordinating_only" ? roles.length === 0 : roles.some((held) => held.startsWith(role));
}

function isNamed(node: NodeInfo, selector: string, state: ClusterState, localNodeId: string): boolean {
  if (selector === "_all" || selector === node.id) return true;
  if (selector === "_local") return node.id === localNodeId;
  if (selector === "_master") return node.id === state.masterNodeId;
  return matchesWildcard(selector, node.name) || matchesWildcard(selector, node.host);
}
