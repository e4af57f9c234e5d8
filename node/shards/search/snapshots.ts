import type { Clock } from "../../base/clock.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { MemoryLedger } from "../../base/memory-ledger.js";
import type { Settings } from "../../base/settings.js";
import { exactDuration, parseDuration } from "../../base/units.js";
import type { ClusterView, ShardId } from "../../cluster/cluster-state.js";
import { clusterSetting, type ClusterSettingName } from "../../cluster/settings/cluster-settings.js";
import type { ReaderLease } from "../reader-lease.js";
import { contextMissing, Holds, type Hold, type Snapshot } from "./holds.js";
import type { HoldKind, PhaseRequest, SnapshotRequest } from "./search-actions.js";
import type { SearchCounters } from "./search-stats.js";

export interface SnapshotsParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly memory: MemoryLedger;
  readonly cluster: ClusterView;
  readonly shards: { lease(shardId: ShardId): ReaderLease };
}

/** How long a search's snapshots outlive a coordinator that has died between two phases. */
const ORPHAN_MILLIS = 5 * 60_000;

/** A held snapshot on the main thread and on a worker. `ShardReaders` charges for its deletes. */
const CONTEXT_BYTES = 4096;

const LIMITS = {
  scroll: { setting: "search.max_open_scroll_context", name: "scroll" },
  point_in_time: { setting: "search.max_open_pit_context", name: "point in time" },
} as const;

/** Finds the snapshot that a request means: a new one, or one that is held, within the limits on holding. */
export class Snapshots {
  readonly holds: Holds;

  constructor(
    private readonly parts: SnapshotsParts,
    private readonly counters: SearchCounters,
  ) {
    this.holds = new Holds(parts.clock);
  }

  /** Keeps the request's snapshot alive while `job` runs, even if its hold is released meanwhile. */
  async using<Result>(
    request: SnapshotRequest,
    job: (snapshot: Snapshot) => Promise<Result>,
    graceMillis = 0,
  ): Promise<Result> {
    const { open, position } = request;
    const lease = open && this.parts.shards.lease(open.shardId);
    let retained = lease;
    let hold: Hold | undefined;
    try {
      hold = request.hold && this.#enter(request.hold, open !== undefined);
      if (lease && !hold) return await job({ lease, aliasFilter: open.aliasFilter });
      if (lease && hold) this.#keep(hold, request, lease);
      const snapshot = hold?.snapshots.get(position);
      if (!snapshot?.lease.isOpen) throw contextMissing(request.hold?.id ?? "");
      retained ??= snapshot.lease.retain();
      return await job(snapshot);
    } finally {
      retained?.release();
      if (hold?.snapshots.get(position)?.isSpent) this.holds.drop(hold, position);
      if (hold) this.holds.leave(hold, graceMillis);
    }
  }

  #keep(hold: Hold, { open, position, search }: SnapshotRequest & Partial<PhaseRequest>, lease: ReaderLease): void {
    const { clock, memory } = this.parts;
    // A scroll keeps its request. A plain search has been admitted, and holds on only until its next phase.
    const bytes = CONTEXT_BYTES + (hold.kind === "scroll" && search ? 2 * search.source.body.length : 0);
    const held =
      hold.kind === "search"
        ? memory.charge("reader_contexts", bytes)
        : memory.reserve("reader_contexts", bytes, hold.kind);
    const snapshot = { lease: lease.retain(), aliasFilter: open?.aliasFilter };
    const stats = this.counters.of(snapshot.lease.shardId);
    const scrolls = Number(hold.kind === "scroll");
    const openedAt = clock.elapsed();
    stats.open_contexts++;
    stats.scroll_current += scrolls;
    const onRelease = (): void => {
      held.release();
      stats.open_contexts--;
      stats.scroll_current -= scrolls;
      stats.scroll_total += scrolls;
      stats.scroll_time_in_millis += scrolls * (clock.elapsed() - openedAt);
    };
    this.holds.drop(hold, position);
    hold.snapshots.set(position, { ...snapshot, onRelease });
  }

  #enter({ id, kind, keepAliveMillis }: NonNullable<SnapshotRequest["hold"]>, mayCreate: boolean): Hold {
    if (keepAliveMillis !== undefined) this.#checkKeepAlive(keepAliveMillis);
    let hold = this.holds.find(kind, id);
    if (!hold) {
      if (!mayCreate) throw contextMissing(id);
      this.#checkRoom(kind);
      hold = this.holds.create(kind, id, ORPHAN_MILLIS);
    }
    hold.keepAliveMillis = keepAliveMillis ?? hold.keepAliveMillis;
    this.holds.enter(hold);
    return hold;
  }

  #checkKeepAlive(millis: number): void {
    const setting = "search.max_keep_alive";
    const limit = this.#setting(setting);
    if (millis <= parseDuration(limit, setting)) return;
    throw illegalArgument(
      `Keep alive for request (${exactDuration(millis)}) is too large. It must be less than (${limit}). ` +
        `This limit can be set by changing the [${setting}] cluster level setting.`,
    );
  }

  #checkRoom(kind: HoldKind): void {
    if (kind === "search") return;
    const { setting, name } = LIMITS[kind];
    const limit = Number(this.#setting(setting));
    if (this.holds.count(kind) < limit) return;
    const reason =
      `Trying to create too many ${name} contexts. Must be less than or equal to: [${limit}]. ` +
      `This limit can be set by changing the [${setting}] setting.`;
    throw new TrawlError(429, "es_rejected_execution_exception", reason);
  }

  #setting(name: ClusterSettingName): string {
    return clusterSetting(this.parts.cluster.state, this.parts.settings, name);
  }
}
