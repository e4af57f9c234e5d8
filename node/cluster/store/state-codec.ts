/**
 * The cluster state as keys of JSON text: `cluster`, `nodes`, `settings`, `deleted-indices`, `draining-nodes`, `requests`,
 * `index/NAME` (metadata and routing), `table/NAME/ID` and one for each template. The property names are part of the
 * stored format.
 */
import { TrawlError } from "../../base/errors.js";
import { parseJson, stringifyJson, type Json } from "../../base/json.js";
import {
  EMPTY_STATE,
  type AliasMetadata,
  type ClusterState,
  type IndexMetadata,
  type NodeInfo,
  type ShardCopy,
} from "../cluster-state.js";
import { changedIndices } from "../index-lookup.js";
import { changesBetween } from "../layered-map.js";
import type { StateChanges, StoredState } from "./state-store.js";

const SCHEMA_VERSION = 1;

type StoredCluster = Pick<ClusterState, "clusterName" | "clusterUuid" | "epoch" | "masterNodeId"> & { schema: number };
type StoredSettings = Pick<ClusterState, "persistentSettings" | "transientSettings">;
type StoredIndex = Omit<IndexMetadata, "aliases"> & { aliases: [string, AliasMetadata][]; routing?: ShardCopy[][] };

type Rows = ReadonlyMap<string, object>;

const TABLE_PREFIX = "table/";
const TEMPLATE_PREFIXES = [
  ["legacyTemplates", "legacy-template/"],
  ["componentTemplates", "component-template/"],
  ["indexTemplates", "index-template/"],
] as const;

function encode(value: object): string {
  return stringifyJson(value as Json);
}

function encodeCluster({ clusterName, clusterUuid, epoch, masterNodeId }: ClusterState): string {
  return encode({ schema: SCHEMA_VERSION, clusterName, clusterUuid, epoch, masterNodeId } satisfies StoredCluster);
}

/** The keys that differ. Only what has lost its identity is encoded. */
export function encodeChanges(previous: ClusterState, next: ClusterState): StateChanges {
  const changes = new Map<string, string | null>();
  // A master's first commit changes the nodes, and so also records the schema that it writes.
  if (previous.nodes !== next.nodes || encodeCluster(previous) !== encodeCluster(next)) {
    changes.set("cluster", encodeCluster(next));
  }
  if (previous.nodes !== next.nodes) changes.set("nodes", encode([...next.nodes.values()]));
  if (previous.deletedIndices !== next.deletedIndices) changes.set("deleted-indices", encode(next.deletedIndices));
  if (previous.drainingNodes !== next.drainingNodes) changes.set("draining-nodes", encode([...next.drainingNodes]));
  if (previous.appliedRequests !== next.appliedRequests) changes.set("requests", encode([...next.appliedRequests]));
  const { persistentSettings, transientSettings } = next;
  if (previous.persistentSettings !== persistentSettings || previous.transientSettings !== transientSettings) {
    changes.set("settings", encode({ persistentSettings, transientSettings } satisfies StoredSettings));
  }
  for (const { key, after } of changesBetween(previous.indices, next.indices)) {
    if (!after) changes.set(`index/${key}`, null);
  }
  for (const index of changedIndices(previous, next)) {
    const routing = next.routing.get(index.uuid);
    changes.set(`index/${index.name}`, encode({ ...index, aliases: [...index.aliases], routing }));
  }
  const encodeRows = (prefix: string, before: Rows = new Map(), after: Rows = new Map()): void => {
    for (const { key, after: row } of changesBetween(before, after))
      changes.set(prefix + key, row ? encode(row) : null);
  };
  for (const [table, prefix] of TEMPLATE_PREFIXES) encodeRows(prefix, previous[table], next[table]);
  for (const name of new Set([...previous.tables.keys(), ...next.tables.keys()])) {
    encodeRows(`${TABLE_PREFIX}${name}/`, previous.tables.get(name), next.tables.get(name));
  }
  return changes;
}

export function decodeState({ version, entries }: StoredState): ClusterState {
  if (version === 0) return EMPTY_STATE;
  const read = <T>(key: string, absent: string): T => parseJson(entries.get(key) ?? absent) as T;
  const table = <T>(prefix: string): Map<string, T> => {
    const keys = [...entries.keys()].filter((key) => key.startsWith(prefix));
    return new Map(keys.map((key) => [key.slice(prefix.length), read<T>(key, "{}")]));
  };
  const { schema, ...cluster } = read<StoredCluster>("cluster", "{}");
  if (schema !== SCHEMA_VERSION) {
    const reason = `the cluster state has schema [${schema}], but this version of Trawl reads [${SCHEMA_VERSION}]`;
    throw new TrawlError(500, "illegal_state_exception", reason);
  }
  const indices = new Map<string, IndexMetadata>();
  const routing = new Map<string, ShardCopy[][]>();
  for (const { aliases, routing: shards, ...index } of table<StoredIndex>("index/").values()) {
    indices.set(index.name, { ...index, aliases: new Map(aliases) });
    if (shards) routing.set(index.uuid, shards);
  }
  const tableKeys = [...entries.keys()].filter((key) => key.startsWith(TABLE_PREFIX));
  const tableNames = new Set(tableKeys.map((key) => key.split("/")[1]));
  return {
    ...EMPTY_STATE,
    ...cluster,
    ...read<StoredSettings>("settings", "{}"),
    ...Object.fromEntries(TEMPLATE_PREFIXES.map(([name, prefix]) => [name, table(prefix)])),
    version,
    nodes: new Map(read<NodeInfo[]>("nodes", "[]").map((node) => [node.id, node])),
    deletedIndices: read<string[]>("deleted-indices", "[]"),
    drainingNodes: new Map(read<[string, string][]>("draining-nodes", "[]")),
    appliedRequests: new Map(read<[string, number][]>("requests", "[]")),
    tables: new Map([...tableNames].map((name) => [name, table<object>(`${TABLE_PREFIX}${name}/`)])),
    indices,
    routing,
  };
}
