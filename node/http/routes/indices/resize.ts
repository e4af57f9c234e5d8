import { illegalArgument, indexNotFound } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parseBytes } from "../../../base/units.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { resizeIndex, type ResizeRequest } from "../../../cluster/metadata/resize.js";
import { flattenSettings } from "../../../cluster/settings/flat-settings.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { awaitEarlierWrites } from "../../../lifecycle/node-quiet.js";
import { shardsForSize } from "../../../lifecycle/primary-figures.js";
import { requireCopy } from "../../../security/alias-rules.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { shardWaiter } from "./shard-waiter.js";

const SHARDS = "index.number_of_shards";

async function resize(kind: ResizeRequest["kind"], request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const { caller, clock } = node;
  const sourceName = resolveDateMathName(params.string("index") ?? "", clock.now());
  const providedName = params.string("target") ?? "";
  const name = resolveDateMathName(providedName, clock.now());
  const fields = new JsonFields(request.json() ?? {}, "resize_request");
  let settings = flattenSettings(fields.object("settings") ?? {}, "index.");
  const aliases = fields.object("aliases");
  const maxSize =
    kind === "shrink" ? (fields.string("max_primary_shard_size") ?? fields.string("max_shard_size")) : undefined;
  fields.finish();
  if (params.boolean("copy_settings") === false) {
    throw illegalArgument("parameter [copy_settings] can not be explicitly set to [false]");
  }
  if (caller) requireCopy(caller, sourceName, name, aliases);
  const source = node.cluster.state.indices.get(sourceName);
  if (!source) throw indexNotFound(sourceName);
  if (maxSize !== undefined) {
    if (settings[SHARDS])
      throw illegalArgument(`Cannot set both ${SHARDS} and max_primary_shard_size for the target index`);
    const maxBytes = parseBytes(maxSize, "max_primary_shard_size");
    if (maxBytes < 1) throw illegalArgument("[max_primary_shard_size] must be greater than 0");
    settings = { ...settings, [SHARDS]: String(await shardsForSize(node, source, maxBytes)) };
  }
  const waitForShards = shardWaiter(params, node);
  await awaitEarlierWrites(unrestricted(node));
  const change = { kind, sourceUuid: source.uuid, name, providedName, settings, aliases };
  await askMaster(node, resizeIndex, change, masterTimeout(params));
  return { json: { acknowledged: true, shards_acknowledged: await waitForShards([name]), index: name } };
}

export const resizeRoutes: Route[] = (["shrink", "split", "clone"] as const).map((kind) => ({
  methods: ["PUT", "POST"],
  privilege: "index:manage",
  paths: [`/{index}/_${kind}/{target}`],
  params: [...MASTER_PARAMS, "wait_for_active_shards", "copy_settings"],
  handle: (request, node) => resize(kind, request, node),
}));
