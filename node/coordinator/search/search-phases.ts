import { TrawlError } from "../../base/errors.js";
import type { SearchSource } from "../../search/request/search-source.js";
import type { ScoringStatistics } from "../../search/shard-context.js";
import { collectShardStatistics, fetchShard, queryShard, searchOnlyShard } from "../../shards/search/search-actions.js";
import type { FetchedHits, PhaseRequest, SearchSummary, SnapshotRequest } from "../../shards/search/search-actions.js";
import { sumStatisticsTask, type FinalReduction } from "../../shards/search/search-tasks.js";
import type { NodeServices } from "../node-services.js";
import { ResultReducer } from "./result-reducer.js";
import { SearchPhaseError, type ShardFailure } from "./shard-failures.js";
import type { ShardGroup, Target } from "./shard-group.js";

export interface PhaseOptions {
  /** Absent on a scroll's later pages. */
  readonly source?: SearchSource;
  /** By index name. */
  readonly boosts?: ReadonlyMap<string, number>;
  /** Whether to score with the statistics of all shards together. */
  readonly globalStatistics?: boolean;
  readonly reduceBatchSize?: number;
  readonly maxBuckets?: number;
}

export interface SearchOutcome {
  readonly tookMillis: number;
  readonly shardCount: number;
  readonly failures: readonly ShardFailure[];
  readonly reducePhases: number;
  readonly summary: SearchSummary;
  /** JSON that, joined, is the hits, each preceded by a comma. */
  readonly hits: readonly Uint8Array[];
  readonly scrollId?: string;
  readonly pointInTimeId?: string;
}

/** Takes one search through its phases: statistics if asked for, query, reduce and fetch. */
export class SearchPhases {
  readonly #startedAt: number;
  readonly #now: number;
  #statistics: ScoringStatistics | undefined;

  constructor(
    private readonly node: NodeServices,
    private readonly group: ShardGroup,
    private readonly options: PhaseOptions,
  ) {
    this.#startedAt = node.clock.elapsed();
    this.#now = node.clock.now();
  }

  async run(): Promise<SearchOutcome> {
    if (this.group.targets.length === 1) return this.#searchOnlyShard();
    if (this.options.globalStatistics) await this.#collectStatistics();
    const reducer = new ResultReducer(this.node.workers, this.options.reduceBatchSize);
    const reduction = await this.#query(reducer);
    this.#checkTime(reduction.summary);
    return this.#outcome(reduction.summary, await this.#fetch(reduction), reducer.phases);
  }

  /** The shard's worker runs the same steps one after another, which saves two round trips. */
  async #searchOnlyShard(): Promise<SearchOutcome> {
    let outcome!: SearchOutcome;
    await this.group.ask(searchOnlyShard, this.#request, (whole) => {
      outcome = this.#outcome(whole, whole.hits.length > 0 ? [whole.hits] : [], 1);
    });
    this.group.check("query");
    this.#checkTime(outcome.summary);
    return outcome;
  }

  async #collectStatistics(): Promise<void> {
    const perShard: ScoringStatistics[] = [];
    await this.group.ask(collectShardStatistics, this.#request, (statistics) => void perShard.push(statistics));
    this.group.check("dfs");
    this.#statistics = await this.node.workers.run((worker) => worker.call(sumStatisticsTask, perShard));
  }

  async #query(reducer: ResultReducer): Promise<FinalReduction> {
    let { source } = this.options;
    await this.group.ask(queryShard, this.#request, (response, { position }) => {
      source ??= response.source;
      return reducer.add(source!, position, response.result);
    });
    this.group.check("query");
    // Only a scroll over no shard at all has no source by now.
    return reducer.finish(source ?? { api: "scroll", body: "", overrides: undefined }, this.options.maxBuckets);
  }

  async #fetch({ hits, order }: FinalReduction): Promise<Uint8Array[]> {
    const fetched = new Map<number, FetchedHits & { taken: number }>();
    await this.group.ask(
      fetchShard,
      (snapshot, target) => {
        const wanted = hits.get(target.position);
        return wanted && { ...this.#request(snapshot, target), hits: wanted };
      },
      (response, { position }) => void fetched.set(position, { ...response, taken: 0 }),
    );
    this.group.check("fetch");
    if (hits.size > 0 && fetched.size === 0)
      throw new SearchPhaseError("fetch", "all shards failed", this.group.failures);
    const pieces: Uint8Array[] = [];
    for (const position of order) {
      const shard = fetched.get(position);
      if (shard) pieces.push(shard.json.subarray(shard.ends[shard.taken - 1] ?? 0, shard.ends[shard.taken++]));
    }
    return pieces;
  }

  readonly #request = ({ position, open, hold }: SnapshotRequest, { indexName }: Target): PhaseRequest => {
    const { source, boosts, maxBuckets } = this.options;
    const search = source && {
      source,
      now: this.#now,
      boost: boosts?.get(indexName),
      statistics: this.#statistics,
      maxBuckets,
    };
    return { position, open, hold, search, spentMillis: this.node.clock.elapsed() - this.#startedAt };
  };

  #checkTime({ timedOut }: SearchSummary): void {
    if (timedOut && this.group.options.allowPartial === false) {
      throw new TrawlError(500, "query_phase_execution_exception", "Time exceeded");
    }
  }

  #outcome(summary: SearchSummary, hits: Uint8Array[], reducePhases: number): SearchOutcome {
    const { targets, failures } = this.group;
    const tookMillis = Math.floor(this.node.clock.elapsed() - this.#startedAt);
    return { tookMillis, shardCount: targets.length, failures, reducePhases, summary, hits };
  }
}
