import type { Action } from "../../base/action.js";
import type { Clock } from "../../base/clock.js";
import { illegalArgument, TrawlError } from "../../base/errors.js";
import type { Settings } from "../../base/settings.js";
import { parseDuration } from "../../base/units.js";
import type { WorkerPool } from "../../base/worker-pool.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import { clusterSetting, type ClusterSettingName } from "../../cluster/settings/cluster-settings.js";
import type { Transport } from "../../transport/transport.js";
import type { LocalShards } from "../local-shards.js";
import { CancellationFlags } from "./cancellation-flags.js";
import { contextMissing, Holds, type Hold, type Snapshot } from "./holds.js";
import * as actions from "./search-actions.js";
import type { HoldKind, PhaseRequest, Sealed, SnapshotRequest } from "./search-actions.js";
import * as tasks from "./search-tasks.js";
import type { Fetching, ShardTask } from "./search-tasks.js";

export interface SearchServiceParts {
  readonly settings: Settings;
  readonly clock: Clock;
  readonly cluster: ClusterView;
  readonly transport: Transport;
  readonly workers: WorkerPool;
  readonly shards: Pick<LocalShards, "lease">;
}

/** How long a search's snapshots outlive a coordinator that has died between two phases. */
const ORPHAN_MILLIS = 5 * 60_000;

/** However short a keep-alive is, a snapshot waits this long for the next phase of the same search. */
const BETWEEN_PHASES_MILLIS = 10_000;

const LIMITS = {
  scroll: { setting: "search.max_open_scroll_context", name: "scroll" },
  point_in_time: { setting: "search.max_open_pit_context", name: "point in time" },
} as const;

/** Answers coordinators for this node's shards: finds each request's snapshot and hands the work to a search worker. */
export class SearchService {
  readonly #holds: Holds;
  readonly #flags = new CancellationFlags();

  constructor(private readonly parts: SearchServiceParts) {
    const { clock, cluster, transport, workers } = parts;
    this.#holds = new Holds(clock);
    for (const worker of workers.workers) worker.notify(tasks.shareCancellationFlags, this.#flags.table);
    cluster.onChange((state, previous) => {
      if (state.routing !== previous.routing) this.#holds.releaseIndices((uuid) => !state.routing.has(uuid));
    });

    transport.handle(actions.holdShard, (request) => this.#using(request, () => Promise.resolve()));
    transport.handle(actions.releaseHolds, ({ kind, ids }) => this.#holds.release(kind, ids));
    transport.handle(actions.collectShardStatistics, (request, signal) =>
      this.#using(
        request,
        (snapshot) => this.#run(tasks.statisticsTask, request, snapshot, signal),
        BETWEEN_PHASES_MILLIS,
      ),
    );
    transport.handle(actions.explainOnShard, (request, signal) =>
      this.#using(request, (snapshot) => this.#run(tasks.explainTask, request, snapshot, signal)),
    );
    transport.handle(actions.queryShard, (request, signal) =>
      this.#using(
        request,
        async (snapshot) => ({
          result: await this.#run(tasks.queryTask, request, snapshot, signal),
          source: request.search ? undefined : snapshot.search?.source,
        }),
        BETWEEN_PHASES_MILLIS,
      ),
    );
    transport.handle(actions.fetchShard, (request, signal) => this.#fetch(tasks.fetchTask, request, signal));
    transport.handle(actions.searchOnlyShard, (request, signal) => this.#fetch(tasks.wholeSearchTask, request, signal));
  }

  /** A scroll moves on only past what was fetched, which may be less than the shard offered. */
  #fetch<Response>(
    task: Action<ShardTask, Fetching<Response>>,
    request: PhaseRequest,
    signal: AbortSignal | undefined,
  ): Promise<Response> {
    return this.#using(request, async (snapshot) => {
      const { response, last } = await this.#run(task, request, snapshot, signal);
      if (last) snapshot.after = last;
      return response;
    });
  }

  #run<Response>(
    task: Action<ShardTask, Response>,
    request: PhaseRequest & { readonly hits?: Sealed },
    snapshot: Snapshot,
    signal: AbortSignal | undefined,
  ): Promise<Response> {
    const { position, hits, hold } = request;
    const search = request.search ?? snapshot.search;
    if (!search) throw contextMissing(hold?.id ?? "");
    if (hold?.kind === "scroll") snapshot.search = search;
    const { lease, aliasFilter, after } = snapshot;
    const cursor = request.search ? undefined : { after };
    const startedAt = this.parts.clock.elapsed() - request.spentMillis;
    return this.#flags.lend(signal, (flag) =>
      this.parts.workers.run((worker) => {
        const readerId = lease.openOn(worker);
        return worker.call(task, { readerId, search, position, aliasFilter, startedAt, flag, cursor, hits });
      }),
    );
  }

  /** Keeps the request's snapshot alive while `job` runs, even if its hold is released meanwhile. */
  async #using<Result>(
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
      if (lease) {
        hold?.snapshots.get(position)?.lease.release();
        hold?.snapshots.set(position, { lease: lease.retain(), aliasFilter: open.aliasFilter });
      }
      const snapshot = hold?.snapshots.get(position);
      if (!snapshot?.lease.isOpen) throw contextMissing(request.hold?.id ?? "");
      retained ??= snapshot.lease.retain();
      return await job(snapshot);
    } finally {
      retained?.release();
      if (hold) this.#holds.leave(hold, graceMillis);
    }
  }

  #enter({ id, kind, keepAliveMillis }: NonNullable<SnapshotRequest["hold"]>, mayCreate: boolean): Hold {
    if (keepAliveMillis !== undefined) this.#checkKeepAlive(keepAliveMillis);
    let hold = this.#holds.find(kind, id);
    if (!hold) {
      if (!mayCreate) throw contextMissing(id);
      this.#checkRoom(kind);
      hold = this.#holds.create(kind, id, ORPHAN_MILLIS);
    }
    hold.keepAliveMillis = keepAliveMillis ?? hold.keepAliveMillis;
    this.#holds.enter(hold);
    return hold;
  }

  #checkKeepAlive(millis: number): void {
    const setting = "search.max_keep_alive";
    const limit = this.#setting(setting);
    if (millis <= parseDuration(limit, setting)) return;
    throw illegalArgument(
      `Keep alive for request (${millis / 1000}s) is too large. It must be less than (${limit}). ` +
        `This limit can be set by changing the [${setting}] cluster level setting.`,
    );
  }

  #checkRoom(kind: HoldKind): void {
    if (kind === "search") return;
    const { setting, name } = LIMITS[kind];
    const limit = Number(this.#setting(setting));
    if (this.#holds.count(kind) < limit) return;
    const reason =
      `Trying to create too many ${name} contexts. Must be less than or equal to: [${limit}]. ` +
      `This limit can be set by changing the [${setting}] setting.`;
    throw new TrawlError(429, "es_rejected_execution_exception", reason);
  }

  #setting(name: ClusterSettingName): string {
    return clusterSetting(this.parts.cluster.state, this.parts.settings, name);
  }
}
