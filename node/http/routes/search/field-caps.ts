import { illegalArgument, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { checkBlocks } from "../../../cluster/blocks.js";
import { fieldCaps, filterIndices } from "../../../coordinator/field-caps.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import type { FieldCapability } from "../../../mapping/field-capabilities.js";
import { INDICES_PARAMS, indicesOptions, requestedIndices } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

type Filter = (field: FieldCapability) => boolean;

const isInNested: Filter = ({ family, parent }) => family === "nested" || (parent !== undefined && isInNested(parent));

const FILTERS = new Map<string, Filter>([
  ["+metadata", (field) => field.isMetadata],
  ["-metadata", (field) => !field.isMetadata],
  ["-multifield", (field) => !field.isMultiField],
  ["-nested", (field) => !isInNested(field)],
  ["-parent", (field) => !field.isObject],
]);

function findFilter(name: string): Filter {
  // A plus in a URL arrives as a space.
  const filter = FILTERS.get(name.trim() === "metadata" ? "+metadata" : name);
  if (!filter) throw illegalArgument(`Unknown field caps filter [${name}]`);
  return filter;
}

async function handle(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const body = new JsonFields(request.json() ?? {}, "field_caps_request");
  const patterns = [...(body.strings("fields") ?? []), ...(params.list("fields") ?? [])];
  const indexFilter = body.object("index_filter");
  const runtimeMappings = body.object("runtime_mappings");
  body.finish();
  if (patterns.length === 0) throw validationError("no fields specified");
  if (params.boolean("include_empty_fields") === false)
    throw illegalArgument("[include_empty_fields=false] is not supported");
  const filterNames = params.list("filters") ?? [];
  const filters = filterNames.map(findFilter);
  const types = params.list("types") ?? [];

  let indices = requestedIndices(params, node);
  for (const index of indices) checkBlocks(node.cluster.state, index, "read");
  if (indexFilter) indices = await filterIndices(node, indices, indexFilter, indicesOptions(params, node.clock.now()));
  return {
    json: fieldCaps(indices, {
      patterns,
      runtimeMappings,
      accepts: (field) =>
        filters.every((filter) => filter(field)) && (types.length === 0 || types.includes(field.family)),
      includeParents: !filterNames.includes("-parent"),
      includeUnmapped: params.boolean("include_unmapped") ?? false,
    }),
  };
}

export const fieldCapsRoutes: Route[] = [
  {
    methods: ["GET", "POST"],
    privilege: "index:describe",
    share: "search",
    paths: ["/_field_caps", "/{index}/_field_caps"],
    params: [...INDICES_PARAMS, "fields", "include_unmapped", "include_empty_fields", "filters", "types"],
    handle,
  },
];
