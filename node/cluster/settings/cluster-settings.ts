import { illegalArgument } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { checkClusterBlocks } from "../blocks.js";
import type { ClusterState } from "../cluster-state.js";
import { ALLOCATION_SETTINGS } from "./allocation-settings.js";
import { applyUpdate, changedNames, type SettingsUpdate, type SettingValue } from "./flat-settings.js";
import { checkRemoteUpdate, REMOTE_SETTINGS } from "./remote-settings.js";
import { nextRun } from "./schedule.js";
import { anything, boolean, byteSize, duration, integer, scalar, type SettingType } from "./setting-types.js";

/** Each may be given to a node, and overridden through `_cluster/settings`. A name with `*` stands for a group. */
export const CLUSTER_SETTINGS = {
  "action.auto_create_index": { type: anything, fallback: "true" },
  "action.destructive_requires_name": { type: boolean, fallback: "true" },
  "ccr.indices.recovery.max_bytes_per_sec": { type: byteSize, fallback: "40mb" },
  "cluster.blocks.read_only": { type: boolean, fallback: "false" },
  "cluster.max_shards_per_node": { type: integer(1), fallback: "1000" },
  ...ALLOCATION_SETTINGS,
  ...REMOTE_SETTINGS,
  "cluster.routing.use_adaptive_replica_selection": { type: boolean, fallback: "true" },
  "indices.lifecycle.poll_interval": { type: duration, fallback: "10m" },
  "search.allow_expensive_queries": { type: boolean, fallback: "true" },
  "search.default_allow_partial_results": { type: boolean, fallback: "true" },
  "search.max_buckets": { type: integer(-1), fallback: "-1" },
  "search.max_keep_alive": { type: duration, fallback: "24h" },
  "search.max_open_pit_context": { type: integer(0), fallback: "300" },
  "search.max_open_scroll_context": { type: integer(0), fallback: "500" },
  "slm.minimum_interval": { type: duration, fallback: "15m" },
  "slm.retention_schedule": { type: scalar((schedule) => nextRun(schedule, 0)), fallback: "0 30 1 * * ?" },
  "snapshot.max_concurrent_operations": { type: integer(1), fallback: "1000" },
  "stack.templates.enabled": { type: boolean, fallback: "true" },
} satisfies Record<string, { type: SettingType; fallback: string }>;

export type ClusterSettingName = keyof typeof CLUSTER_SETTINGS;

/** Nothing if there is no such setting. */
export function clusterSettingType(name: string): SettingType | undefined {
  return Object.entries(CLUSTER_SETTINGS).find(([pattern]) => matchesWildcard(pattern, name))?.[1].type;
}

export function clusterSetting(state: ClusterState, nodeSettings: Settings, name: ClusterSettingName): string {
  const { transientSettings, persistentSettings } = state;
  return String(
    transientSettings[name] ?? persistentSettings[name] ?? nodeSettings[name] ?? CLUSTER_SETTINGS[name].fallback,
  );
}

function checkClusterSetting(name: string, value: SettingValue, kind = "cluster"): void {
  const type = clusterSettingType(name);
  if (!type) throw illegalArgument(`${kind} setting [${name}], not recognized`);
  type(value, name);
}

export function changeClusterSettings(
  state: ClusterState,
  request: Record<"persistent" | "transient", SettingsUpdate>,
): ClusterState {
  for (const [kind, update] of Object.entries(request)) {
    for (const [name, value] of Object.entries(update)) if (value !== null) checkClusterSetting(name, value, kind);
  }
  const persistentSettings = applyUpdate(state.persistentSettings, request.persistent);
  const transientSettings = applyUpdate(state.transientSettings, request.transient);
  checkRemoteUpdate(state.persistentSettings, persistentSettings, request.persistent);
  checkRemoteUpdate(state.transientSettings, transientSettings, request.transient);
  const changed = [
    ...changedNames(state.persistentSettings, persistentSettings),
    ...changedNames(state.transientSettings, transientSettings),
  ];
  if (changed.some((name) => name !== "cluster.blocks.read_only")) checkClusterBlocks(state, "metadata_write");
  return changed.length === 0 ? state : { ...state, persistentSettings, transientSettings };
}
