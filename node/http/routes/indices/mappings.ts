import { illegalArgument, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isObject, own, type JsonObject } from "../../../base/json.js";
import { matchesAnyWildcard } from "../../../base/wildcard.js";
import { checkBlocks } from "../../../cluster/blocks.js";
import type { IndexMetadata } from "../../../cluster/cluster-state.js";
import { resolveWriteIndex } from "../../../cluster/index-resolver.js";
import { askMaster, updateMapping } from "../../../cluster/master-actions.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { isObjectType, typeOf, walkDefinitions } from "../../../mapping/definition/definitions.js";
import { parametersOf } from "../../../mapping/definition/merge-field.js";
import {
  INDICES_PARAMS,
  MASTER_PARAMS,
  masterTimeout,
  METADATA_DEFAULTS,
  requestedIndices,
} from "../../indices-options.js";
import { ACKNOWLEDGED, type Parameters, type RestRequest, type RestResponse, type Route } from "../../route.js";

/** The type in a URL of the old form, under which such a request also nests its mapping. */
function typeName(params: Parameters): string | undefined {
  return params.string("type") ?? (params.boolean("include_type_name") ? "_doc" : undefined);
}

function showMappings(params: Parameters, node: NodeServices, show: (mapping: JsonObject) => JsonObject): RestResponse {
  const type = typeName(params);
  const entries = requestedIndices(params, node, METADATA_DEFAULTS).map((index) => {
    checkBlocks(node.cluster.state, index, "metadata_read");
    const shown = show(index.mapping);
    return [index.name, { mappings: type === undefined ? shown : { [type]: shown } }] as const;
  });
  return { json: Object.fromEntries(entries) };
}

function getFields({ params }: RestRequest, node: NodeServices): RestResponse {
  const patterns = params.list("fields") ?? [];
  const includeDefaults = params.boolean("include_defaults");
  return showMappings(params, node, (mapping) => {
    const entries: [string, JsonObject][] = [];
    for (const [path, definition, parentPath] of walkDefinitions(mapping)) {
      if (isObjectType(typeOf(definition)) || !matchesAnyWildcard(patterns, path)) continue;
      const name = parentPath === "" ? path : path.slice(parentPath.length + 1);
      entries.push([
        path,
        { full_name: path, mapping: { [name]: includeDefaults ? withDefaults(definition) : definition } },
      ]);
    }
    return Object.fromEntries(entries);
  });
}

function withDefaults(definition: JsonObject): JsonObject {
  const parameters = Object.entries(parametersOf(typeOf(definition)) ?? {});
  const defaults = Object.fromEntries(parameters.map(([name, parameter]) => [name, parameter.default]));
  return { type: definition.type, ...defaults, ...definition };
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const json = request.json();
  if (json === undefined) throw validationError("mapping source is missing");
  const body = new JsonFields(json, "mapping").source;
  const type = params.string("type");
  const wrapped = type !== undefined && Object.keys(body).length === 1 ? own(body, type) : undefined;
  const indices = params.boolean("write_index_only")
    ? writeIndex(params, node)
    : requestedIndices(params, node, { ...METADATA_DEFAULTS, allowNoIndices: false });
  await askMaster(
    node,
    updateMapping,
    {
      indexUuids: indices.map((index) => index.uuid),
      mapping: isObject(wrapped) ? wrapped : body,
    },
    masterTimeout(params),
  );
  return ACKNOWLEDGED;
}

function writeIndex(params: Parameters, node: NodeServices): IndexMetadata[] {
  return (params.list("index") ?? []).map((name) => {
    const target = resolveWriteIndex(node.cluster.state, name);
    if (!target) throw illegalArgument(`[write_index_only] needs an index or an alias, and [${name}] is neither`);
    return target.index;
  });
}

const PARAMS = [...INDICES_PARAMS, ...MASTER_PARAMS, "include_type_name"];
const TYPED_PATHS = ["/{index}/_mapping/{type}", "/{index}/_mappings/{type}", "/{index}/{type}/_mapping"];

export const mappingRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:view_index_metadata",
    paths: ["/_mapping", "/_mappings", "/{index}/_mapping", "/{index}/_mappings", ...TYPED_PATHS],
    params: [...PARAMS, "local"],
    handle: ({ params }, node) => showMappings(params, node, (mapping) => mapping),
  },
  {
    methods: ["GET"],
    privilege: "index:view_index_metadata",
    paths: ["/_mapping/field/{fields}", "/{index}/_mapping/field/{fields}", "/{index}/_mapping/{type}/field/{fields}"],
    params: [...PARAMS, "local", "include_defaults"],
    handle: getFields,
  },
  {
    methods: ["PUT", "POST"],
    privilege: "index:manage",
    paths: ["/{index}/_mapping", "/{index}/_mappings", ...TYPED_PATHS],
    params: [...PARAMS, "write_index_only"],
    handle: put,
  },
];
