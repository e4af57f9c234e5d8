import type { Action } from "../../base/action.js";
import { isDamage } from "../../base/errors.js";
import type { TaskRegistry } from "../../base/task-registry.js";
import type { ShardId } from "../../cluster/cluster-state.js";
import { findIndexByUuid } from "../../cluster/index-lookup.js";
import type { Transport } from "../../transport/transport.js";
import type { LocalShards } from "../local-shards.js";
import type { ReaderLease } from "../reader-lease.js";
import type { SlowSearchLog } from "../slow-log/slow-searches.js";
import { contextMissing, type Snapshot } from "./holds.js";
import * as actions from "./search-actions.js";
import type { PhaseRequest, Prospect, ProspectsRequest, Sealed, Served } from "./search-actions.js";
import type { SearchRunner } from "./search-runner.js";
import { SearchCounters, shardGroupStats, shardSearchStats } from "./search-stats.js";
import * as tasks from "./search-tasks.js";
import type { ShardTask } from "./search-tasks.js";
import { Snapshots, type SnapshotsParts } from "./snapshots.js";

export interface SearchServiceParts extends SnapshotsParts {
  readonly transport: Transport;
  readonly searches: SearchRunner;
  readonly tasks: TaskRegistry;
  readonly slowLog?: SlowSearchLog;
  readonly shards: Pick<LocalShards, "lease" | "failCopy">;
}

/** What a worker does for a request, and how that is listed and counted. */
interface Phase<Response> {
  readonly task: Action<ShardTask, Response>;
  readonly name: string;
  readonly gauge?: "query_current" | "fetch_current";
}

const STATISTICS = { task: tasks.statisticsTask, name: "indices:data/read/search[phase/dfs]" };
const EXPLAIN = { task: tasks.explainTask, name: "indices:admin/validate/query[s]" };
const TERM_VECTORS = { task: tasks.termVectorsTask, name: "indices:data/read/tv[s]" };
const QUERY = { task: tasks.queryTask, name: "indices:data/read/search[phase/query]", gauge: "query_current" } as const;
const WHOLE = { ...QUERY, task: tasks.wholeSearchTask };
const FETCH = {
  task: tasks.fetchTask,
  name: "indices:data/read/search[phase/fetch/id]",
  gauge: "fetch_current",
} as const;

/** However short a keep-alive is, a snapshot waits this long for the next phase of the same search. */
const BETWEEN_PHASES_MILLIS = 10_000;

/** A shard offers a scroll's page somewhat more than the page before took. If that is too little, it is asked again. */
function likelyShare(taken: number): number {
  return Math.ceil(taken + 4 * Math.sqrt(taken)) + 16;
}

/** Answers coordinators for this node's shards: finds each request's snapshot and hands the work to a search worker. */
export class SearchService {
  readonly #counters = new SearchCounters();

