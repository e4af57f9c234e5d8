import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isDataNode } from "../../../cluster/allocation/tiers.js";
import { isMounted } from "../../../cluster/cluster-state.js";
import { selectNodes } from "../../../cluster/node-selector.js";
import { askNodes, nodesSummary } from "../../../coordinator/admin/ask-nodes.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { cacheStats, clearCache } from "../../../lifecycle/archive/block-cache.js";
import { mountRequest } from "../../../lifecycle/archive/mount-request.js";
import { BLOCK_BYTES } from "../../../shards/archive/archive-actions.js";
import { choiceParameter } from "../../checked-parameters.js";
import { withUnits } from "../../human-units.js";
import { EVERY_INDEX, INDICES_PARAMS, MASTER_PARAMS, requestedIndices } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";
import { readSettings, runRestore } from "./restore.js";

const ANSWER_MILLIS = 30_000;

function mount(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  // Both give the same answers, so either is served through the cache.
  choiceParameter(params, "storage", ["full_copy", "shared_cache"]);
  const fields = new JsonFields(request.json(), "mount_snapshot", illegalArgument);
  const index = fields.string("index") || fields.missing("index");
  const name = fields.string("renamed_index") ?? index;
  const settings = readSettings(fields);
  fields.finish();
  const [repository, snapshot] = [params.string("repository")!, params.string("snapshot")!];
  return runRestore(request, node, mountRequest({ id: node.newId(), repository, snapshot, index, name, ...settings }));
}

async function stats({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const asked = selectNodes(node.cluster.state, params.list("nodes") ?? [], node.transport.localNodeId).filter(
    isDataNode,
  );
  const found = await askNodes(node, asked, cacheStats, undefined, ANSWER_MILLIS);
  const nodes = found.answers.map(({ info, response }) => {
    const cache = {
      writes: response.fetches,
      bytes_written_in_bytes: response.fetchedBytes,
      evictions: response.evictions,
      num_regions: Math.floor(response.capacityBytes / BLOCK_BYTES),
      size_in_bytes: response.capacityBytes,
      used_in_bytes: response.usedBytes,
      region_size_in_bytes: BLOCK_BYTES,
    };
    return [info.id, { shared_cache: cache }] as const;
  });
  return { json: withUnits(params, { _nodes: nodesSummary(found), nodes: Object.fromEntries(nodes) }) };
}

async function clear({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { nodes, routing } = node.cluster.state;
  const uuids = requestedIndices(params, node, { expand: EVERY_INDEX, forbidClosed: false })
    .filter(isMounted)
    .map(({ uuid }) => uuid);
  const { answers } = await askNodes(node, [...nodes.values()].filter(isDataNode), clearCache, uuids, ANSWER_MILLIS);
  const copies = uuids.flatMap((uuid) => routing.get(uuid)?.flat() ?? []).filter(({ state }) => state === "started");
  const successful = copies.filter(({ nodeId }) => answers.some(({ info }) => info.id === nodeId)).length;
  return { json: { _shards: { total: copies.length, successful, failed: copies.length - successful } } };
}

export const archiveRoutes: Route[] = [
  {
    methods: ["POST"],
    privilege: "cluster:manage",
    paths: ["/_snapshot/{repository}/{snapshot}/_mount"],
    params: [...MASTER_PARAMS, "wait_for_completion", "storage"],
    handle: mount,
  },
  {
    methods: ["GET"],
    privilege: "cluster:monitor",
    paths: ["/_searchable_snapshots/cache/stats", "/_searchable_snapshots/{nodes}/cache/stats"],
    handle: stats,
  },
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/_searchable_snapshots/cache/clear", "/{index}/_searchable_snapshots/cache/clear"],
    params: INDICES_PARAMS,
    handle: clear,
  },
];
