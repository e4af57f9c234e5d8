import { own } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import type { IndexMetadata, NodeInfo } from "../cluster-state.js";
import { summarize } from "../layered-map.js";
import { settingList } from "../settings/setting-types.js";
import { admits, readFilters, type NodeFilter } from "./node-filters.js";
import { takesNewIndices, TIER_PREFERENCE, tiersOf } from "./tiers.js";

/** What the cluster asks of every index. */
export interface ClusterPolicy {
  readonly dataNodes: readonly NodeInfo[];
  readonly drainingNodes: ReadonlyMap<string, string>;
  readonly filters: readonly NodeFilter[];
  /** The values that are forced for each awareness attribute. */
  readonly awareness: ReadonlyMap<string, readonly string[]>;
}

export interface Tier {
  readonly name: string;
  readonly holds: (node: NodeInfo) => boolean;
}

/** Where an index may live, whatever is there now. Indices with the same routing settings share one. */
export interface IndexPolicy {
  readonly filters: readonly NodeFilter[];
  /** Nothing if any will do. */
  readonly tier: Tier | undefined;
  /** Those that the filters and the tier admit, and that are not being drained. */
  readonly nodes: readonly NodeInfo[];
  /** Their places in that list, by id. */
  readonly positions: ReadonlyMap<string, number>;
  readonly hostCount: number;
  /** For each awareness attribute, how many values there are to spread over. */
  readonly zoneCounts: ReadonlyMap<string, number>;
}

const keys = new WeakMap<Settings, string>();

/** The same for all indices that share a policy. */
export function policyKey(settings: Settings): string {
  let key = keys.get(settings);
  if (key !== undefined) return key;
  key = JSON.stringify(Object.entries(settings).filter(([name]) => name.startsWith("index.routing.")));
  keys.set(settings, key);
  return key;
}

interface PolicyUse {
  /** Those of one of its indices. */
  readonly settings: Settings;
  readonly indices: number;
}

/** By `policyKey`. */
export const policiesInUse = summarize<IndexMetadata, ReadonlyMap<string, PolicyUse>>(new Map(), (known, changes) => {
  const uses = new Map(known);
  const count = ({ settings }: IndexMetadata, sign: 1 | -1): void => {
    const key = policyKey(settings);
    const indices = (uses.get(key)?.indices ?? 0) + sign;
    if (indices === 0) uses.delete(key);
    else uses.set(key, { settings, indices });
  };
  for (const { before, after } of changes) {
    if (before) count(before, -1);
    if (after) count(after, 1);
  }
  return uses;
});

/** For one index's policy before and after a change of nodes: whether each copy on an unchanged node fares alike. */
export function asksTheSame(before: IndexPolicy, after: IndexPolicy): boolean {
  if (before.tier?.name !== after.tier?.name || before.zoneCounts.size !== after.zoneCounts.size) return false;
  return [...before.zoneCounts].every(([attribute, count]) => after.zoneCounts.get(attribute) === count);
}

export function indexPolicy(settings: Settings, cluster: ClusterPolicy): IndexPolicy {
  const indexFilters = readFilters(settings, "index");
  const filters = [...indexFilters, ...cluster.filters];
  const tier = chooseTier(settingList(settings[TIER_PREFERENCE] ?? ""), indexFilters, cluster);
  const nodes = cluster.dataNodes.filter(
    (node) =>
      !cluster.drainingNodes.has(node.id) && (!tier || tier.holds(node)) && filters.every((one) => admits(one, node)),
  );
  const zoneCounts = Array.from(cluster.awareness, ([attribute, forced]) => {
    const zones = new Set([...forced, ...nodes.flatMap((node) => own(node.attributes, attribute) ?? [])]);
    return [attribute, zones.size] as const;
  });
  return {
    filters,
    tier,
    nodes,
    positions: new Map(nodes.map(({ id }, position) => [id, position])),
    hostCount: new Set(nodes.map(({ host }) => host)).size,
    zoneCounts: new Map(zoneCounts.filter(([, count]) => count > 0)),
  };
}

function chooseTier(preference: string[], filters: readonly NodeFilter[], cluster: ClusterPolicy): Tier | undefined {
  const { dataNodes, drainingNodes } = cluster;
  // Elasticsearch writes one of these two into every index, so templates and dumps hold them without meaning much.
  const isDefault = ["", "data_content", "data_hot"].includes(preference.join());
  const namesBoxType = filters.some(({ conditions }) => conditions.some(({ attribute }) => attribute === "box_type"));
  if (isDefault && namesBoxType) return undefined;
  if (preference.length === 0) {
    const isPossible = dataNodes.some((node) => takesNewIndices(node) && filters.every((one) => admits(one, node)));
    return isPossible ? { name: "data_hot", holds: takesNewIndices } : undefined;
  }
  const tiers = preference.map((name): Tier => ({ name, holds: (node) => tiersOf(node).includes(name) }));
  return tiers.find((tier) => dataNodes.some((node) => tier.holds(node) && !drainingNodes.has(node.id))) ?? tiers[0];
}
