/** A data stream is one name for a series of hidden indices, of which the last takes the writes. */
import type { JsonObject } from "../base/json.js";
import { withIndices, type ClusterState, type IndexMetadata } from "./cluster-state.js";
import { defineTable, rowsOf, withRow } from "./tables.js";

/** Its aliases are kept on each of its indices, alike, so that names resolve through them as through any other. */
export interface DataStream {
  /** By name, oldest first. Never empty. */
  readonly indices: readonly string[];
  /** The number in the name of the latest index that was made for it. */
  readonly generation: number;
  readonly hidden?: boolean;
  readonly allowCustomRouting?: boolean;
  readonly meta?: JsonObject;
  /** Its indices come from another cluster, so it does not roll over here. */
  readonly replicated?: boolean;
}

export const DATA_STREAMS = defineTable<DataStream>("data-streams");

export function streamsOf(state: ClusterState): ReadonlyMap<string, DataStream> {
  return rowsOf(state, DATA_STREAMS);
}

/** Oldest first. A caller's view may lack some. */
export function backingIndices(state: ClusterState, name: string): IndexMetadata[] {
  return (streamsOf(state).get(name)?.indices ?? []).flatMap((index) => state.indices.get(index) ?? []);
}

export function writeIndexOf(state: ClusterState, stream: string): IndexMetadata | undefined {
  const name = streamsOf(state).get(stream)?.indices.at(-1);
  return name === undefined ? undefined : state.indices.get(name);
}

export function isWriteIndex(state: ClusterState, { name, dataStream }: IndexMetadata): boolean {
  return dataStream !== undefined && writeIndexOf(state, dataStream)?.name === name;
}

/** The name under which an index holds its aliases. */
export function holderOf({ name, dataStream }: IndexMetadata): string {
  return dataStream ?? name;
}

export function withHidden(index: IndexMetadata, hidden: boolean): IndexMetadata {
  if ((index.settings["index.hidden"] === "true") === hidden) return index;
  const settings = { ...index.settings, "index.hidden": String(hidden) };
  return { ...index, settings, settingsVersion: index.settingsVersion + 1 };
}

/** Sets a stream's row. Indices that join it are hidden and given its aliases; those that leave it lose both. */
export function withStream(
  state: ClusterState,
  name: string,
  stream: DataStream,
  aliases = backingIndices(state, name).at(-1)?.aliases ?? new Map(),
): ClusterState {
  const members = new Set(stream.indices);
  const leaving = backingIndices(state, name)
    .filter((index) => !members.has(index.name))
    .map((index) => ({ ...withHidden(index, false), dataStream: undefined, aliases: new Map() }));
  const joining = stream.indices
    .map((index) => state.indices.get(index)!)
    .filter((index) => index.dataStream !== name)
    .map((index) => ({ ...withHidden(index, true), dataStream: name, aliases }));
  return withRow(withIndices(state, [...leaving, ...joining]), DATA_STREAMS, name, stream);
}
