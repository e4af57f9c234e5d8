/**
 * A follower that cannot go on from where it is stays as it is, and serves reads, while a hidden index copies the
 * leader afresh. That takes its name in one change, once it has as many copies.
 */
import { checkClusterBlocks } from "../../cluster/blocks.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { ClusterState, IndexMetadata } from "../../cluster/cluster-state.js";
import { withHidden } from "../../cluster/data-streams.js";
import type { Replacement } from "../../cluster/following.js";
import { findIndexByUuid } from "../../cluster/index-lookup.js";
import { isHidden } from "../../cluster/index-resolver.js";
import { selection } from "../../cluster/layered-map.js";
import { insertIndex } from "../../cluster/metadata/create-index.js";
import { discardIndices, removeIndices } from "../../cluster/metadata/index-lifecycle.js";
import type { MasterService } from "../../cluster/master-service.js";
import { keepSuperseded, sideName } from "../../cluster/metadata/supersede.js";
import { applyUpdate } from "../../cluster/settings/flat-settings.js";
import { checkNotInSnapshot } from "../../cluster/snapshot-jobs.js";
import { rowsOf, withRow } from "../../cluster/tables.js";
import type { Settings } from "../../base/settings.js";
import type { NodeServices } from "../../coordinator/node-services.js";
import type { MasterDuty } from "../master-duty.js";
import { hasAsManyCopies } from "../policies/shared-steps.js";
import { PROGRESS } from "../policies/tables.js";
import type { LeaderNews } from "./actions.js";
import { carriedSettings } from "./carried-settings.js";
import { freshCopyOf, isFollower, newFollower, type Follower } from "./follower-index.js";

export function startFreshCopy(
  before: ClusterState,
  { uuid, leader, reason, keepsOld }: LeaderNews & Omit<Replacement, "uuid">,
  context: ChangeContext,
): ClusterState {
  const stuck = findIndexByUuid(before, uuid);
  if (!isFollower(stuck) || stuck.following.isPaused || freshCopyOf(before, stuck)) return before;
  const { remote, parameters, replaces: earlier } = stuck.following;
  const old = earlier ? findIndexByUuid(before, earlier.uuid) : stuck;
  if (!isFollower(old)) return before;
  const state = earlier ? removeIndices(before, { indexUuids: [uuid] }) : before;
  const hasLost = keepsOld || earlier?.keepsOld === true || leader.uuid !== old.following.leaderUuid;
  const replaces = { uuid: old.uuid, reason, keepsOld: hasLost };
  const settings = applyUpdate(carriedSettings(leader.settings, old.settings), {
    "index.lifecycle.name": null,
    "index.blocks.*": null,
    "index.hidden": "true",
  });
  const name = sideName(".follow", old, context.newId());
  const fresh = newFollower(name, leader, settings, { remote, isPaused: false, parameters, replaces }, context);
  return insertIndex(state, fresh, context);
}

function swap(before: ClusterState, old: Follower, fresh: Follower): ClusterState {
  checkClusterBlocks(before, "metadata_write");
  checkNotInSnapshot(before, [old.uuid], "delete");
  const { name, aliases, dataStream } = old;
  const settings = { ...carriedSettings(fresh.settings, old.settings), "index.uuid": fresh.uuid };
  const successor: IndexMetadata = {
    ...withHidden({ ...fresh, settings }, isHidden(old)),
    name,
    numberOfReplicas: old.numberOfReplicas,
    settingsVersion: fresh.settingsVersion + 1,
    aliases,
    dataStream,
    // Without a digest, it asks for the leader's aliases at once.
    following: { ...fresh.following, replaces: undefined, aliases: old.following.aliases, digest: "" },
  };
  const indices = new Map(before.indices).set(name, successor);
  indices.delete(fresh.name);
  let state: ClusterState = { ...before, indices };
  state = withRow(
    withRow(state, PROGRESS, fresh.uuid, rowsOf(state, PROGRESS).get(old.uuid)),
    PROGRESS,
    old.uuid,
    undefined,
  );
  return fresh.following.replaces!.keepsOld ? keepSuperseded(state, [old]) : discardIndices(state, [old.uuid]);
}

/** A fresh copy whose follower has been deleted goes too. */
function settle(state: ClusterState, freshName: string, nodeSettings: Settings): ClusterState {
  const fresh = state.indices.get(freshName);
  if (!isFollower(fresh) || !fresh.following.replaces) return state;
  const old = findIndexByUuid(state, fresh.following.replaces.uuid);
  if (!isFollower(old)) return removeIndices(state, { indexUuids: [fresh.uuid] });
  const isActive = old.state === "open" && !old.following.isPaused;
  return isActive && hasAsManyCopies(state, old, fresh, nodeSettings) ? swap(state, old, fresh) : state;
}

export function settleFreshCopies({ cluster, settings }: NodeServices, master: MasterService): MasterDuty {
  const freshCopies = selection<IndexMetadata>(({ following }) => following?.replaces !== undefined);
  return {
    name: "settle-fresh-copies",
    isNeeded: ({ indices }) => freshCopies(indices).size > 0,
    intervalMillis: () => 5000,
    async pass() {
      const settling = [...freshCopies(cluster.state.indices).keys()].map(async (name) => {
        if (settle(cluster.state, name, settings) === cluster.state) return;
        await master.submit(`settle-fresh-copy [${name}]`, (state) => settle(state, name, settings));
      });
      for (const outcome of await Promise.allSettled(settling)) if (outcome.status === "rejected") throw outcome.reason;
    },
  };
}
