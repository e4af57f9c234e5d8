import { illegalArgument, indexNotFound, TrawlError } from "../../base/errors.js";
import { mergeMapping } from "../../mapping/merge-mapping.js";
import { TIMESTAMP_REQUIRED } from "../../mapping/stream-timestamp.js";
import { aliasLookup } from "../alias-lookup.js";
import { checkBlocks, checkClusterBlocks } from "../blocks.js";
import type { ChangeContext } from "../change.js";
import { withIndices, type ClusterState, type IndexMetadata, type IndexTemplate } from "../cluster-state.js";
import { backingIndices, DATA_STREAMS, streamsOf, withStream, type DataStream } from "../data-streams.js";
import { resolveDateMathName } from "../date-math-name.js";
import { resolveWriteIndex } from "../index-resolver.js";
import type { CreateIndexRequest } from "../master-actions.js";
import { nameProblem } from "../names.js";
import { withRow } from "../tables.js";
import { checkAliases } from "./aliases.js";
import { templateLayers, winningTemplate } from "./compose-index.js";
import { addIndex, checkAutoCreate, insertIndex, isTaken, newIndex } from "./create-index.js";
import type { StreamChange } from "./data-stream-actions.js";
import { removeIndices } from "./index-lifecycle.js";
import { withDefaultRoutingPath } from "./time-series.js";

const BACKING_PREFIX = ".ds-";

function streamTemplate(state: ClusterState, name: string): IndexTemplate {
  const winner = winningTemplate(state, name);
  if (!winner) throw illegalArgument(`no matching index template found for data stream [${name}]`);
  if (winner[1].dataStream) return winner[1];
  throw illegalArgument(`matching index template [${winner[0]}] for data stream [${name}] has no data stream template`);
}

/** The first name after generation `after` that nothing has taken. */
export function nextBackingName(
  state: ClusterState,
  stream: string,
  after: number,
  now: number,
): { name: string; generation: number } {
  const day = resolveDateMathName("<{now/d}>", now);
  for (let generation = after + 1; ; generation++) {
    const name = `${BACKING_PREFIX}${stream}-${day}-${String(generation).padStart(6, "0")}`;
    if (!isTaken(state, name)) return { name, generation };
  }
}

/** What the stream's template makes of its next index. Its aliases are those that the template gives a new stream. */
export function newBackingIndex(
  state: ClusterState,
  stream: string,
  name: string,
  context: ChangeContext,
): IndexMetadata {
  const layers = templateLayers(state, streamTemplate(state, stream));
  return withDefaultRoutingPath(
    newIndex({ name }, [...layers, { settings: { "index.hidden": "true" } }], context, stream),
  );
}

function checkStreamName(name: string): void {
  const problem =
    nameProblem(name) ??
    (name === name.toLowerCase() ? undefined : "must be lowercase") ??
    (name.startsWith(BACKING_PREFIX) ? `must not start with '${BACKING_PREFIX}'` : undefined);
  if (problem) throw illegalArgument(`data_stream [${name}] ${problem}`);
}

export function addStream(state: ClusterState, { name }: { name: string }, context: ChangeContext): ClusterState {
  checkStreamName(name);
  if (isTaken(state, name)) {
    const kind = streamsOf(state).has(name) ? "data_stream" : state.indices.has(name) ? "index" : "alias";
    throw new TrawlError(400, "resource_already_exists_exception", `${kind} [${name}] already exists`);
  }
  return startStream(state, name, [], context);
}

/** With a new write index, unless it is given `indices`. */
function startStream(
  before: ClusterState,
  name: string,
  given: readonly string[],
  context: ChangeContext,
): ClusterState {
  const { dataStream, meta } = streamTemplate(before, name);
  const first = nextBackingName(before, name, 0, context.now);
  const index = newBackingIndex(before, name, first.name, context);
  const state = given.length > 0 ? before : insertIndex(before, { ...index, aliases: new Map() }, context);
  const indices = given.length > 0 ? given : [index.name];
  const next = withStream(state, name, { ...dataStream, meta, indices, generation: first.generation }, index.aliases);
  checkAliases(next, index.aliases.keys());
  return next;
}

