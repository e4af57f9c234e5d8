import { aliasLookup } from "../../cluster/alias-lookup.js";
import { isHidden, resolveNames } from "../../cluster/index-resolver.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { INDICES_PARAMS, indicesOptions } from "../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../route.js";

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

export const resolveRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:describe",
    paths: ["/_resolve/index/{name}"],
    params: INDICES_PARAMS,
    handle: resolveIndex,
  },
];
