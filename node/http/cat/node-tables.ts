import { matchesWildcard } from "../../base/wildcard.js";
import { isDataNode } from "../../cluster/allocation/tiers.js";
import type { NodeInfo } from "../../cluster/cluster-state.js";
import { selectNodes } from "../../cluster/node-selector.js";
import { groupBy } from "../../base/group-by.js";
import type { PoolStats } from "../../coordinator/admin/node-actions.js";
import { nodeIp } from "../../coordinator/admin/node-json.js";
import { everyCopyOf } from "../../coordinator/admin/routing-json.js";
import { survey, type SurveyedNode } from "../../coordinator/admin/survey.js";
import { unrestricted } from "../../coordinator/caller.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { claimedVersion } from "../routes/nodes/identity.js";
import { figureOf, statColumns } from "./stat-columns.js";
import { BYTES, column, EXTRA, MILLIS, type CatTable, type Column } from "./table.js";

interface NodeRow extends SurveyedNode {
  readonly shownId: string;
  readonly isMaster: boolean;
  readonly version: string;
}

/** The row of unassigned copies has no node. */
interface AllocationRow extends Partial<SurveyedNode> {
  readonly copies: number;
}

type Measured = Pick<AllocationRow, "stats">;

const ROLE_LETTERS = new Map(
  Object.entries({
    master: "m",
    data: "d",
    data_content: "s",
    data_hot: "h",
    data_warm: "w",
    data_cold: "c",
    data_frozen: "f",
  }),
);
const SHORT_ID_LENGTH = 4;
const EXTRA_BYTES = { ...EXTRA, ...BYTES };
const LOAD = { decimals: 2 };

function allNodes({ cluster }: NodeServices): NodeInfo[] {
  return [...cluster.state.nodes.values()].sort((a, b) => (a.name < b.name ? -1 : 1));
}

function roleLetters({ roles }: NodeInfo): string {
  return (
    roles
      .map((role) => ROLE_LETTERS.get(role))
      .sort()
      .join("") || "-"
  );
}

function portOf(address: string | undefined): string | undefined {
  return address?.slice(address.lastIndexOf(":") + 1);
}

function diskTotal({ stats }: Measured): number | undefined {
  return stats?.fs?.total.total_in_bytes;
}

function diskAvailable({ stats }: Measured): number | undefined {
  return stats?.fs?.total.available_in_bytes;
}

function diskUsed({ stats }: Measured): number | undefined {
  return stats?.fs && stats.fs.total.total_in_bytes - stats.fs.total.available_in_bytes;
}

function diskPercent(row: Measured): number | undefined {
  const [used, total] = [diskUsed(row), diskTotal(row)];
  return used !== undefined && total ? (100 * used) / total : undefined;
}

const NODE_FIGURES: Column<NodeRow>[] = [
  column("pid p", "process id", (row) => row.details?.runtime?.pid, EXTRA),
  column("trawl.version tv", "version of Trawl", (row) => row.details?.trawlVersion, EXTRA),
  column("disk.total dt diskTotal", "size of the data volume", diskTotal, EXTRA_BYTES),
  column("disk.used du diskUsed", "space used on it", diskUsed, EXTRA_BYTES),
  column("disk.avail d da disk diskAvail", "space available on it", diskAvailable, EXTRA_BYTES),
  column("disk.used_percent dup diskUsedPercent", "share of it that is used", diskPercent, { ...EXTRA, decimals: 2 }),
  column(
    "heap.current hc heapCurrent",
    "used heap of all threads",
    (row) => row.stats?.jvm?.mem.heap_used_in_bytes,
    EXTRA_BYTES,
  ),
  column(
    "heap.percent hp heapPercent",
    "share of the heaps that is used",
    (row) => row.stats?.jvm?.mem.heap_used_percent,
  ),
  column("heap.max hm heapMax", "limit of the heaps", (row) => row.stats?.jvm?.mem.heap_max_in_bytes, EXTRA_BYTES),
  column(
    "ram.current rc ramCurrent",
    "used memory of the machine",
    (row) => row.stats?.os?.mem.used_in_bytes,
    EXTRA_BYTES,
  ),
  column("ram.percent rp ramPercent", "share of that memory", (row) => row.stats?.os?.mem.used_percent),
  column("ram.max rm ramMax", "memory of the machine", (row) => row.stats?.os?.mem.total_in_bytes, EXTRA_BYTES),
  column("rss", "resident memory of the process", (row) => row.stats?.process?.mem.resident_in_bytes, EXTRA_BYTES),
  column("file_desc.current fdc", "open files", (row) => row.stats?.process?.open_file_descriptors, EXTRA),
  column("file_desc.max fdm", "limit of open files", (row) => row.stats?.process?.max_file_descriptors, EXTRA),
  column("cpu", "how busy the machine's processors are", (row) => row.stats?.os?.cpu.percent),
  column("load_1m l", "load average of a minute", (row) => row.stats?.os?.cpu.load_average?.["1m"], LOAD),
  column("load_5m", "of five minutes", (row) => row.stats?.os?.cpu.load_average?.["5m"], LOAD),
  column("load_15m", "of fifteen minutes", (row) => row.stats?.os?.cpu.load_average?.["15m"], LOAD),
  column("uptime u", "time since the process started", (row) => row.stats?.jvm?.uptime_in_millis, {
    ...EXTRA,
    ...MILLIS,
  }),
];

