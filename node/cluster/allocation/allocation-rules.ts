import type { Settings } from "../../base/settings.js";
import { parseBytes, parseDuration } from "../../base/units.js";
import type { DiskSpace } from "../change.js";
import type { ClusterState, NodeInfo } from "../cluster-state.js";
import { CLUSTER_SETTINGS, type ClusterSettingName } from "../settings/cluster-settings.js";
import { parseWatermark, settingList } from "../settings/setting-types.js";
import { indexPolicy, policyKey, type ClusterPolicy, type IndexPolicy } from "./index-policy.js";
import { readFilters, type NodeFilter } from "./node-filters.js";
import { isDataNode } from "./tiers.js";

export type Watermark = "low" | "high" | "flood_stage";

const PREFIX = "cluster.routing.allocation";
const MAX_POLICIES = 1000;

/** The cluster's allocation settings and data nodes, read once for as long as they stay the same. */
export class AllocationRules implements ClusterPolicy {
  /** By id, so that every master decides alike. */
  readonly dataNodes: readonly NodeInfo[];
  readonly drainingNodes: ReadonlyMap<string, string>;
  readonly filters: readonly NodeFilter[];
  readonly awareness: ReadonlyMap<string, readonly string[]>;
  readonly separateHosts: boolean;
  readonly minDelayMillis: number;
  readonly maxCopiesPerNode: number;
  readonly maxOpening: number;
  readonly maxIncoming: number;
  readonly maxOutgoing: number;
  readonly maxMoving: number;
  /** They add up to 1, so that moving one copy narrows the gap between two nodes by 2. */
  readonly indexBalance: number;
  readonly shardBalance: number;
  readonly threshold: number;
  readonly #nodes: ClusterState["nodes"];
  readonly #sources: readonly Settings[];
  readonly #settings: Settings;
  readonly #watermarks: Record<Watermark, (totalBytes: number) => number>;
  readonly #policies = new Map<string, IndexPolicy>();

  constructor(state: ClusterState, nodeSettings: Settings) {
    const settings = { ...nodeSettings, ...state.persistentSettings, ...state.transientSettings };
    this.#settings = settings;
    this.#nodes = state.nodes;
    this.#sources = sourcesOf(state, nodeSettings);
    this.dataNodes = [...state.nodes.values()].filter(isDataNode).sort((a, b) => (a.id < b.id ? -1 : 1));
    this.drainingNodes = state.drainingNodes;
    this.filters = readFilters(settings, "cluster");
    this.awareness = new Map(
      settingList(this.setting(`${PREFIX}.awareness.attributes`)).map((attribute) => [
        attribute,
        settingList(settings[`${PREFIX}.awareness.force.${attribute}.values`] ?? ""),
      ]),
    );
    this.separateHosts = this.setting(`${PREFIX}.same_shard.host`) === "true";
    this.minDelayMillis = minDelayOf(state, nodeSettings);
    this.maxCopiesPerNode = limitOf(this.setting(`${PREFIX}.total_shards_per_node`));
    this.maxOpening = limitOf(this.setting(`${PREFIX}.node_initial_primaries_recoveries`));
    const recoveries = this.setting(`${PREFIX}.node_concurrent_recoveries`);
    this.maxIncoming = limitOf(settings[`${PREFIX}.node_concurrent_incoming_recoveries`] ?? recoveries);
    this.maxOutgoing = limitOf(settings[`${PREFIX}.node_concurrent_outgoing_recoveries`] ?? recoveries);
    this.maxMoving = limitOf(this.setting(`${PREFIX}.cluster_concurrent_rebalance`));
    const index = Number(this.setting(`${PREFIX}.balance.index`));
    const shard = Number(this.setting(`${PREFIX}.balance.shard`));
    this.indexBalance = index / (index + shard || 1);
    this.shardBalance = shard / (index + shard || 1);
    this.threshold = Number(this.setting(`${PREFIX}.balance.threshold`));
    this.#watermarks = {
      low: this.#readWatermark("low"),
      high: this.#readWatermark("high"),
      flood_stage: this.#readWatermark("flood_stage"),
    };
  }

  areFor(state: ClusterState, nodeSettings: Settings): boolean {
    const hasSameNodes = state.nodes === this.#nodes && state.drainingNodes === this.drainingNodes;
    return hasSameNodes && sourcesOf(state, nodeSettings).every((source, i) => source === this.#sources[i]);
  }

  hasSettingsOf(other: AllocationRules): boolean {
    return other.#sources.every((source, i) => source === this.#sources[i]);
  }

  setting(name: ClusterSettingName): string {
    return String(this.#settings[name] ?? CLUSTER_SETTINGS[name].fallback);
  }

  /** The bytes that must be free on a disk for it to be within a watermark. */
  reserve(watermark: Watermark, { totalBytes }: DiskSpace): number {
    return this.#watermarks[watermark](totalBytes);
  }

  policyFor(indexSettings: Settings): IndexPolicy {
    const key = policyKey(indexSettings);
    let policy = this.#policies.get(key);
    if (policy) return policy;
    if (this.#policies.size >= MAX_POLICIES) this.#policies.clear();
    this.#policies.set(key, (policy = indexPolicy(indexSettings, this)));
    return policy;
  }

  #readWatermark(watermark: Watermark): (totalBytes: number) => number {
    if (this.setting(`${PREFIX}.disk.threshold_enabled`) === "false") return () => 0;
    const name = `${PREFIX}.disk.watermark.${watermark}` as const;
    const mark = parseWatermark(this.setting(name), name);
    if ("freeBytes" in mark) return () => mark.freeBytes;
    const headroomName = `${name}.max_headroom` as const;
    // A percentage that a user has chosen is not capped by the default headroom.
    const isCapped = headroomName in this.#settings || !(name in this.#settings);
    const headroom = isCapped ? limitOf(parseBytes(this.setting(headroomName), headroomName)) : Infinity;
    return (totalBytes) => Math.min(Math.round(totalBytes * (1 - mark.usedShare)), headroom);
  }
}

/** The least time that a copy of any index waits for a node that has left. */
export function minDelayOf(state: ClusterState, nodeSettings: Settings): number {
  const name = `${PREFIX}.node_left.min_delay`;
  const value = state.transientSettings[name] ?? state.persistentSettings[name] ?? nodeSettings[name] ?? "0";
  return parseDuration(String(value), name);
}

function sourcesOf(state: ClusterState, nodeSettings: Settings): Settings[] {
  return [state.persistentSettings, state.transientSettings, nodeSettings];
}

/** -1 stands for no limit. */
export function limitOf(value: Settings[string] | number): number {
  return Number(value) < 0 ? Infinity : Number(value);
}
