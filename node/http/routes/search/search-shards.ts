import { isArray, isObject, type Json, type JsonObject } from "../../../base/json.js";
import { resolveIndices } from "../../../cluster/index-resolver.js";
import { parsePreference } from "../../../cluster/preference.js";
import { readableCopies, searchShards } from "../../../cluster/routing.js";
import { addressOf, describeCopy } from "../../../coordinator/admin/routing-json.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { INDICES_PARAMS, indicesOptions, MASTER_PARAMS } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

/** By query kind: the key under which `{field: x}` has its `x` when it is written in full. */
const SHORTHANDS = new Map([
  ...["term", "prefix", "regexp", "fuzzy", "wildcard"].map((kind) => [kind, "value"] as const),
  ...["match", "match_phrase", "match_phrase_prefix", "match_bool_prefix"].map((kind) => [kind, "query"] as const),
]);
const CLAUSES = ["must", "filter", "should", "must_not"];

function mapValues(object: JsonObject, map: (value: Json, key: string) => Json): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, map(value ?? null, key)]));
}

/** An alias's filter in the long form that Elasticsearch shows. Kinds without a shorthand stay as they were written. */
function inFull(query: Json): Json {
  if (!isObject(query)) return query;
  return mapValues(query, (body, kind) => {
    if (!isObject(body)) return body;
    if (kind === "bool") {
      const inner = (value: Json, key: string): Json =>
        CLAUSES.includes(key) ? (isArray(value) ? value : [value]).map(inFull) : value;
      return { adjust_pure_negative: true, boost: 1, ...mapValues(body, inner) };
    }
    const key = SHORTHANDS.get(kind);
    return key
      ? mapValues(body, (value) => (isObject(value) ? { boost: 1, ...value } : { [key]: value, boost: 1 }))
      : body;
  });
}

function listSearchShards(
  { params }: RestRequest,
  { cluster: { state }, clock, transport }: NodeServices,
): RestResponse {
  const indices = resolveIndices(state, params.list("index"), indicesOptions(params, clock.now()));
  const preference = parsePreference(params.string("preference"), state, transport.localNodeId);
  const shards = searchShards(indices, params.list("routing"), preference).map(({ index, shard }) =>
    readableCopies(state, { indexUuid: index.uuid, shard }, preference)
      .sort((a, b) => preference.order(a, shard) - preference.order(b, shard))
      .map((copy) => addressOf(state, index, shard, copy)),
  );
  const nodeIds = new Set(shards.flat().map(({ copy }) => copy.nodeId));
  const nodes = [...state.nodes.values()].filter(({ id }) => nodeIds.has(id));
  return {
    json: {
      nodes: Object.fromEntries(
        nodes.map(({ id, name, transportAddress, attributes, roles }) => [
          id,
          { name, transport_address: transportAddress, attributes, roles },
        ]),
      ),
      indices: Object.fromEntries(
        indices.map(({ index, aliases, filter }) => [
          index.name,
          { aliases: aliases.length > 0 ? aliases.toSorted() : undefined, filter: filter && inFull(filter) },
        ]),
      ),
      shards: shards.map((copies) => copies.map((address) => describeCopy(address))),
    },
  };
}

export const searchShardsRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:view_index_metadata",
    paths: ["/_search_shards", "/{index}/_search_shards"],
    params: [...INDICES_PARAMS, ...MASTER_PARAMS, "routing", "preference", "local"],
    handle: listSearchShards,
  },
];
