/** A leader knows its followers from its cluster state, so every copy keeps history for them, through failovers too. */
import { TrawlError } from "../../base/errors.js";
import { withIndices, type ClusterState, type IndexMetadata } from "../../cluster/cluster-state.js";
import type { ChangeContext } from "../../cluster/change.js";
import type { FollowerLease } from "../../cluster/following.js";
import { indicesByUuid } from "../../cluster/index-lookup.js";
import { selection } from "../../cluster/layered-map.js";
import type { MasterService } from "../../cluster/master-service.js";
import { readWriterSettings } from "../../engine/writer-settings.js";
import type { DutyHost, MasterDuty } from "../master-duty.js";
import type { ForgetRequest, RenewRequest } from "./actions.js";

const RENEW_MILLIS = 10 * 60_000;
const LEAST_LEASE_MILLIS = 3 * RENEW_MILLIS;
const MAX_LEASES = 64;

function withLeases(state: ClusterState, index: IndexMetadata, leases: readonly FollowerLease[]): ClusterState {
  const followers = leases.length > 0 ? leases : undefined;
  const settingsVersion = index.settingsVersion + Number(!followers !== !index.followers);
  return withIndices(state, [{ ...index, followers, settingsVersion }]);
}

function keepLeases(state: ClusterState, index: IndexMetadata, keeps: (lease: FollowerLease) => boolean): ClusterState {
  const kept = index.followers?.filter(keeps);
  return kept && kept.length !== index.followers?.length ? withLeases(state, index, kept) : state;
}

export function needsRenewal({ followers }: IndexMetadata, uuid: string, now: number): boolean {
  return !followers?.some((lease) => lease.uuid === uuid && now - lease.renewedAt < RENEW_MILLIS);
}

export function withRenewedLease(
  state: ClusterState,
  { indexUuid, follower }: RenewRequest,
  { now }: ChangeContext,
): ClusterState {
  const [index] = indicesByUuid(state, [indexUuid]);
  if (!needsRenewal(index, follower.uuid, now)) return state;
  const others = index.followers?.filter(({ uuid }) => uuid !== follower.uuid) ?? [];
  if (others.length >= MAX_LEASES) {
    throw new TrawlError(429, "too_many_followers_exception", `[${index.name}] has [${MAX_LEASES}] followers already`);
  }
  return withLeases(state, index, [...others, { ...follower, renewedAt: now }]);
}

export function withoutLease(state: ClusterState, { indexUuid, followerUuid }: ForgetRequest): ClusterState {
  return keepLeases(state, indicesByUuid(state, [indexUuid])[0], ({ uuid }) => uuid !== followerUuid);
}

function withoutExpired(before: ClusterState, { now }: Pick<ChangeContext, "now">): ClusterState {
  let state = before;
  for (const index of before.indices.values()) {
    if (!index.followers) continue;
    const millis = Math.max(LEAST_LEASE_MILLIS, readWriterSettings(index.settings).history.millis);
    state = keepLeases(state, index, ({ renewedAt }) => now - renewedAt < millis);
  }
  return state;
}

const followed = selection<IndexMetadata>(({ followers }) => followers !== undefined);

/** A follower that has been silent for `index.translog.retention.age` is forgotten. */
export function expireLeases({ cluster, clock }: DutyHost, master: MasterService): MasterDuty {
  return {
    name: "expire-follower-leases",
    isNeeded: ({ indices }) => followed(indices).size > 0,
    intervalMillis: () => 60_000,
    async pass() {
      if (withoutExpired(cluster.state, { now: clock.now() }) === cluster.state) return;
      await master.submit("expire-follower-leases", withoutExpired);
    },
  };
}
