import type { IndexMetadata, NodeInfo } from "../../cluster/cluster-state.js";
import { healthOf, STATUSES, type HealthStatus } from "../../cluster/health.js";
import { broadcast, copiesOf, type CopyAddress } from "../../coordinator/admin/broadcast.js";
import { groupBy, type CopyStats } from "../../coordinator/admin/index-stats.js";
import { shardStats, type ShardStats } from "../../shards/shard-actions.js";
import { choiceParameter } from "../choice-parameter.js";
import { EVERY_INDEX, METADATA_DEFAULTS, requestedIndices } from "../indices-options.js";
import { nodeIp } from "../routes/identity.js";
import { column, type CatTable } from "./table.js";

interface IndexRow {
  readonly index: IndexMetadata;
  readonly health: HealthStatus;
  readonly copies: readonly CopyStats[];
}

interface ShardRow extends CopyAddress {
  readonly holder: NodeInfo | undefined;
  readonly stats: ShardStats | undefined;
}

const EXTRA = { extra: true };
const BYTES = { bytes: true };

function total(of: "primaries" | "all", figure: (stats: ShardStats) => number): (row: IndexRow) => number | undefined {
  return ({ copies }) => {
    const counted = copies.filter(({ copy }) => of === "all" || copy.primary);
    return counted.length === 0 ? undefined : counted.reduce((sum, { response }) => sum + figure(response), 0);
  };
}

function creationDate({ index }: IndexRow): number {
  return Number(index.settings["index.creation_date"]);
}

export const indicesTable: CatTable<IndexRow> = {
  paths: ["/_cat/indices", "/_cat/indices/{index}"],
  params: ["health", "expand_wildcards", "pri"],
  columns: [
    column("health h", "current health status", (row) => row.health),
    column("status s", "open or close", (row) => row.index.state),
    column("index i idx", "index name", (row) => row.index.name),
    column("uuid id", "index uuid", (row) => row.index.uuid),
    column("pri p shards.primary", "number of primary shards", (row) => row.index.numberOfShards),
    column("rep r shards.replica", "number of replicas of each shard", (row) => row.index.numberOfReplicas),
    column(
      "docs.count dc",
      "documents, nested ones included",
      total("primaries", (stats) => stats.docs.count),
    ),
    column(
      "docs.deleted dd",
      "deleted documents not yet merged away",
      total("primaries", (stats) => stats.docs.deleted),
    ),
    column("creation.date cd", "creation time in milliseconds", creationDate, EXTRA),
    column("creation.date.string cds", "creation time", (row) => new Date(creationDate(row)).toISOString(), EXTRA),
    column(
      "store.size ss",
      "size of all copies",
      total("all", (stats) => stats.store.size_in_bytes),
      BYTES,
    ),
    column(
      "pri.store.size",
      "size of the primaries",
      total("primaries", (stats) => stats.store.size_in_bytes),
      BYTES,
    ),
    column(
      "segments.count sc",
      "segments in all copies",
      total("all", (stats) => stats.segments.count),
      EXTRA,
    ),
    column(
      "merges.current mc",
      "running merges",
      total("all", (stats) => stats.merges.current),
      EXTRA,
    ),
    column(
      "indexing.index_total iito",
      "documents indexed",
      total("all", (stats) => stats.indexing.index_total),
      EXTRA,
    ),
  ],
  async rows(params, node) {
    const wanted = choiceParameter(params, "health", STATUSES);
    const indices = requestedIndices(params, node, METADATA_DEFAULTS);
    const { state } = node.cluster;
    const stats = groupBy((await broadcast(node, indices, shardStats, {})).responses, ({ index }) => index);
    return indices
      .map((index) => ({ index, health: healthOf(state, [index]).status, copies: stats.get(index) ?? [] }))
      .filter(({ health }) => health === (wanted ?? health));
  },
};

export const shardsTable: CatTable<ShardRow> = {
  paths: ["/_cat/shards", "/_cat/shards/{index}"],
  columns: [
    column("index i idx", "index name", (row) => row.index.name),
    column("shard s sh", "shard number", (row) => row.shard),
    column("prirep p pr", "primary or replica", (row) => (row.copy.primary ? "p" : "r")),
    column("state st", "state of the copy", (row) => row.copy.state.toUpperCase()),
    column("docs d dc", "documents, nested ones included", (row) => row.stats?.docs.count),
    column("store sto", "size on disk", (row) => row.stats?.store.size_in_bytes, BYTES),
    column("ip", "address of its node", (row) => row.holder && nodeIp(row.holder)),
    column("id", "id of its node", (row) => row.holder?.id, EXTRA),
    column("node n", "name of its node", (row) => row.holder?.name),
    column("unassigned.details ud", "why the copy failed", (row) => row.copy.failure, EXTRA),
    column("segments.count sc", "number of segments", (row) => row.stats?.segments.count, EXTRA),
    column("seq_no.max sqm", "highest sequence number", (row) => row.stats?.seq_no.max_seq_no, EXTRA),
  ],
  async rows(params, node) {
    const indices = requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false });
    const copies = copiesOf(node.cluster.state, indices);
    const { responses } = await broadcast(node, indices, shardStats, {});
    const stats = new Map(responses.map(({ copy, response }) => [copy, response]));
    const { nodes } = node.cluster.state;
    return copies.map((row) => ({ ...row, holder: nodes.get(row.copy.nodeId ?? ""), stats: stats.get(row.copy) }));
  },
};
