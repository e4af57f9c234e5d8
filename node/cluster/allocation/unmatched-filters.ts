import type { Settings } from "../../base/settings.js";
import type { ClusterState } from "../cluster-state.js";
import { AllocationRules } from "./allocation-rules.js";
import { describeFilter } from "./node-filters.js";

/** Whether a change of these settings can leave shards without a node. */
export function steersAllocation(settings: object): boolean {
  return Object.keys(settings).some((name) => /\.routing\.allocation\.(require|include|exclude)\./.test(name));
}

/** A misspelt filter is accepted, as its node may yet join, but it deserves a warning. No names: about the cluster. */
export function unmatchedFilters(state: ClusterState, nodeSettings: Settings, indices?: readonly string[]): string[] {
  const rules = new AllocationRules(state, nodeSettings);
  const warn = (subject: string, settings: Settings): string[] => {
    const { nodes, filters, tier } = rules.policyFor(settings);
    if (nodes.length > 0 || rules.dataNodes.length === 0) return [];
    const demands = [...filters.map(describeFilter), ...(tier ? [`the [${tier.name}] tier`] : [])];
    return demands.length > 0 ? [`no data node can hold ${subject}: none matches ${demands.join(" and ")}`] : [];
  };
  if (!indices) return warn("new indices", {});
  return indices.flatMap((name) => {
    const settings = state.indices.get(name)?.settings;
    return settings && steersAllocation(settings) ? warn(`index [${name}]`, settings) : [];
  });
}
