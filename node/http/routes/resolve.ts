import { aliasLookup } from "../../cluster/alias-lookup.js";
import { isHidden, resolveIndices, resolveNames } from "../../cluster/index-resolver.js";
import { searchShards } from "../../cluster/routing.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { INDICES_PARAMS, indicesOptions, MASTER_PARAMS } from "../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../route.js";
import { describeCopy } from "./cluster-state.js";

function resolveIndex({ params }: RestRequest, { cluster: { state }, clock }: NodeServices): RestResponse {
  const names = [...resolveNames(state, params.list("name"), indicesOptions(params, clock.now())).keys()].sort();
  const indices = names
    .flatMap((name) => state.indices.get(name) ?? [])
    .map((index) => ({
      name: index.name,
      aliases: index.aliases.size > 0 ? [...index.aliases.keys()].sort() : undefined,
      attributes: [...(isHidden(index) ? ["hidden"] : []), index.state === "open" ? "open" : "closed"].sort(),
    }));
  const aliases = names.flatMap((name) => {
    const members = aliasLookup(state).get(name);
    return members ? { name, indices: members.map(({ index }) => index.name).sort() } : [];
  });
  return { json: { indices, aliases, data_streams: [] } };
}

function listSearchShards(
  { params }: RestRequest,
  { cluster: { state }, clock, transport }: NodeServices,
): RestResponse {
  const indices = resolveIndices(state, params.list("index"), indicesOptions(params, clock.now()));
  const shards = searchShards(state, indices, {
    routing: params.list("routing"),
    preference: params.string("preference"),
    localNodeId: transport.localNodeId,
  });
  const nodeIds = new Set(shards.flatMap(({ copies }) => copies.map((copy) => copy.nodeId)));
  const nodes = [...state.nodes.values()].filter(({ id }) => nodeIds.has(id));
  return {
    json: {
      nodes: Object.fromEntries(nodes.map(({ id, name, attributes, roles }) => [id, { name, attributes, roles }])),
      indices: Object.fromEntries(
        indices.map(({ index, aliases, filter }) => [
          index.name,
          { aliases: aliases.length > 0 ? aliases.toSorted() : undefined, filter },
        ]),
      ),
      shards: shards.map(({ index, shard, copies }) => copies.map((copy) => describeCopy({ index, shard, copy }))),
    },
  };
}

/** Routes that show what a name or a routing value leads to. */
export const resolveRoutes: Route[] = [
  { methods: ["GET"], paths: ["/_resolve/index/{name}"], params: INDICES_PARAMS, handle: resolveIndex },
  {
    methods: ["GET", "POST"],
    paths: ["/_search_shards", "/{index}/_search_shards"],
    params: [...INDICES_PARAMS, ...MASTER_PARAMS, "routing", "preference", "local"],
    handle: listSearchShards,
  },
];
