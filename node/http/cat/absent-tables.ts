/** Tables of what Trawl has none of. Tools that walk `_cat` get their columns and no rows. */
import type { Route } from "../route.js";
import { column, type CatTable } from "./table.js";

function emptyTable(
  paths: readonly string[],
  privilege: Route["privilege"],
  params: readonly string[],
  columns: Readonly<Record<string, string>>,
): CatTable<never> {
  return {
    paths,
    privilege,
    params,
    columns: Object.entries(columns).map(([names, description]) => column(names, description, () => undefined)),
    rows: () => [],
  };
}

export const pluginsTable = emptyTable(["/_cat/plugins"], "cluster:monitor", ["include_bootstrap"], {
  id: "node id",
  "name n": "node name",
  "component c": "plugin name",
  "version v": "plugin version",
  "description d": "what the plugin does",
});

export const fielddataTable = emptyTable(
  ["/_cat/fielddata", "/_cat/fielddata/{fields}"],
  "cluster:monitor",
  ["fields"],
  {
    id: "node id",
    "host h": "host name",
    ip: "address",
    "node n": "node name",
    "field f": "field name",
    "size s": "memory of the field's data",
  },
);

/** Replicas are sent operations, never segments. */
export const segmentReplicationTable = emptyTable(
  ["/_cat/segment_replication", "/_cat/segment_replication/{index}"],
  "cluster:monitor",
  ["active_only", "detailed", "shards"],
  {
    "shardId s": "shard",
    "target_node tnode": "the replica's node",
    "target_host thost": "its host",
    "checkpoints_behind cpb": "refreshes that the replica lacks",
    "bytes_behind bb": "bytes that it lacks",
    "current_lag clag": "how long it has been behind",
    "last_completed_lag lcl": "how long it was behind the last time",
    "rejected_requests rr": "writes refused because of that",
  },
);
