import { expectOrFree, expectRepliesRead } from "../../base/admission/reply-room.js";
import { TrawlError } from "../../base/errors.js";
import { SEARCH_PHASES } from "../../base/timings.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { ScoringStatistics } from "../../search/shard-context.js";
import { collectShardStatistics, fetchShard, queryShard, searchOnlyShard } from "../../shards/search/search-actions.js";
import type { FetchedHits, PhaseRequest, SearchSummary, SnapshotRequest } from "../../shards/search/search-actions.js";
import { sumStatisticsTask, type FinalReduction } from "../../shards/search/search-tasks.js";
import type { NodeServices } from "../node-services.js";
import { expandGroups } from "./expand-groups.js";
import { HeldReplies } from "./held-replies.js";
import { ResultReducer } from "./result-reducer.js";
import { SearchPhaseError, type ShardFailure } from "./shard-failures.js";
import type { ShardGroup } from "./shard-group.js";
import type { Target } from "./targets.js";

export interface PhaseOptions {
  /** When the search began, by `clock.elapsed` and by `clock.now`. */
  readonly startedAt: number;
  readonly now: number;
  /** How many shards were left out because they cannot match. */
  readonly skipped?: number;
  /** Absent on a scroll's later pages. */
  readonly source?: SearchSource;
  /** By index name. */
  readonly boosts?: ReadonlyMap<string, number>;
  /** Whether to score with the statistics of all shards together. */
  readonly globalStatistics?: boolean;
  readonly reduceBatchSize?: number;
  readonly maxBuckets?: number;
  readonly refusesExpensive?: boolean;
  readonly expandsGroups?: boolean;
}

export interface SearchOutcome {
  readonly tookMillis: number;
  /** With the skipped ones. */
  readonly shardCount: number;
  readonly skipped: number;
  readonly failures: readonly ShardFailure[];
  readonly reducePhases: number;
  readonly summary: SearchSummary;
  /** JSON that, joined, is the hits, each preceded by a comma. */
  readonly hits: readonly Uint8Array[];
  readonly scrollId?: string;
  readonly pointInTimeId?: string;
}

/** The most hits that all shards together may fetch in the query phase, before it is known which of them win. */
const EARLY_HITS = 64;

/** Takes one search through its phases: statistics if asked for, query, reduce and fetch. */
export class SearchPhases {
  #fullPages = false;
  /** By position, with how many of each shard's hits the response has taken. */
  readonly #fetched = new Map<number, FetchedHits & { taken: number }>();
  #fetchProfiles: Map<number, string> | undefined;

  constructor(
    private readonly node: NodeServices,
    private readonly group: ShardGroup,
    private readonly options: PhaseOptions,
    private statistics?: ScoringStatistics,
  ) {}

