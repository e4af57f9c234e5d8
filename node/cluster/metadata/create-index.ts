import { indexNotFound, TrawlError } from "../../base/errors.js";
import { matchesWildcard } from "../../base/wildcard.js";
import { aliasLookup } from "../alias-lookup.js";
import { checkClusterBlocks } from "../blocks.js";
import type { ChangeContext } from "../change.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../cluster-state.js";
import type { CreateIndexRequest } from "../master-actions.js";
import { checkIndexName, invalidIndexName } from "../names.js";
import { defaultRoutingShards } from "../routing.js";
import { clusterSetting } from "../settings/cluster-settings.js";
import { checkAliases } from "./aliases.js";
import { checkIndex } from "./check-index.js";
import { composeIndex, layersForIndex, winningTemplate } from "./compose-index.js";
import { checkShardLimit } from "./shard-limit.js";

/** Elasticsearch 8.19's number for its index version, which tools read from `index.version.created`. */
const CREATED_VERSION = "8536000";

export function addIndex(state: ClusterState, request: CreateIndexRequest, context: ChangeContext): ClusterState {
  const { name } = request;
  const existing = state.indices.get(name);
  const isAlias = !existing && aliasLookup(state).has(name);
  if (request.auto && (existing || isAlias)) return state;
  checkClusterBlocks(state, "metadata_write");
  checkIndexName(name);
  if (isAlias) throw invalidIndexName(name, "already exists as alias");
  if (existing) {
    const reason = `index [${name}/${existing.uuid}] already exists`;
    throw new TrawlError(400, "resource_already_exists_exception", reason, { index_uuid: existing.uuid, index: name });
  }
  if (request.auto) checkAutoCreate(state, name, context);
  const index = buildIndex(state, request, context);
  checkIndex(index);
  const next = withIndices(state, [index]);
  checkAliases(next, index.aliases.keys());
  checkShardLimit(state, next, context);
  return next;
}

function buildIndex(state: ClusterState, request: CreateIndexRequest, context: ChangeContext): IndexMetadata {
  const { now, newId } = context;
  const { name } = request;
  const templates = layersForIndex(state, name, request.settings?.["index.hidden"] === "true");
  const { settings, mapping, aliases } = composeIndex(name, [...templates, request]);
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

function checkAutoCreate(state: ClusterState, name: string, { nodeSettings }: ChangeContext): void {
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
