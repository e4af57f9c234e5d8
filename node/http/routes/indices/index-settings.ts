import { validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isObject, type JsonObject } from "../../../base/json.js";
import type { Settings } from "../../../base/settings.js";
import { matchesWildcard } from "../../../base/wildcard.js";
import { steersAllocation, unmatchedFilters } from "../../../cluster/allocation/unmatched-filters.js";
import { checkBlocks } from "../../../cluster/blocks.js";
import type { IndexMetadata } from "../../../cluster/cluster-state.js";
import { defaultIndexSettings } from "../../../cluster/index-settings.js";
import { askMaster, updateSettings } from "../../../cluster/master-actions.js";
import { flattenSettings, renderSettings } from "../../../cluster/settings/flat-settings.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import {
  INDICES_PARAMS,
  MASTER_PARAMS,
  masterTimeout,
  METADATA_DEFAULTS,
  requestedIndices,
} from "../../indices-options.js";
import { ACKNOWLEDGED, type Parameters, type RestRequest, type RestResponse, type Route } from "../../route.js";
import { ELASTICSEARCH_VERSION } from "../nodes/identity.js";

/** `settings`, and `defaults` if asked for, each cut down to the `name` parameter. */
export function renderIndexSettings(index: IndexMetadata, params: Parameters): Record<string, JsonObject | undefined> {
  const patterns = params.list("name") ?? ["*"];
  const wanted = (name: string): boolean =>
    patterns.some((pattern) => pattern === "_all" || matchesWildcard(pattern, name));
  const render = (settings: Settings): JsonObject =>
    renderSettings(
      Object.fromEntries(Object.entries(settings).filter(([name]) => wanted(name))),
      params.boolean("flat_settings"),
    );
  return {
    settings: render(params.boolean("human") ? { ...index.settings, ...readableSettings(index) } : index.settings),
    defaults: params.boolean("include_defaults") ? render(defaultIndexSettings(index.settings)) : undefined,
  };
}

function readableSettings({ settings }: IndexMetadata): Settings {
  return {
    "index.creation_date_string": new Date(Number(settings["index.creation_date"])).toISOString(),
    "index.version.created_string": ELASTICSEARCH_VERSION,
  };
}

function get({ params }: RestRequest, node: NodeServices): RestResponse {
  const entries = requestedIndices(params, node, METADATA_DEFAULTS).flatMap((index) => {
    checkBlocks(node.cluster.state, index, "metadata_read");
    const rendered = renderIndexSettings(index, params);
    return Object.values(rendered).some((part) => Object.keys(part ?? {}).length > 0)
      ? [[index.name, rendered] as const]
      : [];
  });
  return { json: Object.fromEntries(entries) };
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const body = new JsonFields(request.json(), "settings").source;
  const wrapped = Object.keys(body).length === 1 && isObject(body.settings) ? body.settings : undefined;
  const settings = flattenSettings(wrapped ?? body, "index.");
  if (Object.keys(settings).length === 0) throw validationError("no settings to update");
  const indices = requestedIndices(params, node, METADATA_DEFAULTS);
  await askMaster(
    node,
    updateSettings,
    {
      indexUuids: indices.map((index) => index.uuid),
      settings,
      preserveExisting: params.boolean("preserve_existing"),
      reopen: params.boolean("reopen"),
    },
    masterTimeout(params),
  );
  if (steersAllocation(settings)) {
    const names = indices.map(({ name }) => name);
    for (const warning of unmatchedFilters(node.cluster.state, node.settings, names)) request.warn(warning);
  }
  return ACKNOWLEDGED;
}

const PARAMS = [...INDICES_PARAMS, ...MASTER_PARAMS, "flat_settings"];

export const indexSettingsRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "index:view_index_metadata",
    paths: ["/_settings", "/_settings/{name}", "/{index}/_settings", "/{index}/_settings/{name}"],
    params: [...PARAMS, "local", "include_defaults"],
    handle: get,
  },
  {
    methods: ["PUT"],
    privilege: "index:manage",
    paths: ["/_settings", "/{index}/_settings"],
    params: [...PARAMS, "preserve_existing", "reopen"],
    handle: put,
  },
];
