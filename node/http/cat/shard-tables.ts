import type { ClusterState, IndexMetadata, NodeInfo } from "../../cluster/cluster-state.js";
import { healthOf, STATUSES, type HealthStatus } from "../../cluster/health.js";
import { broadcast, type CopyResponse } from "../../coordinator/admin/broadcast.js";
import { groupBy } from "../../base/group-by.js";
import {
  STATS_TIMEOUT_MILLIS,
  sumStats,
  type CopyFigures,
  type StatsSums,
} from "../../coordinator/admin/index-stats.js";
import { nodeIp } from "../../coordinator/admin/node-json.js";
import {
  copiesOf,
  copyState,
  unassignedReason,
  unassignedSince,
  type CopyAddress,
} from "../../coordinator/admin/routing-json.js";
import { listSegments, measureCopies } from "../../coordinator/admin/shard-jobs.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { SEGMENT_VERSION } from "../../engine/segment/paged-writer.js";
import type { SegmentStats } from "../../engine/writer-stats.js";
import { choiceParameter } from "../checked-parameters.js";
import { EVERY_INDEX, INDICES_PARAMS, METADATA_DEFAULTS, requestedIndices } from "../indices-options.js";
import { figureOf, statColumns } from "./stat-columns.js";
import { BYTES, column, EXTRA, type CatTable, type Column } from "./table.js";

interface IndexRow {
  readonly index: IndexMetadata;
  readonly health: HealthStatus;
  readonly primaries: StatsSums;
  readonly total: StatsSums;
}

interface CopyRow extends CopyAddress {
  readonly holder: NodeInfo | undefined;
}

interface ShardRow extends CopyRow {
  readonly destination: NodeInfo | undefined;
  readonly figures: CopyFigures | undefined;
  readonly sums: StatsSums | undefined;
}

const PATIENTLY = { timeoutMillis: STATS_TIMEOUT_MILLIS };

async function measure(
  node: NodeServices,
  indices: readonly IndexMetadata[],
): Promise<readonly CopyResponse<CopyFigures>[]> {
  return (await broadcast(node, indices, measureCopies, {}, PATIENTLY)).responses;
}

function creationDate({ index }: IndexRow): number {
  return Number(index.settings["index.creation_date"]);
}

const INDEX_FIGURES: Column<IndexRow>[] = [
  column("docs.count dc docsCount", "documents, nested ones included", (row) => figureOf(row.primaries, "docs.count")),
  column("docs.deleted dd docsDeleted", "deleted documents not yet merged away", (row) =>
    figureOf(row.primaries, "docs.deleted"),
  ),
  column("store.size ss storeSize", "size of all copies", (row) => figureOf(row.total, "store.size_in_bytes"), BYTES),
  column("pri.store.size", "size of the primaries", (row) => figureOf(row.primaries, "store.size_in_bytes"), BYTES),
  ...statColumns((row: IndexRow) => row.total),
  ...statColumns((row: IndexRow) => row.primaries, "pri."),
];

export const indicesTable: CatTable<IndexRow> = {
  paths: ["/_cat/indices", "/_cat/indices/{index}"],
  privilege: "index:monitor",
  params: ["health", "expand_wildcards", "pri", "include_unloaded_segments"],
  columns: [
    column("health h", "current health status", (row) => row.health),
    column("status s", "open or close", (row) => row.index.state),
    column("index i idx", "index name", (row) => row.index.name),
    column("uuid id", "index uuid", (row) => row.index.uuid),
    column("pri p shards.primary", "number of primary shards", (row) => row.index.numberOfShards),
    column("rep r shards.replica", "number of replicas of each shard", (row) => row.index.numberOfReplicas),
    column("creation.date cd", "creation time in milliseconds", creationDate, EXTRA),
    column("creation.date.string cds", "creation time", (row) => new Date(creationDate(row)).toISOString(), EXTRA),
    ...INDEX_FIGURES,
  ],
  async rows({ params }, node, needs) {
    const wanted = choiceParameter(params, "health", STATUSES);
    const { state } = node.cluster;
    const rows = requestedIndices(params, node, METADATA_DEFAULTS)
      .map((index) => ({ index, health: healthOf(state, [index]).status }))
      .filter(({ health }) => health === (wanted ?? health));
    const open = rows.map(({ index }) => index).filter((index) => index.state === "open");
    const measured = await measure(node, needs(INDEX_FIGURES) ? open : []);
    const byIndex = groupBy(measured, ({ index }) => index);
    const sum = (copies: typeof measured): StatsSums => sumStats(copies.map(({ response }) => response));
    return rows.map((row) => {
      const copies = byIndex.get(row.index) ?? [];
      return { ...row, primaries: sum(copies.filter(({ copy }) => copy.primary)), total: sum(copies) };
    });
  },
};

