/** What `trawl etcd` does by the clock. */
import { setTimeout as sleep } from "node:timers/promises";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { parseDuration } from "../../base/units.js";
import { defragmentMembers } from "../../cluster/etcd/defragment.js";
import { maintainMember, type MemberMaintenance } from "../../cluster/etcd/etcd-maintenance.js";
import type { TlsCredentials } from "../../transport/web-sockets.js";
import { describeMember, findMembers } from "./etcd-member.js";
import { lastSnapshotTime } from "./snapshots.js";

const CHECK_MILLIS = 5000;
/** Should the state itself fill the quota, the alarm returns at once, and defragmenting again would not help. */
const REST_MILLIS = 60_000;

export interface Upkeep {
  readonly settings: Settings;
  readonly tls: (() => TlsCredentials) | undefined;
  readonly logger: Logger;
  readonly takeSnapshot: () => Promise<unknown>;
}

/** Runs as long as the process does. */
export async function keepUp({ settings, tls, logger, takeSnapshot }: Upkeep): Promise<never> {
  const { clientUrl, peerUrl } = describeMember(settings);
  const interval = parseDuration(String(settings["etcd.snapshots.interval"]), "etcd.snapshots.interval");
  const maintain = (endpoints: readonly string[]): MemberMaintenance => maintainMember({ endpoints, tls });
  const own = maintain([clientUrl]);
  const warn = (message: string) => (error: Error) => logger.warn({ reason: error.message }, message);
  let restUntil = 0;

  for (;;) {
    await sleep(interval > 0 ? Math.min(interval, CHECK_MILLIS) : CHECK_MILLIS);
    // A member without a leader has nothing new, and its snapshots would push out the older ones.
    const condition = await own.condition().catch(() => undefined);
    if (!condition?.hasLeader) continue;
    const members = (await findMembers([clientUrl], tls)) ?? [];
    if (members.length === 0) continue;
    // An empty etcd is at revision 1.
    if (
      interval > 0 &&
      condition.revision > 1 &&
      Math.abs(Date.now() - (lastSnapshotTime(settings) ?? 0)) >= interval
    ) {
      await takeSnapshot().catch(warn("failed to take a snapshot of etcd"));
    }
    if (!condition.isLeader || performance.now() < restUntil) continue;
    const voters = members.filter(({ isLearner, peerUrls }) => !isLearner && !peerUrls.includes(peerUrl));
    const others = voters.map(({ clientUrls }) => maintain(clientUrls));
    const count = await defragmentMembers(own, others).catch(warn("failed to defragment etcd"));
    for (const other of others) other.close();
    if (count) logger.info({ members: count, wasOutOfSpace: condition.isOutOfSpace }, "defragmented etcd");
    if (count !== 0) restUntil = performance.now() + REST_MILLIS;
  }
}
