/** A new index that starts with the documents of another, in fewer, more or as many shards. */
import { illegalArgument, illegalState, validationError, type TrawlError } from "../../base/errors.js";
import type { JsonObject } from "../../base/json.js";
import type { Settings } from "../../base/settings.js";
import type { ChangeContext } from "../change.js";
import { isMounted, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import { isWriteIndex } from "../data-streams.js";
import { indicesByUuid } from "../index-lookup.js";
import { indexClosed } from "../index-resolver.js";
import { GENERATED_SETTINGS, indexSetting } from "../index-settings.js";
import { onceOnlyAction } from "../master-actions.js";
import { applyUpdate, changedNames, type SettingsUpdate } from "../settings/flat-settings.js";
import { checkNewName, insertIndex, newIndex } from "./create-index.js";

export interface ResizeRequest {
  readonly kind: "shrink" | "split" | "clone";
  readonly sourceUuid: string;
  readonly name: string;
  readonly providedName?: string;
  /** Laid over those of the source. */
  readonly settings: SettingsUpdate;
  readonly aliases?: JsonObject;
}

export const resizeIndex = onceOnlyAction<ResizeRequest>("resize-index");

const SHARDS = "index.number_of_shards";
const ROUTING_SHARDS = "index.number_of_routing_shards";
const OWN_SETTINGS = [
  ...[...GENERATED_SETTINGS, SHARDS, ROUTING_SHARDS, "index.creation_date", "index.resize.*"],
  ...["index.number_of_replicas", "index.auto_expand_replicas"],
];
const METADATA_BLOCKS = ["index.blocks.read_only", "index.blocks.metadata"];

/** The ids of the nodes that hold a started copy of each shard. */
export function nodesWithAllShards(state: ClusterState, { uuid }: IndexMetadata): string[] {
  const shards = state.routing.get(uuid) ?? [[]];
  return [...state.nodes.keys()].filter((id) =>
    shards.every((copies) => copies.some((copy) => copy.nodeId === id && copy.state === "started")),
  );
}

function checkShardCount(kind: ResizeRequest["kind"], from: number, to: number): void {
  const refusal = (relation: string): TrawlError =>
    illegalArgument(`the number of source shards [${from}] must be ${relation} [${to}]`);
  if (kind === "clone" && from !== to) throw refusal("the same as the number of target shards");
  if (kind === "split" && from > to) throw refusal("less than the number of target shards");
  if (kind === "split" && to % from !== 0) throw refusal("a factor of");
  if (kind === "shrink" && from === 1) throw illegalArgument("can't shrink an index with only one shard");
  if (kind === "shrink" && from < to) throw refusal("greater than the number of target shards");
  if (kind === "shrink" && from % to !== 0) throw refusal("a multiple of");
}

function targetSettings(source: IndexMetadata, { kind, name, settings: given }: ResizeRequest): Settings {
  const blocking = METADATA_BLOCKS.find((block) => given[block] === "true");
  if (blocking) throw validationError(`target index [${name}] will be blocked by [${blocking}=true]`);
  if (kind === "split" && !given[SHARDS]) throw validationError(`${SHARDS} is required for split operations`);
  if (given[ROUTING_SHARDS] && (kind !== "split" || source.numberOfShards > 1)) {
    throw illegalArgument(`cannot provide ${ROUTING_SHARDS} on resize`);
  }
  const copied = applyUpdate(source.settings, Object.fromEntries(OWN_SETTINGS.map((setting) => [setting, null])));
  const settings = applyUpdate(copied, given);
  // The segments were written under these.
  const fixed = changedNames(copied, settings).find(
    (setting) => !OWN_SETTINGS.includes(setting) && indexSetting(setting).scope === "final",
  );
  if (fixed) throw illegalArgument(`can't override [${fixed}] when resizing an index`);
  const inherited = METADATA_BLOCKS.find((block) => settings[block] === "true");
  if (inherited) {
    throw illegalArgument(
      `target index [${name}] will be blocked by [${inherited}=true] which is copied from the source index ` +
        `[${source.name}]; set it to false or null in the request`,
    );
  }
  return { [SHARDS]: String(kind === "shrink" ? 1 : source.numberOfShards), ...settings };
}

function checkSource(state: ClusterState, source: IndexMetadata, kind: ResizeRequest["kind"]): void {
  const { name, settings } = source;
  if (source.state === "close") throw indexClosed(source);
  if (isMounted(source))
    throw illegalArgument(`cannot resize [${name}], which is mounted from a snapshot; restore it first`);
  if (isWriteIndex(state, source)) {
    throw illegalArgument(`cannot resize the write index [${name}] for data stream [${source.dataStream}]`);
  }
  if (settings["index.blocks.write"] !== "true" && settings["index.blocks.read_only"] !== "true") {
    throw illegalState(`index ${name} must be read-only to resize index. use "index.blocks.write=true"`);
  }
  if (kind === "shrink" && nodesWithAllShards(state, source).length === 0) {
    throw illegalState(`index ${name} must have all shards allocated on the same node to shrink index`);
  }
}

export function addResizedIndex(state: ClusterState, request: ResizeRequest, context: ChangeContext): ClusterState {
  const [source] = indicesByUuid(state, [request.sourceUuid]);
  const { kind, aliases } = request;
  const origin = { "index.resize.source.name": source.name, "index.resize.source.uuid": source.uuid };
  const settings = { ...targetSettings(source, request), ...origin };
  const index = newIndex(request, [{ settings, aliases }], context);
  checkShardCount(kind, source.numberOfShards, index.numberOfShards);
  // With the same routing space, a shard's documents all come from, or all go to, neighbouring shards.
  const routingShards = kind === "split" && source.numberOfShards === 1 ? index.routingShards : source.routingShards;
  if (routingShards % index.numberOfShards !== 0) {
    throw illegalState(
      `the number of routing shards [${routingShards}] must be a multiple of the target shards [${index.numberOfShards}]`,
    );
  }
  checkNewName(state, index.name);
  checkSource(state, source, kind);
  const term = Math.max(...source.primaryTerms);
  const resized: IndexMetadata = {
    ...index,
    routingShards,
    mapping: source.mapping,
    primaryTerms: index.primaryTerms.map(() => term),
    recoverySource: {
      type: "LOCAL_SHARDS",
      index: source.name,
      indexUuid: source.uuid,
      shards: source.numberOfShards,
      term,
    },
  };
  return insertIndex(state, resized, context);
}
