import { illegalArgument, indexNotFound } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { checkIndexName } from "../../../cluster/names.js";
import { flattenSettings } from "../../../cluster/settings/flat-settings.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import * as actions from "../../../lifecycle/follow/actions.js";
import { readParameters } from "../../../lifecycle/follow/parameters.js";
import { requireLinks } from "../../../security/alias-rules.js";
import { MASTER_PARAMS, masterTimeout } from "../../indices-options.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";
import { shardWaiter } from "../indices/shard-waiter.js";
import { leaderRoutes } from "./leader.js";
import { patternRoutes } from "./patterns.js";
import { statusRoutes } from "./status.js";

async function follow(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const { params } = request;
  const { caller, transport } = node;
  const name = params.string("index") ?? "";
  caller?.requireIndex("manage_follow_index", name);
  checkIndexName(name);
  const fields = new JsonFields(request.json(), "put_follow_request");
  const remote = fields.string("remote_cluster") ?? fields.missing("remote_cluster");
  const index = fields.string("leader_index") ?? fields.missing("leader_index");
  const streamName = fields.string("data_stream_name");
  const settings = flattenSettings(fields.object("settings") ?? {}, "index.");
  const parameters = readParameters(fields);
  fields.finish();
  checkIndexName(index);
  const waitForShards = shardWaiter(params, node);
  const leader = await transport.send(
    transport.localNodeId,
    actions.describeRemoteIndex,
    { remote, index },
    request.signal,
  );
  if (streamName !== undefined && !leader.stream) {
    throw illegalArgument(`[data_stream_name] was given, but [${index}] is not a backing index`);
  }
  const stream = streamName ?? leader.stream?.name;
  if (stream !== undefined) caller?.requireIndex("manage_follow_index", stream);
  if (caller) requireLinks(caller, Object.keys(leader.aliases), [stream ?? name]);
  await askMaster(node, actions.follow, { name, remote, leader, stream, settings, parameters }, masterTimeout(params));
  // As in Elasticsearch, it waits for the first copy only if asked to.
  const isActive = (params.string("wait_for_active_shards") ?? "0") !== "0" && (await waitForShards([name]));
  return {
    json: { follow_index_created: true, follow_index_shards_acked: isActive, index_following_started: isActive },
  };
}

function followerUuid({ params }: RestRequest, { caller, cluster }: NodeServices): string {
  const name = params.string("index") ?? "";
  caller?.requireIndex("manage_follow_index", name);
  const index = cluster.state.indices.get(name);
  if (!index) throw indexNotFound(name);
  return index.uuid;
}

async function pause(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  await askMaster(
    node,
    actions.setPaused,
    { uuid: followerUuid(request, node), isPaused: true },
    masterTimeout(request.params),
  );
  return ACKNOWLEDGED;
}

async function resume(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const uuid = followerUuid(request, node);
  const fields = new JsonFields(request.json() ?? {}, "resume_follow_request");
  const given = readParameters(fields);
  fields.finish();
  const parameters = Object.keys(given).length > 0 ? given : undefined;
  await askMaster(node, actions.setPaused, { uuid, isPaused: false, parameters }, masterTimeout(request.params));
  return ACKNOWLEDGED;
}

async function unfollow(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  await askMaster(
    node,
    actions.unfollow,
    { uuid: followerUuid(request, node), mustBePaused: true },
    masterTimeout(request.params),
  );
  return ACKNOWLEDGED;
}

async function promote({ params }: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = params.string("name") ?? "";
  node.caller?.requireIndex("manage", name);
  await askMaster(unrestricted(node), actions.promoteStream, { name }, masterTimeout(params));
  return ACKNOWLEDGED;
}

const privilege = "cluster:manage_ccr";
const params = MASTER_PARAMS;

export const followRoutes: Route[] = [
  {
    methods: ["PUT"],
    privilege,
    paths: ["/{index}/_ccr/follow"],
    params: [...params, "wait_for_active_shards"],
    handle: follow,
  },
  { methods: ["POST"], privilege, paths: ["/{index}/_ccr/pause_follow"], params, handle: pause },
  { methods: ["POST"], privilege, paths: ["/{index}/_ccr/resume_follow"], params, handle: resume },
  {
    methods: ["POST"],
    privilege: "index:manage_follow_index",
    paths: ["/{index}/_ccr/unfollow"],
    params,
    handle: unfollow,
  },
  { methods: ["POST"], privilege: "index:manage", paths: ["/_data_stream/_promote/{name}"], params, handle: promote },
  ...leaderRoutes,
  ...patternRoutes,
  ...statusRoutes,
];