const NODE_INDEX_FIGURES = statColumns((row: NodeRow) => row.stats?.indices);

export const nodesTable: CatTable<NodeRow> = {
  paths: ["/_cat/nodes"],
  privilege: "cluster:monitor",
  params: ["full_id"],
  columns: [
    column("id nodeId", "node id; whole with full_id", (row) => row.shownId, EXTRA),
    column("ip i", "address", (row) => nodeIp(row.info)),
    column("port po", "transport port", (row) => portOf(row.info.transportAddress), EXTRA),
    column("http_address http", "HTTP address", (row) => row.info.httpAddress ?? "-", EXTRA),
    column("host h", "host name", (row) => row.info.host, EXTRA),
    column("version v", "version of the API", (row) => row.version, EXTRA),
    ...NODE_FIGURES,
    column("node.role r role nodeRole", "m:master, d:data, h:hot, w:warm, s:content, -:coordinator", (row) =>
      roleLetters(row.info),
    ),
    column("node.roles rs", "roles by name", (row) => row.info.roles.join(",") || "-", EXTRA),
    column("master m cluster_manager cm", "* for the elected master", (row) => (row.isMaster ? "*" : "-")),
    column("name n", "node name", (row) => row.info.name),
    ...NODE_INDEX_FIGURES,
  ],
  async rows({ params }, node, needs) {
    const { masterNodeId } = node.cluster.state;
    const idLength = params.boolean("full_id") ? undefined : SHORT_ID_LENGTH;
    const withIndices = needs(NODE_INDEX_FIGURES);
    const metrics = ["os", "process", "jvm", "fs", ...(withIndices ? (["indices"] as const) : [])] as const;
    const nodes =
      withIndices || needs(NODE_FIGURES)
        ? (await survey(node, allNodes(node), metrics)).nodes
        : allNodes(node).map((info) => ({ info, details: undefined, stats: undefined }));
    const version = claimedVersion(node);
    return nodes.map((row) => ({
      ...row,
      version,
      shownId: row.info.id.slice(0, idLength),
      isMaster: row.info.id === masterNodeId,
    }));
  },
};

