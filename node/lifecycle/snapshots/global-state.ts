/** What a snapshot keeps of a cluster besides its indices. Users, keys, repositories and remote clusters are not among it. */
import type { Settings } from "../../base/settings.js";
import type { ClusterState, ComponentTemplate, IndexTemplate, LegacyTemplate } from "../../cluster/cluster-state.js";
import { clusterSettingType } from "../../cluster/settings/cluster-settings.js";
import { isRemoteSetting } from "../../cluster/settings/remote-settings.js";
import { GLOBAL_TABLES, rowsOf } from "../../cluster/tables.js";

type Entries<Value> = readonly (readonly [name: string, value: Value])[];

/** Part of the repository's format. */
export interface GlobalState {
  readonly persistentSettings: Settings;
  readonly legacyTemplates: Entries<LegacyTemplate>;
  readonly componentTemplates: Entries<ComponentTemplate>;
  readonly indexTemplates: Entries<IndexTemplate>;
  readonly tables: Entries<Entries<object>>;
}

export function captureGlobalState(state: ClusterState): GlobalState {
  return {
    persistentSettings: Object.fromEntries(
      Object.entries(state.persistentSettings).filter(([name]) => !isRemoteSetting(name)),
    ),
    legacyTemplates: [...state.legacyTemplates],
    componentTemplates: [...state.componentTemplates],
    indexTemplates: [...state.indexTemplates],
    tables: GLOBAL_TABLES.map((table) => [table.name, [...rowsOf(state, table)]]),
  };
}

/** As in Elasticsearch, legacy templates are merged and all else is replaced. */
export function withGlobalState(state: ClusterState, global: GlobalState): ClusterState {
  const tables = new Map(state.tables);
  for (const [name, rows] of global.tables) {
    if (!GLOBAL_TABLES.some((table) => table.name === name)) continue;
    if (rows.length > 0) tables.set(name, new Map(rows));
    else tables.delete(name);
  }
  const settings = [
    ...Object.entries(global.persistentSettings).filter(([name]) => clusterSettingType(name) && !isRemoteSetting(name)),
    ...Object.entries(state.persistentSettings).filter(([name]) => isRemoteSetting(name)),
  ];
  return {
    ...state,
    persistentSettings: Object.fromEntries(settings),
    legacyTemplates: new Map([...state.legacyTemplates, ...global.legacyTemplates]),
    componentTemplates: new Map(global.componentTemplates),
    indexTemplates: new Map(global.indexTemplates),
    tables,
  };
}
