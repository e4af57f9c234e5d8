import { validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import { steersAllocation, unmatchedFilters } from "../../../cluster/allocation/unmatched-filters.js";
import { askMaster, updateClusterSettings } from "../../../cluster/master-actions.js";
import { CLUSTER_SETTINGS, clusterSettingType } from "../../../cluster/settings/cluster-settings.js";
import { applyUpdate, flattenSettings, renderSettings } from "../../../cluster/settings/flat-settings.js";
import { withoutKeys } from "../../../cluster/settings/remote-settings.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

const SHOWN_NODE_SETTINGS = /^(cluster\.name|node\.(name|roles|attr\..+))$/;

function get({ params }: RestRequest, { cluster, settings }: NodeServices): RestResponse {
  const flat = params.boolean("flat_settings");
  const { persistentSettings, transientSettings } = cluster.state;
  const fallbacks = Object.entries(CLUSTER_SETTINGS).flatMap(([name, { fallback }]) =>
    name.includes("*") ? [] : [[name, fallback] as const],
  );
  // Only what is known to be harmless: the node's own settings hold secrets too.
  const given = Object.entries(settings).filter(([name]) => SHOWN_NODE_SETTINGS.test(name) || clusterSettingType(name));
  const defaults = [...fallbacks, ...given].filter(
    ([name]) => !(name in persistentSettings || name in transientSettings),
  );
  return {
    json: {
      persistent: renderSettings(withoutKeys(persistentSettings), flat),
      transient: renderSettings(withoutKeys(transientSettings), flat),
      defaults: params.boolean("include_defaults")
        ? renderSettings(withoutKeys(Object.fromEntries(defaults)), flat)
        : undefined,
    },
  };
}

async function put(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const fields = new JsonFields(request.json(), "cluster_update_settings_request");
  const persistent = flattenSettings(fields.object("persistent") ?? {});
  const transient = flattenSettings(fields.object("transient") ?? {});
  fields.finish();
  if (Object.keys({ ...persistent, ...transient }).length === 0) throw validationError("no settings to update");
  const flat = request.params.boolean("flat_settings");
  await askMaster(node, updateClusterSettings, { persistent, transient }, masterTimeout(request.params));
  if (steersAllocation({ ...persistent, ...transient })) {
    for (const warning of unmatchedFilters(node.cluster.state, node.settings)) request.warn(warning);
  }
  const render = (update: typeof persistent): JsonObject => renderSettings(withoutKeys(applyUpdate({}, update)), flat);
  return { json: { acknowledged: true, persistent: render(persistent), transient: render(transient) } };
}

const PARAMS = [...MASTER_PARAMS, "flat_settings"];

export const clusterSettingsRoutes: Route[] = [
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_cluster/settings"],
    params: [...PARAMS, "include_defaults"],
    handle: get,
  },
  { methods: ["PUT"], privilege: "cluster:manage", paths: ["/_cluster/settings"], params: PARAMS, handle: put },
];
