import type { LiveSegment } from "../../engine/live-segment.js";
import { WINDOW_DOCS } from "../../engine/segment/segment.js";
import { clearWindowFrom, copyWindow, countWindow, windowOffsets } from "../../kernels/bitsets.js";
import { i32, type Address } from "../../kernels/heap.js";
import { bestScore, keepScores } from "../../kernels/scoring.js";
import type { SegmentCollector } from "../collector.js";
import type { ShardContext } from "../shard-context.js";
import { matcherFor } from "./matchers/matcher-for.js";
import { NO_MORE_WINDOWS, type Matcher } from "./matchers/matcher.js";
import { heapify, popTop } from "./ranking/heap.js";
import { WHOLE_SEGMENT } from "./ranking/rank-key.js";
import type { Ranking, WindowRanker } from "./ranking/ranking.js";
import type { Scorer, Weight } from "./scorers/scorer.js";
import type { SearchOptions } from "./search-options.js";
import { docsInWindow, fillLiveRoots, SegmentScope } from "./segment-scope.js";
import type { WindowMatches } from "./window-filter.js";
import { WORKSPACE } from "./workspace.js";

/** One search of one shard, as it goes from segment to segment. */
export interface ShardSearch {
  readonly context: ShardContext;
  readonly options: SearchOptions;
  readonly weight: Weight;
  readonly ranking: Ranking;
  /** Whether hits get their scores from the scorer. If not, they all get the same. */
  readonly scoresHits: boolean;
  /** Whether `maxScore` takes scoring every hit, because the order does not put the best first. */
  readonly tracksMaxScore: boolean;
  /** Its bitset is the query's matches in the current window. */
  readonly matches: WindowMatches;
  /** What the post filter leaves of those. */
  readonly filtered: Address;
  readonly scores: Address;
  total: number;
  totalIsLowerBound: boolean;
  maxScore: number;
  terminatedEarly: boolean;
}

/**
 * Searches one segment. A window is matched in full only while the total or a collector needs it; otherwise it is
 * visited only if it can hold a hit, and then only its competitive documents are scored.
 */
export class SegmentSearch {
  readonly #live: LiveSegment;
  readonly #ranker: WindowRanker | undefined;
  #postFilter: Matcher | undefined;
  /** Whether the segment's matches were added to the total without finding them. */
  #counted = false;

  constructor(
    private readonly search: ShardSearch,
    private readonly index: number,
    private readonly collector: SegmentCollector | undefined,
  ) {
    this.#live = search.context.reader.segments[index];
    this.#ranker = search.ranking.enter(index);
  }

  run(): void {
    const { context, options, weight, ranking } = this.search;
    if (!this.#needsEveryWindow() && !this.#ranker) return;
    context.deadline.check();
    const scope = new SegmentScope(context, this.index);
    const scorer = weight.scorer(scope);
    if (!scorer) return;
    this.#postFilter = options.postFilter && matcherFor(options.postFilter, scope);
    this.#countAtOnce(scorer.matcher);
    if (this.#ranker && ranking.lead === "other" && options.terminateAfter === undefined) {
      this.#visitBestFirst(scorer, this.#ranker);
    } else {
      this.#visitInOrder(scorer);
    }
  }

  #countAtOnce(matcher: Matcher): void {
    const { search } = this;
    const { postFilter, minScore, terminateAfter, trackTotalHits } = search.options;
    if (postFilter || minScore !== undefined || terminateAfter !== undefined) return;
    const { segment, deleted, deletedRoots } = this.#live;
    const { counted, cost } = matcher;
    let count: number | undefined;
    if (counted && cost === segment.docCount) count = segment.rootCount - deletedRoots;
    else if (deleted || segment.rootCount < segment.docCount) return;
    else if (counted) count = cost;
    // Windows are quicker where they are visited anyway, where few have a match, and where the first few suffice.
    else if (!this.collector && 8 * cost > segment.windowCount && cost < 8 * (trackTotalHits - search.total)) {
      count = matcher.countAll?.(segment);
    }
    search.total += count ?? 0;
    this.#counted = count !== undefined;
  }

  /** Once this says no for lack of interest, matches may go uncounted. */
  #needsCount(): boolean {
    const { search } = this;
    if (this.#counted) return false;
    if (search.total <= search.options.trackTotalHits || search.options.terminateAfter !== undefined) return true;
    search.totalIsLowerBound = true;
    return false;
  }

