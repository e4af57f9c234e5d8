import { illegalArgument, indexNotFound, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json, JsonObject } from "../../../base/json.js";
import { sum } from "../../../base/sum.js";
import { formatBytes } from "../../../base/units.js";
import { aliasLookup } from "../../../cluster/alias-lookup.js";
import { activeCopies } from "../../../cluster/active-shards.js";
import type { ClusterState, IndexMetadata } from "../../../cluster/cluster-state.js";
import { backingIndices, streamsOf } from "../../../cluster/data-streams.js";
import { resolveDateMathName } from "../../../cluster/date-math-name.js";
import { resolveNames } from "../../../cluster/index-resolver.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { templateLayers, winningTemplate } from "../../../cluster/metadata/compose-index.js";
import * as actions from "../../../cluster/metadata/data-stream-actions.js";
import { broadcast } from "../../../coordinator/admin/broadcast.js";
import { STATS_TIMEOUT_MILLIS } from "../../../coordinator/admin/index-stats.js";
import { measureCopies } from "../../../coordinator/admin/shard-jobs.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { latestTimestamp } from "../../../lifecycle/latest-timestamp.js";
import { TIMESTAMP_FIELD } from "../../../mapping/stream-timestamp.js";
import { requireLinks } from "../../../security/alias-rules.js";
import { requiredList } from "../../checked-parameters.js";
import { indicesOptions, MASTER_PARAMS, masterTimeout, refuseWildcards } from "../../indices-options.js";
import { ACKNOWLEDGED, type Parameters, type RestRequest, type RestResponse, type Route } from "../../route.js";
import { shardWaiter } from "./shard-waiter.js";

const CHANGE_KINDS = ["add_backing_index", "remove_backing_index"] as const;

function requestedStreams(params: Parameters, { cluster: { state }, clock }: NodeServices): string[] {
  const options = indicesOptions(params, clock.now());
  // A stream is neither open nor closed.
  const names = resolveNames(state, params.list("name"), {
    ...options,
    expand: { ...options.expand, open: true, closed: true },
  });
  for (const [name, isSpeltOut] of names) if (isSpeltOut && !streamsOf(state).has(name)) throw indexNotFound(name);
  return [...names.keys()].filter((name) => streamsOf(state).has(name)).sort();
}

function statusOf(state: ClusterState, indices: readonly IndexMetadata[]): string {
  const lacks = (copies: (index: IndexMetadata) => number): boolean =>
    indices.some(
      (index) =>
        index.state === "open" && index.inSync.some((_, shard) => activeCopies(state, index, shard) < copies(index)),
    );
  if (lacks(() => 1)) return "RED";
  return lacks((index) => index.numberOfReplicas + 1) ? "YELLOW" : "GREEN";
}

function describe(state: ClusterState, name: string): JsonObject {
  const stream = streamsOf(state).get(name)!;
  const indices = backingIndices(state, name);
  const winner = winningTemplate(state, name);
  const layers = winner ? templateLayers(state, winner[1]) : [];
  const policy = layers.map(({ settings }) => settings?.["index.lifecycle.name"]).findLast(Boolean);
  const managedBy = (given: unknown): string => (given ? "Index Lifecycle Management" : "Unmanaged");
  return {
    name,
    timestamp_field: { name: TIMESTAMP_FIELD },
    indices: indices.map(({ name, uuid, settings }) => ({
      index_name: name,
      index_uuid: uuid,
      prefer_ilm: true,
      ilm_policy: settings["index.lifecycle.name"],
      managed_by: managedBy(settings["index.lifecycle.name"]),
    })),
    generation: stream.generation,
    _meta: stream.meta,
    status: statusOf(state, indices),
    template: winner?.[0],
    ilm_policy: policy,
    next_generation_managed_by: managedBy(policy),
    prefer_ilm: true,
    hidden: stream.hidden ?? false,
    system: false,
    allow_custom_routing: stream.allowCustomRouting ?? false,
    replicated: stream.replicated ?? false,
    rollover_on_write: false,
  };
}

