import type { AliasMetadata, ClusterState } from "../../cluster/cluster-state.js";
import { holderOf, isWriteIndex } from "../../cluster/data-streams.js";
import { activePercent, dataNodeCount, healthOf, type Health } from "../../cluster/health.js";
import type { PendingTasks } from "../../cluster/master-actions.js";
import { masterQueue } from "../../coordinator/admin/master-queue.js";
import { unrestricted } from "../../coordinator/caller.js";
import { EVERY_INDEX, requestedIndices } from "../indices-options.js";
import { selectsAlias } from "../routes/indices/aliases.js";
import { namedTemplates } from "../routes/indices/templates.js";
import { column, EXTRA, MILLIS, type CatTable, type Column } from "./table.js";

export const CLOCK_COLUMNS: Column<{ readonly now: number }>[] = [
  column("epoch t time", "seconds since 1970", (row) => String(Math.floor(row.now / 1000))),
  column("timestamp ts hms", "time of day in UTC", (row) => new Date(row.now).toISOString().slice(11, 19)),
];

interface HealthRow {
  readonly now: number;
  readonly state: ClusterState;
  readonly health: Health;
  readonly queue: PendingTasks | undefined;
}

export const healthTable: CatTable<HealthRow> = {
  paths: ["/_cat/health"],
  privilege: "cluster:monitor",
  params: ["ts"],
  columns: [
    ...CLOCK_COLUMNS,
    column("cluster cl", "cluster name", (row) => row.state.clusterName),
    column("status st", "health status", (row) => row.health.status),
    column("node.total nt", "number of nodes", (row) => row.state.nodes.size),
    column("node.data nd", "number of nodes that hold data", (row) => dataNodeCount(row.state)),
    column(
      "discovered_master dm discovered_cluster_manager dcm",
      "whether this node hears from a master",
      (row) => String(row.state.masterNodeId !== undefined),
      EXTRA,
    ),
    column("shards sh", "active copies", (row) => row.health.active_shards),
    column("pri p", "active primaries", (row) => row.health.active_primary_shards),
    column("relo r", "relocating copies", (row) => row.health.relocating_shards),
    column("init i", "initializing copies", (row) => row.health.initializing_shards),
    column("unassign u", "unassigned copies", (row) => row.health.unassigned_shards),
    column("unassign.pri up", "unassigned primaries", (row) => row.health.unassigned_primary_shards),
    column("pending_tasks pt", "changes that wait for the master", (row) => row.queue?.count ?? "-"),
    column(
      "max_task_wait_time mtwt",
      "the longest such wait",
      ({ queue }) => (queue?.count ? queue.longestWaitMillis : "-"),
      MILLIS,
    ),
    column(
      "active_shards_percent asp",
      "share of copies that are active",
      (row) => `${activePercent(row.health).toFixed(1)}%`,
    ),
  ],
  async rows(_, node) {
    const { state } = unrestricted(node).cluster;
    const health = healthOf(state, [...state.indices.values()]);
    return [{ now: node.clock.now(), state, health, queue: await masterQueue(node) }];
  },
};

export const aliasesTable: CatTable<AliasMetadata & { name: string; index: string }> = {
  paths: ["/_cat/aliases", "/_cat/aliases/{name}"],
  privilege: "index:view_index_metadata",
  params: ["expand_wildcards"],
  columns: [
    column("alias a", "alias name", (row) => row.name),
    column("index i idx", "index it points to", (row) => row.index),
    column("filter f fi", "* if it has a filter", (row) => (row.filter ? "*" : "-")),
    column("routing.index ri", "routing of writes", (row) => row.indexRouting ?? "-"),
    column("routing.search rs", "routing of searches", (row) => row.searchRouting ?? "-"),
    column("is_write_index w", "whether writes go to this index", (row) => String(row.isWriteIndex ?? "-")),
  ],
  rows: ({ params }, node) =>
    requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false })
      .filter((index) => index.dataStream === undefined || isWriteIndex(node.cluster.state, index))
      .flatMap((index) => Array.from(index.aliases, ([name, alias]) => ({ ...alias, name, index: holderOf(index) })))
      .filter(({ name }) => selectsAlias(params.list("name") ?? [], name)),
};

interface TemplateRow {
  readonly name: string;
  readonly patterns: readonly string[];
  readonly order?: number;
  readonly version?: number;
  readonly composedOf?: readonly string[];
}

export const templatesTable: CatTable<TemplateRow> = {
  paths: ["/_cat/templates", "/_cat/templates/{name}"],
  privilege: "cluster:read_templates",
  columns: [
    column("name n", "template name", (row) => row.name),
    column("index_patterns t", "names it applies to", (row) => `[${row.patterns.join(", ")}]`),
    column("order o p", "order or priority", (row) => row.order ?? 0),
    column("version v", "version", (row) => row.version),
    column("composed_of c", "component templates", (row) => (row.composedOf ? `[${row.composedOf.join(", ")}]` : "")),
  ],
  rows: ({ params }, { cluster: { state } }) => [
    ...namedTemplates(state.legacyTemplates, params).map(([name, template]) => ({ name, ...template })),
    ...namedTemplates(state.indexTemplates, params).map(([name, template]) => ({
      name,
      ...template,
      order: template.priority,
    })),
  ],
};
