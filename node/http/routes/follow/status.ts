import { TrawlError } from "../../../base/errors.js";
import type { JsonObject } from "../../../base/json.js";
import { sum, sumBy } from "../../../base/sum.js";
import type { ClusterState } from "../../../cluster/cluster-state.js";
import { resolveIndices } from "../../../cluster/index-resolver.js";
import { remoteDefinitions } from "../../../cluster/settings/remote-settings.js";
import { rowsOf } from "../../../cluster/tables.js";
import { unrestricted } from "../../../coordinator/caller.js";
import type { NodeServices } from "../../../coordinator/node-services.js";
import { listRemoteIndices, type ShardFollowStatus } from "../../../lifecycle/follow/actions.js";
import { AUTO_FOLLOW } from "../../../lifecycle/follow/auto-follow.js";
import { gatherStatus } from "../../../lifecycle/follow/follow-status.js";
import { freshCopyOf, isFollower, type Follower } from "../../../lifecycle/follow/follower-index.js";
import { DEFAULT_PARAMETERS } from "../../../lifecycle/follow/parameters.js";
import { MASTER_PARAMS } from "../../indices-options.js";
import type { RestRequest, RestResponse, Route } from "../../route.js";

function requestedFollowers({ params }: RestRequest, { cluster: { state }, clock }: NodeServices): Follower[] {
  const expand = { open: true, closed: true, hidden: true };
  const options = { ignoreUnavailable: false, allowNoIndices: true, expand, forbidClosed: false, now: clock.now() };
  return resolveIndices(state, params.list("index") ?? [], options)
    .map(({ index }) => index)
    .filter(isFollower)
    .filter(({ following }) => !following.replaces)
    .sort((a, b) => (a.name < b.name ? -1 : 1));
}

function freshCopyJson(state: ClusterState, index: Follower): JsonObject | undefined {
  const fresh = freshCopyOf(state, index);
  return (
    fresh && {
      index: fresh.name,
      reason: fresh.following.replaces?.reason,
      keeps_old_index: fresh.following.replaces?.keepsOld,
    }
  );
}

function info(request: RestRequest, node: NodeServices): RestResponse {
  const followers = requestedFollowers(request, node).map((index) => {
    const { remote, leaderIndex, isPaused, parameters, aliasProblem } = index.following;
    return {
      follower_index: index.name,
      remote_cluster: remote,
      leader_index: leaderIndex,
      status: isPaused ? "paused" : "active",
      parameters: isPaused ? undefined : { ...DEFAULT_PARAMETERS, ...parameters },
      fresh_copy: freshCopyJson(unrestricted(node).cluster.state, index),
      alias_problem: aliasProblem,
    };
  });
  return { json: { follower_indices: followers } };
}

function lagOf({ leader, follower }: Partial<ShardFollowStatus> = {}): number | undefined {
  return leader && follower && Math.max(0, leader.globalCheckpoint - follower.globalCheckpoint);
}

function shardJson(
  { name, following, state }: Follower,
  status: ShardFollowStatus | undefined,
  shard: number,
): JsonObject {
  const identity = {
    remote_cluster: following.remote,
    leader_index: following.leaderIndex,
    follower_index: name,
    shard_id: shard,
  };
  if (!status) return { ...identity, stage: state === "close" ? "closed" : "no_primary", read_exceptions: [] };
  const { stage, leader, follower, counts, problem } = status;
  const exception = problem && TrawlError.fromData(problem.error).toJson();
  return {
    ...identity,
    stage,
    leader_global_checkpoint: leader?.globalCheckpoint,
    leader_max_seq_no: leader?.maxSeqNo,
    follower_global_checkpoint: follower?.globalCheckpoint,
    follower_max_seq_no: follower?.maxSeqNo,
    ...counts,
    read_exceptions: problem
      ? [{ from_seq_no: follower && follower.maxSeqNo + 1, retries: problem.retries, exception }]
      : [],
    time_since_last_read_millis: status.millisSinceRead,
    time_since_caught_up_millis: status.millisSinceCaughtUp,
  };
}

/** While a follower is copied afresh, the shards shown are those of the fresh copy. */
async function followStats(request: RestRequest, node: NodeServices): Promise<JsonObject> {
  const whole = unrestricted(node);
  const { state } = whole.cluster;
  const followers = requestedFollowers(request, node).filter(({ following }) => !following.isPaused);
  const working = followers.map((index) => freshCopyOf(state, index) ?? index);
  const found = await gatherStatus(whole, working);
  const indices = followers.map((index, position) => {
    const shards = found.get(working[position].uuid)!;
    const lags = shards.flatMap((status) => lagOf(status) ?? []);
    const isKnown = lags.length === shards.length && working[position] === index;
    return {
      index: index.name,
      total_global_checkpoint_lag: isKnown ? sum(lags) : undefined,
      fresh_copy: freshCopyJson(state, index),
      shards: shards.map((status, shard) => shardJson(index, status, shard)),
    };
  });
  return { indices };
}

function autoFollowStats({ cluster: { state }, caller }: NodeServices): JsonObject {
  const patterns = [...rowsOf(state, AUTO_FOLLOW)];
  const errors = patterns.flatMap(([name, pattern]) =>
    pattern.errors.map(({ leaderIndex, type, reason, at }) => ({
      leader_index: leaderIndex === undefined ? name : `${name}:${leaderIndex}`,
      timestamp: at,
      auto_follow_exception: { type, reason },
    })),
  );
  // The errors name indices.
  const isShown = !caller?.isRestricted || caller.principal.permission.allowsCluster("manage_ccr");
  return {
    number_of_successful_follow_indices: sumBy(patterns, ([, { followedCount }]) => followedCount),
    recent_auto_follow_errors: isShown ? errors : undefined,
  };
}

/** It asks each remote, since no connection stays open to tell by. */
async function remoteInfo(
  { signal }: RestRequest,
  { cluster, settings, transport }: NodeServices,
): Promise<RestResponse> {
  const entries = remoteDefinitions(cluster.state, settings).map(async ({ name, url, apiKey, apiKeyFile }) => {
    const error = await transport.send(transport.localNodeId, listRemoteIndices, name, signal).then(
      () => undefined,
      (thrown: unknown) => TrawlError.from(thrown).toJson(),
    );
    const cluster_credentials = (apiKey ?? apiKeyFile) === undefined ? undefined : "::es_redacted::";
    return [
      name,
      { connected: !error, mode: "proxy", proxy_address: new URL(url).host, url, cluster_credentials, error },
    ] as const;
  });
  return { json: Object.fromEntries(await Promise.all(entries)) };
}

const common = { methods: ["GET"], privilege: "cluster:monitor", params: MASTER_PARAMS } as const;

export const statusRoutes: Route[] = [
  { ...common, paths: ["/{index}/_ccr/info"], handle: info },
  {
    ...common,
    paths: ["/{index}/_ccr/stats"],
    handle: async (request, node) => ({ json: await followStats(request, node) }),
  },
  {
    ...common,
    paths: ["/_ccr/stats"],
    handle: async (request, node) => ({
      json: { auto_follow_stats: autoFollowStats(node), follow_stats: await followStats(request, node) },
    }),
  },
  { ...common, paths: ["/_remote/info"], handle: remoteInfo },
];
