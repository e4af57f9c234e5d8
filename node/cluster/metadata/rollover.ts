/** Gives an alias or a data stream a new write index, in one change. Writes under way finish in the old one. */
import { illegalArgument, TrawlError } from "../../base/errors.js";
import { aliasLookup, writeMember } from "../alias-lookup.js";
import { checkBlocks } from "../blocks.js";
import type { ChangeContext } from "../change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { streamsOf, withStream, writeIndexOf } from "../data-streams.js";
import { resolveDateMathName } from "../date-math-name.js";
import type { CreateIndexRequest } from "../master-actions.js";
import { checkAliases } from "./aliases.js";
import { addIndex, insertIndex } from "./create-index.js";
import type { RolloverRequest } from "./data-stream-actions.js";
import { newBackingIndex, nextBackingName } from "./data-streams.js";

export const ROLLED_OVER_MEANWHILE = "concurrent_rollover_exception";

/** The write index of an alias or a stream. */
export function rolloverSource(state: ClusterState, name: string): IndexMetadata {
  const ofStream = writeIndexOf(state, name);
  if (ofStream) return ofStream;
  if (state.indices.has(name)) {
    throw illegalArgument("rollover target is a [concrete index] but one of [alias,data_stream] was expected");
  }
  const members = aliasLookup(state).get(name);
  if (!members) throw illegalArgument(`rollover target [${name}] does not exist`);
  const index = writeMember(members)?.index;
  if (!index) throw illegalArgument(`rollover target [${name}] does not point to a write index`);
  return index.dataStream === undefined ? index : writeIndexOf(state, index.dataStream)!;
}

/** `logs-000002` after `logs-1`. Date math in the name that the index was created under is kept. */
function followingName({ name, settings }: IndexMetadata): string {
  const provided = String(settings["index.provided_name"] ?? name);
  const match = /^(.*-)(\d+)(>?)$/s.exec(provided.startsWith("<") ? provided : name);
  if (!match) throw illegalArgument(`index name [${name}] does not match pattern '^.*-\\d+$'`);
  return match[1] + String(BigInt(match[2]) + 1n).padStart(6, "0") + match[3];
}

/** `wanted` is what the user has said of the new index. Its name may hold date math. */
export function planRollover(
  state: ClusterState,
  name: string,
  now: number,
  wanted: Partial<CreateIndexRequest> = {},
): RolloverRequest {
  const source = rolloverSource(state, name);
  const { uuid: sourceUuid, dataStream } = source;
  if (dataStream === undefined) {
    const providedName = wanted.name ?? followingName(source);
    return { name, sourceUuid, index: { ...wanted, providedName, name: resolveDateMathName(providedName, now) } };
  }
  if (wanted.name !== undefined)
    throw illegalArgument("new index name may not be specified when rolling over a data stream");
  if ([wanted.settings, wanted.mappings, wanted.aliases].some((part) => Object.keys(part ?? {}).length > 0)) {
    throw illegalArgument("aliases, mappings, and index settings may not be specified when rolling over a data stream");
  }
  const next = nextBackingName(state, dataStream, streamsOf(state).get(dataStream)!.generation, now);
  return { name, sourceUuid, index: { name: next.name }, generation: next.generation };
}

export function applyRollover(before: ClusterState, request: RolloverRequest, context: ChangeContext): ClusterState {
  const found = rolloverSource(before, request.name);
  if (found.uuid !== request.sourceUuid) {
    throw new TrawlError(409, ROLLED_OVER_MEANWHILE, `[${request.name}] has been rolled over by another request`);
  }
  checkBlocks(before, found, "metadata_write");
  if (streamsOf(before).get(found.dataStream ?? "")?.replicated) {
    throw illegalArgument(
      `data stream [${found.dataStream}] cannot be rolled over, because it is a replicated data stream`,
    );
  }
  const source = { ...found, rolledOverAt: context.now };
  const state = withIndices(before, [source]);
  const { dataStream } = source;
  if (dataStream === undefined) return rollAlias(state, source, request, context);
  const index = { ...newBackingIndex(state, dataStream, request.index.name, context), aliases: new Map() };
  const stream = streamsOf(state).get(dataStream)!;
  const rolled = { ...stream, indices: [...stream.indices, index.name], generation: request.generation! };
  return withStream(insertIndex(state, index, context), dataStream, rolled);
}

/** An alias that names its write index stays on the old index too, for reading. Any other moves. */
function rollAlias(
  state: ClusterState,
  source: IndexMetadata,
  { name, index: request }: RolloverRequest,
  context: ChangeContext,
): ClusterState {
  const alias = source.aliases.get(name)!;
  const aliases = new Map(source.aliases);
  if (alias.isWriteIndex) aliases.set(name, { ...alias, isWriteIndex: false });
  else aliases.delete(name);
  const created = addIndex(withIndices(state, [{ ...source, aliases }]), request, context);
  const index = created.indices.get(request.name)!;
  if (index.aliases.has(name)) {
    throw illegalArgument(
      `Rollover alias [${name}] can point to multiple indices, found duplicated alias [[${name}]] in the ` +
        "request or an index template",
    );
  }
  const next = withIndices(created, [{ ...index, aliases: new Map(index.aliases).set(name, alias) }]);
  checkAliases(next, [name]);
  return next;
}