  #needsEveryWindow(): boolean {
    return this.#needsCount() || this.collector !== undefined || this.search.tracksMaxScore;
  }

  #visitInOrder(scorer: Scorer): void {
    const { search } = this;
    const ranker = this.#ranker;
    for (let window = 0; !search.terminatedEarly; window++) {
      if (!this.#needsEveryWindow()) {
        const { windowCount } = this.#live.segment;
        if (!ranker || ranker.isHopeless(ranker.promise(Math.min(window, windowCount - 1)))) return;
        if (search.ranking.lead === "score" && scorer.ceiling < ranker.floor(WHOLE_SEGMENT)) return;
        while (window < windowCount && !ranker.wants(window)) window++;
      }
      window = scorer.matcher.nextWindow(window);
      if (window === NO_MORE_WINDOWS) return;
      this.#visit(scorer, window);
    }
  }

  #visitBestFirst(scorer: Scorer, ranker: WindowRanker): void {
    const { matcher } = scorer;
    const all = this.#needsEveryWindow();
    const windows: number[] = [];
    const promises = new Array<number>(this.#live.segment.windowCount);
    for (let window = matcher.nextWindow(0); window !== NO_MORE_WINDOWS; window = matcher.nextWindow(window + 1)) {
      if (!all && !ranker.wants(window)) continue;
      windows.push(window);
      promises[window] = ranker.promise(window);
    }
    const worstFirst = (a: number, b: number): number => promises[b] - promises[a] || b - a;
    heapify(windows, worstFirst);
    while (windows.length > 0 && !ranker.isHopeless(promises[windows[0]])) {
      this.#visit(scorer, popTop(windows, worstFirst));
    }
    if (!this.#needsEveryWindow()) return;
    for (const window of new Int32Array(windows).sort()) {
      if (this.#needsEveryWindow()) this.#visit(scorer, window);
    }
  }

  #visit(scorer: Scorer, window: number): void {
    const { search, collector } = this;
    const { options, scores } = search;
    const ranker = this.#ranker?.wants(window) ? this.#ranker : undefined;
    const counts = this.#needsCount();
    const collects = collector !== undefined && (collector.wants?.(window) ?? true);
    const exhaustive = counts || collects || search.tracksMaxScore;
    if (!exhaustive && !ranker) return;
    search.context.deadline.check();

    const floor = ranker?.floor(window) ?? 0;
    const ranksByScorer = ranker !== undefined && search.scoresHits;
    const scoresAll =
      options.minScore !== undefined || search.tracksMaxScore || (collects && options.collector!.needsScores);
    // Matching everything and then scoring what competes is cheaper than scoring everything.
    const scored = scoresAll || (ranksByScorer && (!exhaustive || floor === 0));
    const mask = search.matches.bitset;
    const count = this.#match(scorer, window, mask, scored, exhaustive ? 0 : floor);
    if (count === 0) return;
    const hits = options.postFilter ? search.filtered : mask;
    let hitCount = options.postFilter ? this.#applyPostFilter(window, mask, hits) : count;
    const cut = search.total + hitCount > (options.terminateAfter ?? Infinity);
    if (cut) hitCount = this.#terminate(mask, hits);
    if (counts) search.total += hitCount;
    if (collects) this.#collect(collector, window, cut ? countWindow(mask) : count, scored);
    if (hitCount === 0) return;
    if (search.tracksMaxScore) search.maxScore = Math.max(search.maxScore || 0, bestScore(hits, scores));
    if (ranksByScorer && !scored && scorer.score(window, hits, scores, floor, WORKSPACE) === 0) return;
    ranker?.collect(window, hits, ranksByScorer ? scores : 0);
  }

  /** Finds the window's live roots that match. */
  #match(scorer: Scorer, window: number, mask: Address, scored: boolean, floor: number): number {
    const { scores, options } = this.search;
    if (!fillLiveRoots(this.#live, window, mask)) return 0;
    if (!scored) return scorer.matcher.match(window, mask, WORKSPACE);
    const minScore = Math.fround(options.minScore ?? 0);
    const count = scorer.score(window, mask, scores, Math.max(floor, minScore), WORKSPACE);
    return count > 0 && minScore > 0 ? keepScores(mask, scores, minScore) : count;
  }

  #applyPostFilter(window: number, mask: Address, hits: Address): number {
    if (this.#postFilter?.nextWindow(window) !== window) return 0;
    copyWindow(hits, mask);
    return this.#postFilter.match(window, hits, WORKSPACE);
  }

  /** Drops every document from the first hit too many on, and returns the hits that are left. */
  #terminate(mask: Address, hits: Address): number {
    const room = this.search.options.terminateAfter! - this.search.total;
    const end = windowOffsets(hits, WORKSPACE.offsets) > room ? i32[(WORKSPACE.offsets >> 2) + room] : WINDOW_DOCS;
    clearWindowFrom(mask, end);
    clearWindowFrom(hits, end);
    this.search.terminatedEarly = true;
    return room;
  }

  #collect(collector: SegmentCollector, window: number, count: number, scored: boolean): void {
    const { matches, scores } = this.search;
    const whole = count === docsInWindow(this.#live.segment, window);
    if (count > 0) collector.collect(matches.reset(window, count, whole, scored ? scores : 0));
  }
}
