/** What the source holds. Nothing here changes it. */
import { own, type JsonObject } from "../../base/json.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { UsageError } from "../usage-error.js";
import { path, type Cluster } from "./cluster.js";
import {
  covers,
  isBuiltIn,
  labelOf,
  listDefinitions,
  namedBySettings,
  objectOf,
  withDependencies,
} from "./definitions.js";
import type { Definition } from "./definitions.js";
import { portableSettings } from "./index-settings.js";

export interface SourceIndex {
  readonly name: string;
  readonly uuid: string;
  readonly isClosed: boolean;
  readonly shards: number;
  /** Flat. */
  readonly settings: JsonObject;
  readonly mappings: JsonObject;
  readonly aliases: JsonObject;
}

export interface Stream {
  readonly name: string;
  /** The last is the write index. */
  readonly indices: readonly string[];
  readonly timestamp: string;
  readonly isHidden: boolean;
  readonly template: string | undefined;
  readonly aliases: JsonObject;
}

export interface Inventory {
  readonly indices: readonly SourceIndex[];
  readonly streams: readonly Stream[];
  readonly definitions: readonly Definition[];
}

interface StreamJson {
  readonly name: string;
  readonly indices: readonly { readonly index_name: string }[];
  readonly timestamp_field: { readonly name: string };
  readonly hidden?: boolean;
  readonly template?: string;
}

/** By name, whether each index is closed. */
export async function listIndices(cluster: Cluster): Promise<Map<string, boolean>> {
  const url = "/_cat/indices?format=json&h=index,status";
  type Rows = { index: string; status: string }[];
  // Before 7.7 there are no hidden indices, and no such parameter.
  const rows = (await cluster.find<Rows>(`${url}&expand_wildcards=all`)) ?? (await cluster.json<Rows>("GET", url));
  return new Map(rows.map(({ index, status }) => [index, status === "close"]));
}

/** By index or data stream. */
export async function listAliases(cluster: Cluster): Promise<Map<string, JsonObject>> {
  const reply = await cluster.json("GET", "/_alias?expand_wildcards=all");
  return new Map(Object.entries(reply).map(([name, json]) => [name, objectOf(objectOf(json).aliases)]));
}

export async function listStreams(cluster: Cluster, aliases: ReadonlyMap<string, JsonObject>): Promise<Stream[]> {
  type Reply = { data_streams?: StreamJson[] };
  const reply =
    (await cluster.find<Reply>("/_data_stream?expand_wildcards=all")) ?? (await cluster.find<Reply>("/_data_stream"));
  return (reply?.data_streams ?? []).map(({ name, indices, timestamp_field, hidden = false, template }) => ({
    name,
    indices: indices.map(({ index_name }) => index_name),
    timestamp: timestamp_field.name,
    isHidden: hidden,
    template,
    aliases: aliases.get(name) ?? {},
  }));
}

export async function flatSettings(cluster: Cluster, index: string): Promise<JsonObject> {
  return objectOf(
    objectOf(own(await cluster.json("GET", path`/${index}/_settings?flat_settings=true`), index)).settings,
  );
}

/** A policy counts an index's age from its rollover. Without that date, it would delete the index too early. */
async function lifecycleDate(source: Cluster, name: string, settings: JsonObject): Promise<JsonObject> {
  if (!settings["index.lifecycle.name"]) return {};
  const reply = await source.find(path`/${name}/_ilm/explain`);
  const date = objectOf(own(objectOf(reply?.indices), name)).lifecycle_date_millis;
  const isOwn = typeof date === "number" && date !== Number(settings["index.creation_date"]);
  return isOwn ? { "index.lifecycle.origination_date": String(date) } : {};
}

async function readIndex(source: Cluster, name: string, isClosed: boolean, aliases: JsonObject): Promise<SourceIndex> {
  const settings = await flatSettings(source, name);
  const { mappings } = objectOf(own(await source.json("GET", path`/${name}/_mapping`), name));
  return {
    name,
    uuid: settings["index.uuid"] as string,
    isClosed,
    shards: Number(settings["index.number_of_shards"]),
    settings: { ...(await lifecycleDate(source, name, settings)), ...portableSettings(settings) },
    mappings: objectOf(mappings),
    aliases,
  };
}

/** Without patterns, all that is the user's. With them, those indices and streams, and the definitions that they use. */
export async function takeInventory(
  source: Cluster,
  patterns: readonly string[] | undefined,
  note: (text: string) => void,
): Promise<Inventory> {
  const [closed, aliases] = [await listIndices(source), await listAliases(source)];
  const allStreams = await listStreams(source, aliases);
  const backing = new Set(allStreams.flatMap(({ indices }) => indices));
  const plain = [...closed.keys()].filter((name) => !backing.has(name)).sort();
  const everyName = [...plain, ...allStreams.map(({ name }) => name)];
  const hidden = new Set(allStreams.filter(({ isHidden }) => isHidden).map(({ name }) => name));
  const matches = (pattern: string, name: string): boolean =>
    name.startsWith(".") === pattern.startsWith(".") &&
    (hidden.has(name) ? pattern === name : matchesWildcard(pattern, name));
  const idle = patterns?.find((pattern) => !everyName.some((name) => matches(pattern, name)));
  if (idle !== undefined) throw new UsageError(`--index [${idle}] matches no index or data stream of the source`);
  const names = everyName.filter((name) => (patterns ?? ["*"]).some((pattern) => matches(pattern, name)));
  const chosen = new Set(names);
  const internal = everyName.filter((name) => !chosen.has(name));
  if (!patterns && internal.length > 0) note(`Left out as internal, unless named by --index: ${internal.join(", ")}`);

  const streams = allStreams.filter(({ name }) => chosen.has(name));
  const indices = [];
  for (const name of [...plain.filter((each) => chosen.has(each)), ...streams.flatMap((stream) => stream.indices)]) {
    indices.push(
      await readIndex(source, name, closed.get(name) ?? false, backing.has(name) ? {} : (aliases.get(name) ?? {})),
    );
  }
  const all = await listDefinitions(source);
  const isWanted = (each: Definition): boolean =>
    !isBuiltIn(each) && (!patterns || each.kind === "script" || covers(each, names));
  const labels = [
    ...all.filter(isWanted).map(labelOf),
    ...streams.flatMap(({ template: name }) => (name === undefined ? [] : labelOf({ kind: "index template", name }))),
    ...indices.flatMap(({ settings }) => namedBySettings(settings)),
  ];
  return { indices, streams, definitions: withDependencies(all, labels) };
}
