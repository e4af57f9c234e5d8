import { illegalArgument, resourceNotFound } from "../base/errors.js";
import { own } from "../base/json.js";
import { matchesWildcard } from "../base/wildcard.js";
import { addressesOf } from "./allocation/node-filters.js";
import { TIERS, tiersOf } from "./allocation/tiers.js";
import type { ClusterState, NodeInfo } from "./cluster-state.js";

const ROLE_SELECTORS = ["master", "cluster_manager", "data", "ingest", "coordinating_only", ...TIERS];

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

/** The one node with this id or name. */
export function findNode({ nodes }: ClusterState, idOrName: string): NodeInfo | undefined {
  const byId = nodes.get(idOrName);
  const found = byId ? [byId] : [...nodes.values()].filter(({ name }) => name === idOrName);
  if (found.length > 1) throw illegalArgument(`[${found.length}] nodes are named [${idOrName}]; give an id`);
  return found.at(0);
}

export function requireNode(state: ClusterState, idOrName: string): NodeInfo {
  const node = findNode(state, idOrName);
  if (node) return node;
  throw resourceNotFound(`no node [${idOrName}] is in the cluster`);
}

function hasRole(node: NodeInfo, role: string): boolean {
  const { roles } = node;
  if (role === "cluster_manager") return roles.includes("master");
  if (TIERS.includes(role)) return tiersOf(node).includes(role);
  return role === "coordinating_only" ? roles.length === 0 : roles.some((held) => held.startsWith(role));
}

function isNamed(node: NodeInfo, selector: string, state: ClusterState, localNodeId: string): boolean {
  if (selector === "_all" || selector === node.id) return true;
  if (selector === "_local") return node.id === localNodeId;
  if (selector === "_master" || selector === "_cluster_manager") return node.id === state.masterNodeId;
  return [node.name, ...addressesOf(node)].some((text) => matchesWildcard(selector, text));
}
