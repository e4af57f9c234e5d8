import { illegalArgument, indexNotFound, TrawlError } from "../../base/errors.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { aliasLookup } from "../alias-lookup.js";
import { checkClusterBlocks } from "../blocks.js";
import type { ChangeContext } from "../change.js";
import { withIndices, type ClusterState, type IndexDefinition, type IndexMetadata } from "../cluster-state.js";
import { streamsOf } from "../data-streams.js";
import type { CreateIndexRequest } from "../master-actions.js";
import { checkIndexName, invalidIndexName } from "../names.js";
import { defaultRoutingShards } from "../routing.js";
import { clusterSetting } from "../settings/cluster-settings.js";
import { checkAliases } from "./aliases.js";
import { checkIndex } from "./check-index.js";
import { composeIndex, layersForIndex, winningTemplate } from "./compose-index.js";
import { checkShardLimit } from "./shard-limit.js";

/** Elasticsearch 8.19's number for its index version, which tools read from `index.version.created`. */
export const CREATED_VERSION = "8536000";

/** Indices, aliases and data streams share one space of names. */
export function isTaken(state: ClusterState, name: string): boolean {
  return state.indices.has(name) || aliasLookup(state).has(name) || streamsOf(state).has(name);
}

export function checkNewName(state: ClusterState, name: string): void {
  checkIndexName(name);
  const existing = state.indices.get(name);
  if (existing) {
    const reason = `index [${name}/${existing.uuid}] already exists`;
    throw new TrawlError(400, "resource_already_exists_exception", reason, { index_uuid: existing.uuid, index: name });
  }
  if (aliasLookup(state).has(name)) throw invalidIndexName(name, "already exists as alias");
  if (streamsOf(state).has(name)) throw invalidIndexName(name, "already exists as data stream");
}

export function addIndex(state: ClusterState, request: CreateIndexRequest, context: ChangeContext): ClusterState {
  const { name } = request;
  if (request.auto && isTaken(state, name)) return state;
  checkNewName(state, name);
  if (request.auto) checkAutoCreate(state, name, context);
  const hidden = request.settings?.["index.hidden"] === "true";
  const winner = winningTemplate(state, name, hidden);
  if (winner?.[1].dataStream) {
    throw illegalArgument(
      `cannot create index with name [${name}], because it matches with template [${winner[0]}] that creates data ` +
        "streams only, use create data stream api instead",
    );
  }
  return insertIndex(state, newIndex(request, [...layersForIndex(state, name, hidden), request], context), context);
}

/** Adds an index that is complete, if it passes every check. No template applies. */
export function insertIndex(state: ClusterState, index: IndexMetadata, context: ChangeContext): ClusterState {
  checkClusterBlocks(state, "metadata_write");
  checkNewName(state, index.name);
  checkIndex(index);
  const next = withIndices(state, [index]);
  checkAliases(next, index.aliases.keys());
  checkShardLimit(state, next, context);
  return next;
}

/** `aliasSubject` is what `{index}` stands for in the name of an alias. */
export function newIndex(
  request: Pick<CreateIndexRequest, "name" | "providedName">,
  layers: readonly IndexDefinition[],
  { now, newId }: ChangeContext,
  aliasSubject = request.name,
): IndexMetadata {
  const { name } = request;
  const { settings, mapping, aliases } = composeIndex(aliasSubject, layers);
  const numberOfShards = Number(settings["index.number_of_shards"] ?? 1);
  const numberOfReplicas = Number(settings["index.number_of_replicas"] ?? 1);
  const uuid = newId();
  return {
    name,
    uuid,
    state: "open",
    numberOfShards,
    numberOfReplicas,
    routingShards: Number(settings["index.number_of_routing_shards"] ?? defaultRoutingShards(numberOfShards)),
    settings: {
      "index.creation_date": String(now),
      ...settings,
      "index.number_of_shards": String(numberOfShards),
      "index.number_of_replicas": String(numberOfReplicas),
      "index.provided_name": request.providedName ?? name,
      "index.uuid": uuid,
      "index.version.created": CREATED_VERSION,
    },
    settingsVersion: 1,
    mapping,
    mappingVersion: 1,
    aliases,
    primaryTerms: Array<number>(numberOfShards).fill(0),
    inSync: Array.from({ length: numberOfShards }, () => []),
  };
}

export function checkAutoCreate(
  state: ClusterState,
  name: string,
  { nodeSettings }: Pick<ChangeContext, "nodeSettings">,
): void {
  const refusal = (why: string): TrawlError => {
    const { status, type, message, details } = indexNotFound(name);
    return new TrawlError(status, type, `${message} and ${why}`, details);
  };
  const winner = winningTemplate(state, name);
  if (winner?.[1].allowAutoCreate === true) return;
  if (winner?.[1].allowAutoCreate === false)
    throw refusal(`composable template [${winner[0]}] forbids index auto creation`);
  const rules = clusterSetting(state, nodeSettings, "action.auto_create_index");
  if (rules === "true") return;
  if (rules === "false") throw refusal("[action.auto_create_index] is [false]");
  const rule = rules
    .split(",")
    .map((item) => item.trim())
    .find((item) => matchesWildcard(item.replace(/^[+-]/, ""), name));
  if (rule === undefined) throw refusal(`[action.auto_create_index] ([${rules}]) doesn't match`);
  if (rule.startsWith("-"))
    throw refusal(`[action.auto_create_index] contains [${rule}] which forbids automatic creation of the index`);
}
