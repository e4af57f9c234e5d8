/** What other clusters call. `protocol.ts` describes it. */
import { illegalArgument, indexNotFound, TrawlError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { JsonObject } from "../../../base/json.js";
import { askMaster } from "../../../cluster/master-actions.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { forgetFollower } from "../../../lifecycle/follow/actions.js";
import { describeLeader, isListed, leaderIndex } from "../../../lifecycle/follow/leader-index.js";
import { askLeaderShard } from "../../../lifecycle/follow/leader-shards.js";
import { ANSWER_TYPE, LEADER_PATH, readShardAsk, writeShardAnswer } from "../../../lifecycle/follow/protocol.js";
import { ACKNOWLEDGED, type RestRequest, type RestResponse, type Route } from "../../route.js";

const STATE_WAIT_MILLIS = 5000;

/** A follower gets every document, so `read_ccr` alone is not enough. */
function readableName({ params }: RestRequest, { caller }: NodeServices): string {
  const name = params.string("index") ?? "";
  caller?.requireIndex("read", name);
  return name;
}

function list(_: RestRequest, { cluster: { state }, caller }: NodeServices): RestResponse {
  // The state of a node that has not joined lacks indices that exist.
  if (state.masterNodeId === undefined)
    throw new TrawlError(503, "master_not_discovered_exception", "there is no master");
  const indices = [...state.indices.values()]
    .filter((index) => isListed(state, index) && (caller?.allowsIndex("read", index.name) ?? true))
    .map(({ name, uuid, dataStream }) => ({ name, uuid, stream: dataStream }));
  return { json: { indices } };
}

async function describe(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = readableName(request, node);
  const { cluster } = unrestricted(node);
  const wanted = request.params.integer("state_version") ?? 0;
  await cluster.waitFor(({ version }) => version >= wanted, STATE_WAIT_MILLIS, request.signal);
  return { json: describeLeader(cluster.state, leaderIndex(cluster.state, name)) as unknown as JsonObject };
}

async function readShard(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = readableName(request, node);
  const shard = request.params.integer("shard") ?? 0;
  const answer = await askLeaderShard(unrestricted(node), name, shard, readShardAsk(request.json()), request.signal);
  return { rendered: writeShardAnswer(answer), reshaped: true, mediaType: ANSWER_TYPE };
}

async function forget(node: NodeServices, name: string, followerUuid: string): Promise<number> {
  const index = node.cluster.state.indices.get(name);
  if (!index) throw indexNotFound(name);
  await askMaster(node, forgetFollower, { indexUuid: index.uuid, followerUuid });
  return index.numberOfShards;
}

async function release(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = readableName(request, node);
  const fields = new JsonFields(request.json(), "forget_request");
  await forget(node, name, fields.string("uuid") ?? fields.missing("uuid"));
  return ACKNOWLEDGED;
}

/** Elasticsearch names a lease by four things, of which the follower's UUID is enough here. */
async function forgetByHand(request: RestRequest, node: NodeServices): Promise<RestResponse> {
  const name = request.params.string("index") ?? "";
  node.caller?.requireIndex("manage_leader_index", name);
  const fields = new JsonFields(request.json(), "forget_follower_request");
  for (const key of ["follower_cluster", "follower_index", "leader_remote_cluster"]) fields.string(key);
  const uuid = fields.string("follower_index_uuid") ?? fields.missing("follower_index_uuid");
  fields.finish();
  if (uuid === "") throw illegalArgument("[follower_index_uuid] must not be empty");
  const total = await forget(node, name, uuid);
  return { json: { _shards: { total, successful: total, failed: 0, failures: [] } } };
}

const privilege = "cluster:read_ccr";

export const leaderRoutes: Route[] = [
  { methods: ["GET"], privilege, paths: [LEADER_PATH], handle: list },
  { methods: ["GET"], privilege, paths: [`${LEADER_PATH}/{index}`], params: ["state_version"], handle: describe },
  { methods: ["POST"], privilege, paths: [`${LEADER_PATH}/{index}/shards/{shard}`], handle: readShard },
  { methods: ["POST"], privilege, paths: [`${LEADER_PATH}/{index}/forget`], handle: release },
  {
    methods: ["POST"],
    privilege: "index:manage_leader_index",
    paths: ["/{index}/_ccr/forget_follower"],
    params: ["timeout"],
    handle: forgetByHand,
  },
];