function withHolder<Copy extends CopyAddress>({ nodes }: ClusterState, address: Copy): Copy & CopyRow {
  return { ...address, holder: nodes.get(address.copy.nodeId ?? "") };
}

function whereabouts({ holder, destination: to }: ShardRow): string | undefined {
  return holder && (to ? `${holder.name} -> ${nodeIp(to)} ${to.id} ${to.name}` : holder.name);
}

const COPY_COLUMNS: Column<CopyRow>[] = [
  column("index i idx", "index name", (row) => row.index.name),
  column("shard s sh", "shard number", (row) => row.shard),
  column("prirep p pr primaryOrReplica", "primary or replica", (row) => (row.copy.primary ? "p" : "r")),
];

const HOLDER_COLUMNS: Column<CopyRow>[] = [
  column("ip", "address of its node", (row) => row.holder && nodeIp(row.holder)),
  column("id", "id of its node", (row) => row.holder?.id, EXTRA),
];

const SHARD_FIGURES: Column<ShardRow>[] = [
  column("docs d dc", "documents, nested ones included", (row) => row.figures?.docs.count),
  column("store sto", "size on disk", (row) => row.figures?.store.size_in_bytes, BYTES),
  column("seq_no.max sqm maxSeqNo", "highest sequence number", (row) => row.figures?.seq_no.max_seq_no, EXTRA),
  column(
    "seq_no.local_checkpoint sql localCheckpoint",
    "this copy has every operation up to it",
    (row) => row.figures?.seq_no.local_checkpoint,
    EXTRA,
  ),
  column(
    "seq_no.global_checkpoint sqg globalCheckpoint",
    "every in-sync copy has",
    (row) => row.figures?.seq_no.global_checkpoint,
    EXTRA,
  ),
  ...statColumns((row: ShardRow) => row.sums),
];

export const shardsTable: CatTable<ShardRow> = {
  paths: ["/_cat/shards", "/_cat/shards/{index}"],
  privilege: "index:monitor",
  params: ["expand_wildcards"],
  columns: [
    ...COPY_COLUMNS,
    column("state st", "state of the copy", copyState),
    ...SHARD_FIGURES,
    ...HOLDER_COLUMNS,
    column("node n", "name of its node, and where it is moving", whereabouts),
    column("unassigned.reason ur", "why the copy is unassigned", unassignedReason, EXTRA),
    column("unassigned.at ua", "since when", unassignedSince, EXTRA),
    column("unassigned.details ud", "why the copy failed", (row) => row.copy.failure, EXTRA),
  ],
  async rows({ params }, node, needs) {
    const { state } = node.cluster;
    const indices = requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false });
    const measured = await measure(node, needs(SHARD_FIGURES) ? indices : []);
    const byCopy = new Map(measured.map(({ copy, response }) => [copy, response]));
    return copiesOf(state, indices).map((address) => {
      const figures = byCopy.get(address.copy);
      const destination = state.nodes.get(address.target?.nodeId ?? "");
      return { ...withHolder(state, address), destination, figures, sums: figures && sumStats([figures]) };
    });
  },
};

export const segmentsTable: CatTable<CopyRow & { readonly segment: SegmentStats }> = {
  paths: ["/_cat/segments", "/_cat/segments/{index}"],
  privilege: "index:monitor",
  params: INDICES_PARAMS,
  columns: [
    ...COPY_COLUMNS,
    ...HOLDER_COLUMNS,
    column("node n", "name of its node", (row) => row.holder?.name, EXTRA),
    column("segment seg", "segment name", (row) => row.segment.name),
    column("generation g gen", "higher in later segments", (row) => row.segment.generation),
    column("docs.count dc docsCount", "live documents", (row) => row.segment.num_docs),
    column("docs.deleted dd docsDeleted", "deleted documents", (row) => row.segment.deleted_docs),
    column("size si", "size on disk", (row) => row.segment.size_in_bytes, BYTES),
    column("size.memory sm sizeMemory", "memory set aside for it, which is none", () => 0),
    column("committed ic isCommitted", "whether a commit names it", (row) => String(row.segment.committed)),
    column("searchable is isSearchable", "only those that searches see are listed", () => "true"),
    column("version v ver", "version of its format", () => String(SEGMENT_VERSION)),
    column("compound ico isCompound", "a segment is always one file", () => "true"),
  ],
  async rows({ params }, node) {
    const { state } = node.cluster;
    const { responses } = await broadcast(node, requestedIndices(params, node), listSegments, {}, PATIENTLY);
    return responses.flatMap((copy) => copy.response.map((segment) => ({ ...withHolder(state, copy), segment })));
  },
};