  async run(): Promise<SearchOutcome> {
    if (this.group.targets.length === 1 && !this.options.expandsGroups)
      return SEARCH_PHASES.measure("query_and_fetch", () => this.#searchOnlyShard());
    if (this.options.globalStatistics) await SEARCH_PHASES.measure("dfs", () => this.#collectStatistics());
    // A scroll's shards have moved on by the time their hits arrive, so to refuse those would lose them.
    const replies = new HeldReplies(this.node.memory, this.options.source !== undefined);
    try {
      return await this.#searchShards(replies);
    } finally {
      replies.release();
    }
  }

  async #searchShards(replies: HeldReplies): Promise<SearchOutcome> {
    const { startedAt, reduceBatchSize } = this.options;
    const reducer = new ResultReducer(
      this.node.searches,
      { signal: this.group.signal, startedAt },
      replies,
      reduceBatchSize,
    );
    const reduction = await this.#query(reducer, replies);
    if (reduction.ranDry) {
      this.#fullPages = true;
      return this.run();
    }
    this.#checkTime(reduction.summary);
    const hits = await SEARCH_PHASES.measure("fetch", () => this.#fetch(reduction, replies));
    const profiles = reduction.summary.profiles
      ?.map(([position, json]) => [position, json + (this.#fetchProfiles?.get(position) ?? "")] as const)
      .sort(([a], [b]) => a - b);
    return this.#outcome(profiles ? { ...reduction.summary, profiles } : reduction.summary, hits, reducer.phases);
  }

  /** The shard's worker runs the same steps one after another, which saves two round trips. */
  async #searchOnlyShard(): Promise<SearchOutcome> {
    let outcome!: SearchOutcome;
    await this.group.ask(searchOnlyShard, this.#request, ({ summary, hits }) => {
      outcome = this.#outcome(summary, hits.length > 0 ? [hits] : [], 1);
    });
    this.group.check("query");
    this.#checkTime(outcome.summary);
    if (this.options.source) expectOrFree(this.node.memory, outcome.hits, expectRepliesRead);
    return outcome;
  }

  async #collectStatistics(): Promise<void> {
    const perShard: ScoringStatistics[] = [];
    await this.group.ask(collectShardStatistics, this.#request, (statistics) => void perShard.push(statistics));
    this.group.check("dfs");
    this.statistics = await this.node.workers.run((worker) => worker.call(sumStatisticsTask, perShard));
  }

  async #query(reducer: ResultReducer, replies: HeldReplies): Promise<FinalReduction> {
    let { source } = this.options;
    const { hold, targets } = this.group;
    const isLastUse = hold?.kind === "search" && !this.options.expandsGroups && !source?.group;
    const fetchesUpTo = isLastUse ? Math.floor(EARLY_HITS / targets.length) : undefined;
    const build = (snapshot: SnapshotRequest, target: Target): PhaseRequest =>
      this.#request(snapshot, target, fetchesUpTo);
    await SEARCH_PHASES.measure("query", () =>
      this.group.ask(queryShard, build, (response, target) => {
        const { position } = target;
        source ??= response.source;
        if (response.fetched) {
          this.group.noteReleased(target);
          this.#take(position, response.fetched, replies);
        }
        return reducer.add(source!, position, response.result);
      }),
    );
    this.group.check("query");
    // Only a scroll over no shard at all has no source by now.
    return SEARCH_PHASES.measure("reduce", () =>
      reducer.finish(source ?? { api: "scroll", body: "", overrides: undefined }, this.options.maxBuckets),
    );
  }

  async #fetch({ hits, order, expansion }: FinalReduction, replies: HeldReplies): Promise<Uint8Array[]> {
    const fetched = this.#fetched;
    await this.group.ask(
      fetchShard,
      (snapshot, target) => ({ ...this.#request(snapshot, target), hits: hits.get(target.position)! }),
      (response, { position }) => this.#take(position, response, replies),
      this.group.live.filter(({ position }) => hits.has(position) && !fetched.has(position)),
    );
    this.group.check("fetch");
    if (hits.size > 0 && !order.some((position) => fetched.has(position)))
      throw new SearchPhaseError("fetch", "all shards failed", this.group.failures);
    const pieces: Uint8Array[] = [];
    for (const position of order) {
      const shard = fetched.get(position);
      if (shard) pieces.push(shard.json.subarray(shard.ends[shard.taken - 1] ?? 0, shard.ends[shard.taken++]));
    }
    if (!expansion) return pieces;
    const values = expansion.values.filter((_, rank) => fetched.has(order[rank]));
    const heads = pieces.map((json, rank) => ({ json, value: values[rank] }));
    return expandGroups(heads, expansion, replies, (group) => {
      const source = { ...this.options.source!, group };
      const options = { ...this.options, source, globalStatistics: false, expandsGroups: false };
      return new SearchPhases(this.node, this.group, options, this.statistics).run();
    });
  }

  #take(position: number, hits: FetchedHits, replies: HeldReplies): void {
    replies.add(hits.json.length);
    if (hits.profile) (this.#fetchProfiles ??= new Map()).set(position, hits.profile);
    this.#fetched.set(position, { json: hits.json, ends: hits.ends, taken: 0 });
  }

  readonly #request = (snapshot: SnapshotRequest, { indexName }: Target, fetchesUpTo?: number): PhaseRequest => {
    const { source, now, boosts, maxBuckets, refusesExpensive, startedAt } = this.options;
    const search = source && {
      source,
      now,
      boost: boosts?.get(indexName),
      statistics: this.statistics,
      maxBuckets,
      refusesExpensive,
    };
    const { position, open, hold, parentId, opaqueId } = snapshot;
    const spentMillis = this.node.clock.elapsed() - startedAt;
    return { position, open, hold, parentId, opaqueId, search, spentMillis, fullPage: this.#fullPages, fetchesUpTo };
  };

  #checkTime({ timedOut }: SearchSummary): void {
    if (timedOut && !this.group.allowsPartial) {
      throw new TrawlError(500, "query_phase_execution_exception", "Time exceeded");
    }
  }

  #outcome(summary: SearchSummary, hits: Uint8Array[], reducePhases: number): SearchOutcome {
    const { targets, failures } = this.group;
    const { startedAt, skipped = 0 } = this.options;
    const tookMillis = Math.floor(this.node.clock.elapsed() - startedAt);
    return { tookMillis, shardCount: targets.length + skipped, skipped, failures, reducePhases, summary, hits };
  }
}
