import type { ShardContext } from "../../shard-context.js";
import type { ShardHit } from "../../sort.js";
import { CollapsedHits } from "../collapsed-hits.js";
import type { SearchOptions } from "../search-options.js";
import { TopHits, type HitList } from "../top-hits.js";
import { HitOrder } from "./hit-order.js";
import { WHOLE_SEGMENT } from "./rank-key.js";
import type { Lead, Ranking, WindowRanker } from "./ranking.js";
import { SegmentRanker } from "./segment-ranker.js";

/** The hits in any order, from any place in it, and perhaps collapsed. */
export class SortedHits implements Ranking {
  readonly lead: Lead;
  readonly needsScores: boolean;
  readonly #order: HitOrder;
  readonly #top: HitList;

  /** With `scoresTie`, all matches have one score. `plainScore` is every hit's where none are worked out. */
  constructor(
    context: ShardContext,
    { size, sort, searchAfter, after, collapse }: SearchOptions,
    scoresTie: boolean,
    private readonly plainScore: number,
  ) {
    const order = (this.#order = new HitOrder(context, sort, scoresTie));
    const start = after ? order.valuesOf(after) : searchAfter && order.parse(searchAfter);
    this.#top = collapse ? new CollapsedHits(context, collapse, order, size, start) : new TopHits(order, size, start);
    this.lead = order.lead;
    this.needsScores = order.needsScores;
  }

  segments(): number[] {
    return this.#order.segments();
  }

  enter(segment: number): WindowRanker | undefined {
    const ranker = this.#top.size > 0 ? new SegmentRanker(this.#top, this.#order, segment, this.plainScore) : undefined;
    return ranker?.wants(WHOLE_SEGMENT) ? ranker : undefined;
  }

  leave(): void {
    this.#top.leave();
  }

  hits(): ShardHit[] {
    return this.#top.hits();
  }
}