export const allocationTable: CatTable<AllocationRow> = {
  paths: ["/_cat/allocation", "/_cat/allocation/{nodes}"],
  privilege: "cluster:monitor",
  columns: [
    column("shards s", "copies on the node", (row) => row.copies),
    column(
      "disk.indices di diskIndices",
      "size of those copies",
      (row) => figureOf(row.stats?.indices, "store.size_in_bytes"),
      BYTES,
    ),
    column("disk.used du diskUsed", "space used on the data volume", diskUsed, BYTES),
    column("disk.avail da diskAvail", "space available on it", diskAvailable, BYTES),
    column("disk.total dt diskTotal", "its size", diskTotal, BYTES),
    column("disk.percent dp diskPercent", "share of it that is used", diskPercent, { decimals: 0 }),
    column("host h", "host name", (row) => row.info?.host),
    column("ip", "address", (row) => row.info && nodeIp(row.info)),
    column("node n", "node name", (row) => row.info?.name ?? "UNASSIGNED"),
  ],
  async rows({ params }, node) {
    const { state } = unrestricted(node).cluster;
    const selectors = params.list("nodes");
    const wanted = new Set(selectNodes(state, selectors ?? [], node.transport.localNodeId).filter(isDataNode));
    const byNode = groupBy(everyCopyOf(state, [...state.indices.values()]), ({ copy }) => copy.nodeId);
    const { nodes } = await survey(
      node,
      allNodes(node).filter((info) => wanted.has(info)),
      ["indices", "fs"],
    );
    const rows = nodes.map((row) => ({ ...row, copies: byNode.get(row.info.id)?.length ?? 0 }));
    const unassigned = byNode.get(undefined);
    return unassigned ? [...rows, { copies: unassigned.length }] : rows;
  },
};

const NODE_IDENTITY: Column<{ readonly info: NodeInfo }>[] = [
  column("host h", "host name", (row) => row.info.host),
  column("ip i", "address", (row) => nodeIp(row.info)),
];

export const masterTable: CatTable<{ readonly info: NodeInfo }> = {
  paths: ["/_cat/master", "/_cat/cluster_manager"],
  privilege: "cluster:monitor",
  columns: [
    column("id", "node id", (row) => row.info.id),
    ...NODE_IDENTITY,
    column("node n", "node name", (row) => row.info.name),
  ],
  rows: (_, node) => allNodes(node).flatMap((info) => (info.id === node.cluster.state.masterNodeId ? { info } : [])),
};

export const nodeAttributesTable: CatTable<{ readonly info: NodeInfo; readonly name: string; readonly value: string }> =
  {
    paths: ["/_cat/nodeattrs"],
    privilege: "cluster:monitor",
    columns: [
      column("node name", "node name", (row) => row.info.name),
      column("id nodeId", "node id", (row) => row.info.id, EXTRA),
      ...NODE_IDENTITY,
      column("port po", "transport port", (row) => portOf(row.info.transportAddress), EXTRA),
      column("attr attr.name", "attribute name", (row) => row.name),
      column("value attr.value", "attribute value", (row) => row.value),
    ],
    rows: (_, node) =>
      allNodes(node).flatMap((info) => Object.entries(info.attributes).map(([name, value]) => ({ info, name, value }))),
  };

export const threadPoolTable: CatTable<SurveyedNode & { readonly name: string; readonly pool: PoolStats }> = {
  paths: ["/_cat/thread_pool", "/_cat/thread_pool/{pools}"],
  privilege: "cluster:monitor",
  columns: [
    column("node_name nn", "node name", (row) => row.info.name),
    column("node_id id", "node id", (row) => row.info.id, EXTRA),
    column("pid p", "process id", (row) => row.details?.runtime?.pid, EXTRA),
    ...NODE_IDENTITY.map((each) => ({ ...each, ...EXTRA })),
    column("name n", "kind of worker", (row) => row.name),
    column("active a", "threads that have work", (row) => row.pool.active),
    column("pool_size psz size sz", "threads", (row) => row.pool.threads, EXTRA),
    column("queue q", "further jobs that have not finished", (row) => row.pool.queue),
    column("rejected r", "jobs refused", (row) => row.pool.rejected),
    column("completed c", "jobs finished", (row) => row.pool.completed, EXTRA),
  ],
  async rows({ params }, node) {
    const patterns = params.list("pools") ?? ["*"];
    const { nodes } = await survey(node, allNodes(node), ["thread_pool"]);
    return nodes
      .flatMap((row) => Object.entries(row.stats?.thread_pool ?? {}).map(([name, pool]) => ({ ...row, name, pool })))
      .filter(({ name }) => patterns.some((pattern) => matchesWildcard(pattern, name)));
  },
};
