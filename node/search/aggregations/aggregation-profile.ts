import type { JsonObject } from "../../base/json.js";
import { Stopwatch } from "../profile/stopwatch.js";
import type { Batch } from "./batch.js";

const STEPS = ["initialize", "build_leaf_collector", "collect", "post_collection", "build_aggregation"];

/** The steps of an `Aggregator`. */
interface Timeable {
  open(segment: number): boolean;
  collect(batch: Batch): void;
  close?(): void;
  partials(buckets: readonly number[]): unknown[];
}

/** Times the aggregators of one search on one shard. An aggregator's children are made while it is being made. */
export class AggregationProfile {
  #level: (() => JsonObject)[] = [];

  watch<Watched extends Timeable>(type: string, name: string, create: () => Watched): Watched {
    const watch = new Stopwatch(STEPS);
    const [siblings, children] = [this.#level, [] as (() => JsonObject)[]];
    this.#level = children;
    const aggregator = watch.time("initialize", create);
    const inner: Timeable = aggregator;
    this.#level = siblings;
    siblings.push(() =>
      watch.report(
        type,
        name,
        children.map((report) => report()),
      ),
    );
    // Parents call further methods of some types, so the aggregator itself stays in place.
    const [open, collect, close, partials] = [
      inner.open.bind(inner),
      inner.collect.bind(inner),
      inner.close?.bind(inner),
      inner.partials.bind(inner),
    ];
    inner.open = (segment) => watch.time("build_leaf_collector", () => open(segment));
    inner.collect = (batch) => watch.time("collect", () => collect(batch));
    inner.close = () => watch.time("post_collection", () => close?.());
    inner.partials = (buckets) => watch.time("build_aggregation", () => partials(buckets));
    return aggregator;
  }

  report(): JsonObject[] {
    return this.#level.map((report) => report());
  }
}
