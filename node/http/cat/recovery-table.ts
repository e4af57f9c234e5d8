import { percentDone, recoveriesOf, type Recovery } from "../../coordinator/admin/recoveries.js";
import { METADATA_DEFAULTS, requestedIndices } from "../indices-options.js";
import { BYTES, column, EXTRA, MILLIS, type CatTable } from "./table.js";

const NONE = "n/a";

function moment(millis: number | undefined): string | undefined {
  return millis === undefined ? undefined : new Date(millis).toISOString();
}

export const recoveryTable: CatTable<Recovery> = {
  paths: ["/_cat/recovery", "/_cat/recovery/{index}"],
  privilege: "index:monitor",
  params: ["active_only", "detailed", "index"],
  columns: [
    column("index i idx", "index name", (row) => row.index),
    column("shard s sh", "shard number", (row) => row.shard),
    column("start_time start", "when it began", (row) => moment(row.startedAt), EXTRA),
    column("start_time_millis start_millis", "the same in milliseconds", (row) => row.startedAt, EXTRA),
    column("stop_time stop", "when it ended", (row) => moment(row.stoppedAt), EXTRA),
    column("stop_time_millis stop_millis", "the same in milliseconds", (row) => row.stoppedAt, EXTRA),
    column("time t ti", "how long it has taken", (row) => row.millis, MILLIS),
    column("type ty", "where the data comes from", (row) => row.type.toLowerCase()),
    column("stage st", "how far it is", (row) => row.stage.toLowerCase()),
    column("source_host shost", "host of the primary", (row) => row.source?.host ?? NONE),
    column("source_node snode", "node of the primary", (row) => row.source?.name ?? NONE),
    column("target_host thost", "host of the copy", (row) => row.target?.host),
    column("target_node tnode", "node of the copy", (row) => row.target?.name),
    column("repository rep", "for a restore from a snapshot", (row) => row.snapshot?.repository ?? NONE),
    column("snapshot snap", "for a restore from a snapshot", (row) => row.snapshot?.snapshot ?? NONE),
    column("files f", "files to copy", ({ files }) => files.total - files.reused),
    column("files_recovered fr", "files copied", (row) => row.files.recovered),
    column("files_percent fp", "their share", (row) => percentDone(row, "files")),
    column("files_total tf", "files, with those that were there", (row) => row.files.total),
    column("bytes b", "bytes to copy", ({ bytes }) => bytes.total - bytes.reused, BYTES),
    column("bytes_recovered br", "bytes copied", (row) => row.bytes.recovered, BYTES),
    column("bytes_percent bp", "their share", (row) => percentDone(row, "bytes")),
    column("bytes_total tb", "bytes, with those that were there", (row) => row.bytes.total, BYTES),
    column("translog_ops to", "operations to apply", (row) => row.operations.total),
    column("translog_ops_recovered tor", "operations applied", (row) => row.operations.recovered),
    column("translog_ops_percent top", "their share", (row) => percentDone(row, "operations")),
  ],
  rows: ({ params }, node) =>
    recoveriesOf(node, requestedIndices(params, node, METADATA_DEFAULTS), params.boolean("active_only")),
};
