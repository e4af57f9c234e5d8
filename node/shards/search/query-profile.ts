import { stringifyJson } from "../../base/json.js";
import { AggregationProfile } from "../../search/aggregations/aggregation-profile.js";
import type { Collector, SegmentCollector } from "../../search/collector.js";
import type { Plan } from "../../search/plan.js";
import { profilePlan, type ProfiledPlan } from "../../search/profile/profile-plan.js";
import { Stopwatch } from "../../search/profile/stopwatch.js";
import type { ShardContext } from "../../search/shard-context.js";

/** What `profile: true` measures of the query phase on one shard. */
export class QueryProfile {
  readonly aggregations = new AggregationProfile();
  readonly phases = new Stopwatch(["rewrite", "search", "rescore"]);
  readonly #collecting = new Stopwatch(["collect"]);
  readonly #plans: ProfiledPlan[] = [];
  #hasCollector = false;

  constructor(private readonly context: ShardContext) {}

  plan(make: () => Plan): Plan {
    const profiled = profilePlan(this.context, this.phases.time("rewrite", make));
    this.#plans.push(profiled);
    return profiled.plan;
  }

  collector(inner: Collector): Collector {
    const time = <Result>(job: () => Result): Result => this.#collecting.time("collect", job);
    this.#hasCollector = true;
    return {
      needsScores: inner.needsScores,
      forSegment(index): SegmentCollector | undefined {
        const segment = time(() => inner.forSegment(index));
        return (
          segment && {
            ...segment,
            collect: (matches) => time(() => segment.collect(matches)),
            finish: () => time(() => segment.finish?.()),
          }
        );
      },
    };
  }

  /** The shard's entry as JSON without its closing brace, for the fetch phase's part comes later. */
  report(nodeId: string): string {
    const { indexName: index, shard } = this.context.reader;
    const { phases } = this;
    const aggregating = { name: "AggregatorCollector", reason: "aggregation", time_in_nanos: this.#collecting.nanos };
    const search = {
      query: this.#plans.map((plan) => plan.report()),
      rewrite_time: phases.nanosOf("rewrite"),
      rescore_time: phases.nanosOf("rescore") || undefined,
      collector: [
        {
          name: "QueryPhaseCollector",
          reason: "search_query_phase",
          time_in_nanos: phases.nanosOf("search"),
          children: this.#hasCollector ? [aggregating] : undefined,
        },
      ],
    };
    const place = {
      id: `[${nodeId}][${index}][${shard}]`,
      node_id: nodeId,
      shard_id: shard,
      index,
      cluster: "(local)",
    };
    return stringifyJson({ ...place, searches: [search], aggregations: this.aggregations.report() }).slice(0, -1);
  }
}
