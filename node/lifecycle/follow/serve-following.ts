import type { Cancel, Clock } from "../../base/clock.js";
import type { ClusterState } from "../../cluster/cluster-state.js";
import { findIndexByUuid } from "../../cluster/index-lookup.js";
import { changesBetween } from "../../cluster/layered-map.js";
import type { MasterService } from "../../cluster/master-service.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { LocalShards } from "../../shards/local-shards.js";
import { performDuty } from "../master-duty.js";
import * as actions from "./actions.js";
import { AutoFollower, servePatterns } from "./auto-follow.js";
import { changePaused, endFollowing, withLeaderTerms, withPromotedStream } from "./follow-changes.js";
import { addFollower, withLeaderMetadata } from "./follower-index.js";
import type { FollowerShards } from "./follower-shards.js";
import { settleFreshCopies, startFreshCopy } from "./fresh-copy.js";
import { answerFollower } from "./leader-shards.js";
import { expireLeases, withoutLease, withRenewedLease } from "./leases.js";
import type { RemoteClusters } from "./remote-clusters.js";

/** By then the shards have stopped asking, which would renew the lease. */
const RELEASE_MILLIS = 500;

/** Registers every node's part in following and being followed. The result stops its background work. */
export function serveFollowing(
  node: NodeServices,
  master: MasterService,
  remotes: RemoteClusters,
  followers: FollowerShards,
  shards: LocalShards | undefined,
): Cancel {
  const { transport, cluster } = node;
  let isStopped = false;
  master.serve(actions.renewLease, withRenewedLease);
  master.serve(actions.forgetFollower, withoutLease);
  master.serve(actions.follow, addFollower);
  master.serve(actions.setPaused, changePaused);
  master.serve(actions.unfollow, endFollowing);
  master.serve(actions.promoteStream, withPromotedStream);
  master.serve(actions.carryOver, withLeaderMetadata);
  master.serve(actions.noteLeaderTerms, withLeaderTerms);
  master.serve(actions.copyAfresh, startFreshCopy);
  servePatterns(master);
  transport.handle(actions.followStatus, () => followers.statuses());
  transport.handle(actions.describeRemoteIndex, ({ remote, index }, signal) =>
    remotes.describe(remote, index, 0, signal),
  );
  transport.handle(actions.listRemoteIndices, (remote, signal) => remotes.list(remote, signal));
  if (shards)
    transport.handle(actions.readLeaderShard, (request, signal) => answerFollower(node, shards, request, signal));

  cluster.onChange((state, previous) => {
    if (isStopped) return;
    if (shards) followers.review(shards.running);
    if (state.masterNodeId === transport.localNodeId) releaseLeaders(node.clock, remotes, state, previous);
  });
  const duties = [expireLeases(node, master), settleFreshCopies(node, master), new AutoFollower(node, master, remotes)];
  const stops = duties.map((duty) => performDuty(node, duty));
  return () => {
    isStopped = true;
    followers.review([]);
    for (const stop of stops) stop();
    remotes.close();
  };
}

/** Tells the leaders of followers that have gone. One that does not hear of it lets the lease expire. */
function releaseLeaders(clock: Clock, remotes: RemoteClusters, state: ClusterState, previous: ClusterState): void {
  for (const { before } of changesBetween(previous.indices, state.indices)) {
    if (!before?.following || findIndexByUuid(state, before.uuid)?.following) continue;
    const { uuid, following } = before;
    clock.after(
      RELEASE_MILLIS,
      () => void remotes.forget(following.remote, following.leaderIndex, uuid).catch(() => undefined),
    );
  }
}