async function create({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = resolveDateMathName(params.string("name") ?? "", node.clock.now());
  node.caller?.requireIndex("create_index", name);
  const waitForShards = shardWaiter(params, node);
  await askMaster(node, actions.createDataStream, { name }, masterTimeout(params));
  await waitForShards(backingIndices(node.cluster.state, name).map((index) => index.name));
  return ACKNOWLEDGED;
}

async function remove({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  refuseWildcards(requiredList(params, "name"), node);
  await askMaster(node, actions.deleteDataStreams, requestedStreams(params, node), masterTimeout(params));
  return ACKNOWLEDGED;
}

async function stats({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const names = requestedStreams(params, node);
  const { state } = node.cluster;
  const all = names.flatMap((name) => backingIndices(state, name));
  const { summary, responses } = await broadcast(node, all, measureCopies, {}, { timeoutMillis: STATS_TIMEOUT_MILLIS });
  const readable = (bytes: number): string | undefined => (params.boolean("human") ? formatBytes(bytes) : undefined);
  const streams = [];
  for (const name of names) {
    const copies = responses.filter(({ index }) => index.dataStream === name);
    const bytes = sum(copies.map(({ response }) => response.store.size_in_bytes));
    streams.push({
      data_stream: name,
      backing_indices: backingIndices(state, name).length,
      store_size: readable(bytes),
      store_size_bytes: bytes,
      maximum_timestamp: await latestTimestamp(unrestricted(node), name),
    });
  }
  const totalBytes = sum(streams.map((stream) => stream.store_size_bytes));
  return {
    json: {
      _shards: summary,
      data_stream_count: names.length,
      backing_indices: all.length,
      total_store_size: readable(totalBytes),
      total_store_size_bytes: totalBytes,
      data_streams: streams,
    },
  };
}

function parseChange(json: Json): actions.StreamChange {
  const action = new JsonFields(json, "data_stream_action");
  const [kind, ...others] = CHANGE_KINDS.filter((name) => action.object(name));
  action.finish();
  if (!kind || others.length > 0)
    throw illegalArgument(`an action must be exactly one of [${CHANGE_KINDS.join(", ")}]`);
  const fields = new JsonFields(action.object(kind), kind);
  const stream = fields.string("data_stream") ?? fields.missing("data_stream");
  const index = fields.string("index") ?? fields.missing("index");
  fields.finish();
  return { kind, stream, index };
}

async function modify(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const fields = new JsonFields(request.json(), "data_stream_actions");
  const changes = fields.list("actions")?.map(parseChange);
  fields.finish();
  if (!changes?.length) throw validationError("must specify at least one data stream modification action");
  for (const { stream, index } of changes) if (node.caller) requireLinks(node.caller, [stream], [index]);
  await askMaster(node, actions.modifyDataStreams, changes, masterTimeout(request.params));
  return ACKNOWLEDGED;
}

async function migrate({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = params.string("name") ?? "";
  const indices = (aliasLookup(node.cluster.state).get(name) ?? []).map(({ index }) => index.name);
  if (node.caller) requireLinks(node.caller, [name], indices);
  await askMaster(node, actions.migrateToDataStream, { name }, masterTimeout(params));
  return ACKNOWLEDGED;
}

const NAMED = ["/_data_stream/{name}"];
const WILDCARD_PARAMS = [...MASTER_PARAMS, "expand_wildcards"];

export const dataStreamRoutes: Route[] = [
  {
    methods: ["GET", "HEAD"],
    privilege: "index:view_index_metadata",
    paths: ["/_data_stream", ...NAMED],
    params: [...WILDCARD_PARAMS, "include_defaults"],
    handle: ({ params }, node) => ({
      json: { data_streams: requestedStreams(params, node).map((name) => describe(node.cluster.state, name)) },
    }),
  },
  { methods: ["PUT"], privilege: "index:create_index", paths: NAMED, params: MASTER_PARAMS, handle: create },
  { methods: ["DELETE"], privilege: "index:delete_index", paths: NAMED, params: WILDCARD_PARAMS, handle: remove },
  {
    methods: ["GET"],
    privilege: "index:monitor",
    paths: ["/_data_stream/_stats", "/_data_stream/{name}/_stats"],
    params: ["expand_wildcards"],
    handle: stats,
  },
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/_data_stream/_modify"],
    params: MASTER_PARAMS,
    handle: modify,
  },
  {
    methods: ["POST"],
    privilege: "index:manage",
    paths: ["/_data_stream/_migrate/{name}"],
    params: MASTER_PARAMS,
    handle: migrate,
  },
];
