import type { Clock } from "../../base/clock.js";
import { stringifyKeepingReals } from "../../base/json.js";
import type { Logger } from "../../base/logger.js";
import type { Settings } from "../../base/settings.js";
import { levelReached, readSlowThresholds, type SlowThresholds } from "../../base/slow-thresholds.js";
import type { ClusterView } from "../../cluster/cluster-state.js";
import type { Snapshot } from "../search/holds.js";
import type { PhaseRequest } from "../search/search-actions.js";
import { LineAllowance, MAX_SOURCE_LENGTH, writeSlowLine, type SlowLine } from "./slow-line.js";

export const SLOW_SEARCH = "slow search";

type Phase = "query" | "fetch";

/** JSON is kept as text, so that a log's reader cannot round its numbers or map its keys. */
export interface SlowSearchLine extends SlowLine {
  readonly phase: Phase;
  readonly api: "search" | "scroll" | "count" | "explain" | "scroll_page" | "inner_hits";
  /** With `task`, it tells the lines of one search from those of the next. */
  readonly started: string;
  readonly task?: string;
  readonly opaque_id?: string;
  readonly search_type?: "dfs_query_then_fetch";
  /** What the URL said, in the terms of the body. */
  readonly parameters?: string;
  readonly alias_filter?: string;
}

export class SlowSearchLog {
  readonly #thresholds = new WeakMap<Settings, Record<Phase, SlowThresholds>>();
  readonly #allowance: LineAllowance;

  constructor(
    private readonly cluster: ClusterView,
    private readonly logger: Logger,
    clock: Clock,
  ) {
    this.#allowance = new LineAllowance(clock);
  }

  /** Logs a phase that has ended, if it was slow. */
  note(phase: Phase, tookMillis: number, request: PhaseRequest, snapshot: Snapshot): void {
    const { index, shardId } = snapshot.lease;
    // A scroll's lease has the settings of the time that it began.
    const thresholds = this.#thresholdsOf((this.cluster.state.indices.get(index.name) ?? index).settings)[phase];
    const threshold = thresholds.length > 0 ? levelReached(thresholds, tookMillis) : undefined;
    if (!threshold) return;
    const { source, now, statistics } = (request.search ?? snapshot.search)!;
    const [parameters, filter] = [source.overrides, snapshot.aliasFilter].map(
      (json) => json && stringifyKeepingReals(json),
    );
    const lengths = [source.body, parameters, filter].map((text) => text?.length ?? 0);
    const allowed = this.#allowance.take(lengths.reduce((sum, each) => sum + Math.min(each, MAX_SOURCE_LENGTH), 0));
    if (!allowed) return;
    const line: SlowSearchLine = {
      threshold,
      phase,
      took_millis: tookMillis,
      index: index.name,
      shard: shardId.shard,
      api: source.group ? "inner_hits" : request.search ? source.api : "scroll_page",
      started: new Date(now).toISOString(),
      task: request.parentId,
      opaque_id: request.opaqueId,
      search_type: statistics && "dfs_query_then_fetch",
      source: source.body.slice(0, MAX_SOURCE_LENGTH),
      parameters: parameters?.slice(0, MAX_SOURCE_LENGTH),
      alias_filter: filter?.slice(0, MAX_SOURCE_LENGTH),
      truncated: Math.max(...lengths) > MAX_SOURCE_LENGTH || undefined,
      ...allowed,
    };
    writeSlowLine(this.logger, line, SLOW_SEARCH);
  }

  #thresholdsOf(settings: Settings): Record<Phase, SlowThresholds> {
    let known = this.#thresholds.get(settings);
    if (!known) {
      known = { query: readSlowThresholds(settings, "query"), fetch: readSlowThresholds(settings, "fetch") };
      this.#thresholds.set(settings, known);
    }
    return known;
  }
}
