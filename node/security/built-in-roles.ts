import type { ClusterState } from "../cluster/cluster-state.js";
import { rowsOf } from "../cluster/tables.js";
import { ROLES, type NamedRoles, type Role } from "./records.js";

export const SUPERUSER = "superuser";

/** Every name that does not start with a dot, as Elasticsearch writes it. No other regular expression is understood. */
export const UNDOTTED_NAMES = "/~([.].*)/";

function role(description: string, cluster: string[], names?: string, privileges: string[] = []): Role {
  const indices = names === undefined ? [] : [{ names: [names], privileges }];
  return { description, cluster, indices, metadata: '{"_reserved":true}' };
}

const READING = ["read", "view_index_metadata"];

export const BUILT_IN_ROLES: ReadonlyMap<string, Role> = new Map(
  Object.entries({
    [SUPERUSER]: role("Everything.", ["all"], "*", ["all"]),
    viewer: role("Reads indices.", [], UNDOTTED_NAMES, READING),
    editor: role("Reads, writes and creates indices.", [], UNDOTTED_NAMES, [...READING, "write", "create_index"]),
    remote_monitoring_collector: role("Reads statistics, but no documents.", ["monitor"], "*", ["monitor"]),
    ingest_admin: role("Manages templates and pipelines.", ["manage_index_templates", "manage_pipeline"]),
    snapshot_user: role("Takes and lists snapshots.", ["create_snapshot"], "*", ["view_index_metadata"]),
  }),
);

/** A name that no role has grants nothing. */
export function findRoles(state: ClusterState, names: readonly string[]): NamedRoles {
  return names.flatMap((name) => {
    const found = BUILT_IN_ROLES.get(name) ?? rowsOf(state, ROLES).get(name);
    return found ? [[name, found] as const] : [];
  });
}
