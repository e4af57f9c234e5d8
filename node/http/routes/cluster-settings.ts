import { validationError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { JsonObject } from "../../base/json.js";
import { askMaster, updateClusterSettings } from "../../cluster/master-actions.js";
import { CLUSTER_SETTINGS } from "../../cluster/settings/cluster-settings.js";
import { applyUpdate, flattenSettings, renderSettings } from "../../cluster/settings/flat-settings.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { MASTER_PARAMS } from "../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../route.js";

function get({ params }: RestRequest, { cluster, settings }: NodeServices): RestResponse {
  const flat = params.boolean("flat_settings");
  const { persistentSettings, transientSettings } = cluster.state;
  const defaults = Object.entries(CLUSTER_SETTINGS)
    .filter(([name]) => !(name in persistentSettings || name in transientSettings))
    .map(([name, { fallback }]) => [name, settings[name] ?? fallback] as const);
  return {
    json: {
      persistent: renderSettings(persistentSettings, flat),
      transient: renderSettings(transientSettings, flat),
      defaults: params.boolean("include_defaults") ? renderSettings(Object.fromEntries(defaults), flat) : undefined,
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
  await askMaster(node, updateClusterSettings, { persistent, transient });
  const render = (update: typeof persistent): JsonObject => renderSettings(applyUpdate({}, update), flat);
  return { json: { acknowledged: true, persistent: render(persistent), transient: render(transient) } };
}

const PARAMS = [...MASTER_PARAMS, "flat_settings"];

export const clusterSettingsRoutes: Route[] = [
  { methods: ["GET"], paths: ["/_cluster/settings"], params: [...PARAMS, "include_defaults"], handle: get },
  { methods: ["PUT"], paths: ["/_cluster/settings"], params: PARAMS, handle: put },
];
