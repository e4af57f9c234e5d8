/** A follower's request for one shard, from the node that it reaches to the node of the primary. */
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import { askMaster } from "../../cluster/master-actions.js";
import { sleep } from "../../cluster/waiting.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import { readAsLeader } from "../../shards/following/following-actions.js";
import type { LocalShards } from "../../shards/local-shards.js";
import { readLeaderShard, renewLease } from "./actions.js";
import { digestOf, leaderIndex } from "./leader-index.js";
import { needsRenewal } from "./leases.js";
import { LEADER_REPLACED, type ShardAnswer, type ShardAsk } from "./protocol.js";

/** Looking again costs the leader's writes nothing, as telling the follower of each would. */
const FIRST_PAUSE_MILLIS = 10;
const LONGEST_PAUSE_MILLIS = 200;

export async function askLeaderShard(
  node: NodeServices,
  name: string,
  shard: number,
  ask: ShardAsk,
  signal: AbortSignal,
): Promise<ShardAnswer> {
  const { cluster, clock, transport } = node;
  const index = leaderIndex(cluster.state, name);
  const { uuid: indexUuid } = index;
  if (indexUuid !== ask.leaderUuid) {
    throw new TrawlError(409, LEADER_REPLACED, `[${name}] has been replaced by another index of that name`);
  }
  if (shard < 0 || shard >= index.numberOfShards) throw illegalArgument(`[${name}] has no shard [${shard}]`);
  if (needsRenewal(index, ask.follower.uuid, clock.now())) {
    await askMaster(node, renewLease, { indexUuid, follower: ask.follower }, 10_000);
  }
  const primary = cluster.state.routing.get(indexUuid)?.[shard][0];
  if (primary?.state !== "started") {
    throw new TrawlError(
      503,
      "no_shard_available_action_exception",
      `the primary of [${name}][${shard}] has not started`,
    );
  }
  return transport.send(primary.nodeId!, readLeaderShard, { shardId: { indexUuid, shard }, ask }, signal);
}

/** On the primary's node. With no changes to send, it waits for some, or for new metadata. */
export async function answerFollower(
  { cluster, clock }: NodeServices,
  shards: LocalShards,
  { shardId, ask }: { readonly shardId: ShardId; readonly ask: ShardAsk },
  signal: AbortSignal | undefined,
): Promise<ShardAnswer> {
  const { follower, read } = ask;
  const deadline = clock.elapsed() + ask.waitMillis;
  for (let pause = FIRST_PAUSE_MILLIS; ; pause = Math.min(2 * pause, LONGEST_PAUSE_MILLIS)) {
    const shard = shards.openCopy(shardId);
    const isComplete = shard.index.settings["index.lifecycle.indexing_complete"] === "true";
    const answer = await shard.call(readAsLeader, { follower: follower.uuid, read });
    const digest = digestOf(shard.index);
    const hasNews = read.kind !== "changes" || answer.bytes.length > 0 || digest !== ask.digest;
    const { epoch, version, nodes } = cluster.state;
    const isStopping = nodes.get(shard.copy.nodeId!)?.stopping === true;
    if (hasNews || isStopping || signal?.aborted || clock.elapsed() >= deadline) {
      return { ...answer, digest, seenAt: [epoch, version], isComplete };
    }
    await sleep(clock, pause);
  }
}