  constructor(private readonly parts: SearchServiceParts) {
    const { cluster, transport } = parts;
    const snapshots = new Snapshots(parts, this.#counters);
    cluster.onChange((state, previous) => {
      const { routing, indices } = state;
      if (indices !== previous.indices)
        snapshots.holds.releaseIndices((uuid) => findIndexByUuid(state, uuid)?.state !== "open");
      if (routing === previous.routing) return;
      this.#counters.forget(
        ({ indexUuid, shard }) =>
          !routing.get(indexUuid)?.[shard].some(({ nodeId }) => nodeId === transport.localNodeId),
      );
    });

    transport.handle(shardSearchStats, ({ shardId }) => this.#counters.report(shardId));
    transport.handle(shardGroupStats, ({ shardId }) => this.#counters.reportGroups(shardId));
    transport.handle(actions.matchProspects, (request, signal) => this.#prospects(request, signal));
    transport.handle(actions.holdShard, (request) =>
      snapshots.using(request, () => Promise.resolve({ response: undefined, serviceMillis: 0 })),
    );
    transport.handle(actions.releaseHolds, ({ kind, ids }) => snapshots.holds.release(kind, ids));
    transport.handle(actions.collectShardStatistics, (request, signal) =>
      snapshots.using(request, (snapshot) => this.#run(STATISTICS, request, snapshot, signal), BETWEEN_PHASES_MILLIS),
    );
    transport.handle(actions.explainOnShard, (request, signal) =>
      snapshots.using(request, (snapshot) => this.#run(EXPLAIN, request, snapshot, signal)),
    );
    transport.handle(actions.termVectorsOnShard, (request, signal) =>
      snapshots.using(request, (snapshot) => this.#run(TERM_VECTORS, request, snapshot, signal)),
    );
    transport.handle(actions.queryShard, (request, signal) =>
      snapshots.using(
        request,
        async (snapshot) => {
          const { response, serviceMillis } = await this.#run(QUERY, request, snapshot, signal);
          const { result, early } = response;
          snapshot.taken = 0;
          snapshot.isSpent = early !== undefined;
          this.#count(request, snapshot, serviceMillis - (early?.fetchMillis ?? 0), early?.fetchMillis);
          const source = request.search ? undefined : snapshot.search?.source;
          return { response: { result, source, fetched: early?.response }, serviceMillis };
        },
        BETWEEN_PHASES_MILLIS,
      ),
    );
    // A scroll moves on only past what was fetched, which may be less than the shard offered.
    transport.handle(actions.fetchShard, (request, signal) =>
      snapshots.using(request, async (snapshot) => {
        const { response: fetched, serviceMillis } = await this.#run(FETCH, request, snapshot, signal);
        snapshot.after = fetched.last ?? snapshot.after;
        snapshot.taken = fetched.response.ends.length;
        this.#count(request, snapshot, undefined, fetched.fetchMillis);
        return { response: fetched.response, serviceMillis };
      }),
    );
    transport.handle(actions.searchOnlyShard, (request, signal) =>
      snapshots.using(request, async (snapshot) => {
        const { response: fetched, serviceMillis } = await this.#run(WHOLE, request, snapshot, signal);
        snapshot.after = fetched.last ?? snapshot.after;
        this.#count(request, snapshot, serviceMillis - (fetched.fetchMillis ?? 0), fetched.fetchMillis);
        return { response: fetched.response, serviceMillis };
      }),
    );
  }

  async #run<Response>(
    { task, name, gauge: usualGauge }: Phase<Response>,
    request: PhaseRequest & { readonly hits?: Sealed },
    snapshot: Snapshot,
    signal: AbortSignal | undefined,
  ): Promise<Served<Response>> {
    const { clock, searches, shards, transport } = this.parts;
    const { position, hits, fetchesUpTo, hold, parentId, opaqueId } = request;
    const search = request.search ?? snapshot.search;
    if (!search) throw contextMissing(hold?.id ?? "");
    if (hold?.kind === "scroll") snapshot.search = search;
    const { lease, aliasFilter, after, taken = 0 } = snapshot;
    const cursor = request.search ? undefined : { after, share: request.fullPage ? undefined : likelyShare(taken) };
    const startedAt = clock.elapsed() - request.spentMillis;
    const describe = (): string => `shardId[[${lease.index.name}][${lease.shardId.shard}]]`;
    const counters = this.#counters.withGroups(lease.shardId, search.source.statsGroups);
    const gauge = search.source.onlySuggests && usualGauge === "query_current" ? "suggest_current" : usualGauge;
    if (gauge) for (const stats of counters) stats[gauge]++;
    try {
      return await searches.lend(signal, (flag) =>
        this.parts.tasks.run({ action: name, describe, parentId, opaqueId, cancel: () => searches.cancel(flag) }, () =>
          searches.runAs(flag, startedAt, async (worker) => {
            const readerId = lease.openOn(worker);
            const sentAt = clock.elapsed();
            const shardTask = {
              nodeId: transport.localNodeId,
              readerId,
              search,
              position,
              aliasFilter,
              startedAt,
              flag,
              cursor,
              fetchesUpTo,
              hits,
            };
            return { response: await worker.call(task, shardTask), serviceMillis: clock.elapsed() - sentAt };
          }),
        ),
      );
    } catch (error) {
      if (isDamage(error) && lease.isOpen) shards.failCopy(lease.shardId, error);
      throw error;
    } finally {
      if (gauge) for (const stats of counters) stats[gauge]--;
    }
  }

  #count(
    request: PhaseRequest,
    snapshot: Snapshot,
    queryMillis: number | undefined,
    fetchMillis: number | undefined,
  ): void {
    if (queryMillis !== undefined) this.parts.slowLog?.note("query", queryMillis, request, snapshot);
    if (fetchMillis !== undefined) this.parts.slowLog?.note("fetch", fetchMillis, request, snapshot);
    const { statsGroups, onlySuggests } = (request.search ?? snapshot.search)!.source;
    for (const stats of this.#counters.withGroups(snapshot.lease.shardId, statsGroups)) {
      stats[onlySuggests ? "suggest_total" : "query_total"] += Number(queryMillis !== undefined);
      stats[onlySuggests ? "suggest_time_in_millis" : "query_time_in_millis"] += queryMillis ?? 0;
      stats.fetch_total += Number(fetchMillis !== undefined);
      stats.fetch_time_in_millis += fetchMillis ?? 0;
    }
  }

  async #prospects({ search, shards }: ProspectsRequest, signal: AbortSignal | undefined): Promise<Prospect[]> {
    const leases = shards.map(({ shardId }) => this.#leaseIfOpen(shardId));
    try {
      return await this.parts.searches.run({ signal }, (worker, flag) => {
        const opened = shards.map(({ aliasFilter }, i) => ({
          readerId: leases[i]?.isOpen ? leases[i].openOn(worker) : undefined,
          aliasFilter,
        }));
        return worker.call(tasks.prospectsTask, { search, flag, shards: opened });
      });
    } finally {
      for (const lease of leases) lease?.release();
    }
  }

  #leaseIfOpen(shardId: ShardId): ReaderLease | undefined {
    try {
      return this.parts.shards.lease(shardId);
    } catch {
      return undefined;
    }
  }
}