/** A first write makes a data stream where the template says so. */
export function addIndexOrStream(
  state: ClusterState,
  request: CreateIndexRequest,
  context: ChangeContext,
): ClusterState {
  const { name } = request;
  if (!request.auto || isTaken(state, name) || !winningTemplate(state, name)?.[1].dataStream) {
    return addIndex(state, request, context);
  }
  checkAutoCreate(state, name, context);
  return addStream(state, request, context);
}

function requireStream(state: ClusterState, name: string): DataStream {
  const stream = streamsOf(state).get(name);
  if (!stream) throw indexNotFound(name);
  return stream;
}

export function removeStreams(before: ClusterState, names: readonly string[]): ClusterState {
  checkClusterBlocks(before, "metadata_write");
  return names.reduce((state, name) => {
    requireStream(state, name);
    const indexUuids = backingIndices(state, name).map(({ uuid }) => uuid);
    return removeIndices(withRow(state, DATA_STREAMS, name, undefined), { indexUuids });
  }, before);
}

function withTimestampRule(index: IndexMetadata, enabled: boolean): IndexMetadata {
  const rule = enabled ? TIMESTAMP_REQUIRED : { _data_stream_timestamp: { enabled } };
  const mapping = mergeMapping(index.mapping, rule, index.settings, "template");
  return mapping === index.mapping ? index : { ...index, mapping, mappingVersion: index.mappingVersion + 1 };
}

/** Makes an index fit to join a stream. */
function adopt(state: ClusterState, index: IndexMetadata, stream: string): ClusterState {
  checkBlocks(state, index, "metadata_write");
  const refusal = (why: string): TrawlError =>
    illegalArgument(`cannot add index [${index.name}] to data stream [${stream}] because ${why}`);
  if (index.dataStream) throw refusal(`it is already a backing index on data stream [${index.dataStream}]`);
  if (index.succeeds ?? index.following?.replaces) throw refusal("it is being made to replace another index");
  const aliases = [...index.aliases.keys()].filter((alias) => alias !== stream);
  if (aliases.length > 0) throw refusal(`it has aliases [${aliases.join(", ")}]`);
  return withIndices(state, [{ ...withTimestampRule(index, true), aliases: new Map() }]);
}

function modifyStream(state: ClusterState, { kind, stream: name, index: indexName }: StreamChange): ClusterState {
  const stream = streamsOf(state).get(name);
  const index = state.indices.get(indexName);
  if (!stream) throw illegalArgument(`data stream [${name}] not found`);
  if (!index) throw illegalArgument(`index [${indexName}] not found`);
  if (kind === "add_backing_index") {
    if (index.dataStream === name) return state;
    return withStream(adopt(state, index, name), name, { ...stream, indices: [indexName, ...stream.indices] });
  }
  if (index.dataStream !== name) throw illegalArgument(`index [${indexName}] is not part of data stream [${name}]`);
  if (stream.indices.at(-1) === indexName) {
    throw illegalArgument(
      `cannot remove backing index [${indexName}] of data stream [${name}] because it is the write index`,
    );
  }
  checkBlocks(state, index, "metadata_write");
  const indices = stream.indices.filter((each) => each !== indexName);
  return withStream(withIndices(state, [withTimestampRule(index, false)]), name, { ...stream, indices });
}

export function modifyStreams(state: ClusterState, changes: readonly StreamChange[]): ClusterState {
  return changes.reduce(modifyStream, state);
}

/** Turns an alias into a stream of the same name and indices. */
export function migrateAlias(state: ClusterState, { name }: { name: string }, context: ChangeContext): ClusterState {
  const members = aliasLookup(state).get(name);
  if (!members) throw illegalArgument(`alias [${name}] does not exist`);
  checkStreamName(name);
  if (members.some(({ alias }) => alias.filter ?? alias.indexRouting ?? alias.searchRouting)) {
    throw illegalArgument(`alias [${name}] may not have custom filtering or routing`);
  }
  const writer = resolveWriteIndex(state, name)!.index;
  const createdAt = (index: IndexMetadata): number => Number(index.settings["index.creation_date"]);
  const older = members.map(({ index }) => index).filter((index) => index !== writer);
  const indices = [...older.sort((a, b) => createdAt(a) - createdAt(b)), writer];
  const adopted = indices.reduce((next, index) => adopt(next, index, name), state);
  const names = indices.map((index) => index.name);
  return startStream(adopted, name, names, context);
}
