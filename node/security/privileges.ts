/** Elasticsearch's privileges, each with those that it includes. A route declares the narrowest one that allows it. */

const CLUSTER = {
  all: ["manage", "manage_security"],
  manage: [
    ...["monitor", "cancel_task", "create_snapshot", "manage_ccr", "manage_ilm", "manage_index_templates"],
    ...["manage_ingest_pipelines", "manage_pipeline", "manage_rollup", "manage_slm"],
  ],
  monitor: ["monitor_rollup", "read_templates"],
  cancel_task: [],
  create_snapshot: ["monitor_snapshot"],
  monitor_snapshot: [],
  manage_ccr: ["read_ccr"],
  read_ccr: [],
  manage_ilm: ["read_ilm"],
  read_ilm: [],
  manage_slm: ["read_slm"],
  read_slm: [],
  manage_index_templates: ["read_templates"],
  read_templates: [],
  manage_ingest_pipelines: ["manage_pipeline"],
  manage_pipeline: ["read_pipeline"],
  read_pipeline: [],
  manage_rollup: ["monitor_rollup"],
  monitor_rollup: [],
  manage_security: ["read_security", "manage_api_key"],
  read_security: ["read_api_keys"],
  manage_api_key: ["manage_own_api_key"],
  manage_own_api_key: ["read_api_keys"],
  read_api_keys: [],
} as const;

const INDEX = {
  all: ["manage", "read", "write", "read_cross_cluster"],
  manage: [
    ...["monitor", "view_index_metadata", "maintenance", "create_index", "delete_index", "manage_ilm"],
    ...["manage_data_stream_lifecycle", "manage_follow_index", "manage_leader_index"],
  ],
  monitor: [],
  view_index_metadata: ["describe"],
  maintenance: [],
  create_index: ["auto_configure"],
  auto_configure: [],
  delete_index: [],
  manage_ilm: [],
  manage_data_stream_lifecycle: [],
  manage_follow_index: [],
  manage_leader_index: [],
  read: ["describe"],
  read_cross_cluster: [],
  describe: [],
  write: ["index", "delete"],
  index: ["create"],
  create: ["create_doc"],
  create_doc: ["some_write"],
  delete: ["some_write"],
  some_write: [],
} as const;

/** What several privileges have in common. A route may need one of these, but no role can name it. */
const SHARED_PARTS = ["read_templates", "read_api_keys", "describe", "some_write"];

export type ClusterPrivilege = keyof typeof CLUSTER;
export type IndexPrivilege = keyof typeof INDEX;

/** What a route needs. With `index:`, the caller must have it on each index or alias that the request reaches. */
export type RoutePrivilege = `cluster:${ClusterPrivilege}` | `index:${IndexPrivilege}` | "authenticated";

export class PrivilegeKind<Privilege extends string> {
  /** Those that a role may name. */
  readonly names: readonly Privilege[];
  readonly #included: ReadonlyMap<string, readonly string[]>;
  readonly #granting = new Map<string, string>();

  constructor(
    readonly noun: "cluster" | "index",
    table: Record<Privilege, readonly string[]>,
  ) {
    this.#included = new Map(Object.entries(table));
    this.names = (Object.keys(table) as Privilege[]).filter((name) => !SHARED_PARTS.includes(name)).sort();
  }

  /** These and all that they include. */
  expand(privileges: readonly string[]): Set<string> {
    const all = new Set(privileges);
    for (const privilege of all) for (const part of this.#included.get(privilege) ?? []) all.add(part);
    return all;
  }

  /** The privileges that include this one, narrowest first, with commas between. */
  granting(privilege: Privilege): string {
    const known = this.#granting.get(privilege);
    if (known !== undefined) return known;
    const width = (name: string): number => this.expand([name]).size;
    const names = this.names.filter((name) => this.expand([name]).has(privilege));
    const text = names.sort((a, b) => width(a) - width(b)).join(",");
    this.#granting.set(privilege, text);
    return text;
  }
}

export const CLUSTER_PRIVILEGES = new PrivilegeKind<ClusterPrivilege>("cluster", CLUSTER);
export const INDEX_PRIVILEGES = new PrivilegeKind<IndexPrivilege>("index", INDEX);
