import { aliasLookup } from "../../../cluster/alias-lookup.js";
import { holderOf, streamsOf } from "../../../cluster/data-streams.js";
import { isHidden, resolveNames } from "../../../cluster/index-resolver.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { TIMESTAMP_FIELD } from "../../../mapping/stream-timestamp.js";
import { INDICES_PARAMS, indicesOptions } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

function resolveIndex({ params }: RestRequest, { cluster: { state }, clock }: NodeServices): RestResponse {
  const names = [...resolveNames(state, params.list("name"), indicesOptions(params, clock.now())).keys()].sort();
  const indices = names
    .flatMap((name) => state.indices.get(name) ?? [])
    .map((index) => ({
      name: index.name,
      aliases: index.aliases.size > 0 && index.dataStream === undefined ? [...index.aliases.keys()].sort() : undefined,
      attributes: [...(isHidden(index) ? ["hidden"] : []), index.state === "open" ? "open" : "closed"].sort(),
      data_stream: index.dataStream,
    }));
  const aliases = names.flatMap((name) => {
    const members = aliasLookup(state).get(name);
    return members ? { name, indices: [...new Set(members.map(({ index }) => holderOf(index)))].sort() } : [];
  });
  const streams = names.flatMap((name) => {
    const stream = streamsOf(state).get(name);
    return stream ? { name, backing_indices: stream.indices, timestamp_field: TIMESTAMP_FIELD } : [];
  });
  return { json: { indices, aliases, data_streams: streams } };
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
