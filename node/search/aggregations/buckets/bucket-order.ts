import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument, type TrawlError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { currentBudget } from "../../query-budget.js";
import type { Aggregator, BoundAggregation, Partial } from "../aggregation.js";
import { opened } from "../packed-part.js";
import { splitKey } from "../path-element.js";
import { compareKeys, type BucketKey } from "../values/key-format.js";
import type { BucketList } from "./bucket-list.js";

/** `by` is `_count`, `_key` or the path to a metric, such as `errors>latency.max`. */
export interface Criterion {
  readonly by: string;
  readonly descending: boolean;
}

/** Its last criterion, and no other, is `_key`. */
export type BucketOrder = readonly Criterion[];

export type Comparator = (a: number, b: number) => number;

/** A path to a number, resolved. */
export interface MetricPath {
  /** The index of a sub-aggregation at each level. */
  readonly steps: readonly number[];
  /** Nothing if the path ends at the count of a single bucket. */
  readonly read: ((part: Partial) => number) | undefined;
}

/** Some buckets, each known by a number. */
export interface Orderable {
  count(bucket: number): number;
  readonly byKey: Comparator;
  metric(path: MetricPath): (bucket: number) => number;
}

const BY_KEY: Criterion = { by: "_key", descending: false };
const MEASURED_AT_ONCE = 1024;
const OLD_KEY_NAMES = ["_term", "_time"];

export function parseOrder(fields: JsonFields, fallback: readonly Criterion[]): BucketOrder {
  const given = fields.list("order")?.flatMap((item) => {
    const criteria = new JsonFields(item, "order");
    const names = Object.keys(criteria.source);
    if (names.length === 0) throw criteria.fail("Must specify at least one field for [order]");
    return names.map((name) => ({
      by: OLD_KEY_NAMES.includes(name) ? "_key" : name,
      descending: (criteria.choice(name, ["asc", "desc"]) ?? criteria.missing(name)) === "desc",
    }));
  });
  const order = [...(given?.length ? given : fallback), BY_KEY];
  return order.slice(0, order.findIndex(({ by }) => by === "_key") + 1);
}

/** The paths to metrics in an order. Throws if one leads nowhere. */
export function metricPaths(aggregation: BoundAggregation, order: BucketOrder): MetricPath[] {
  return order.filter(({ by }) => by !== "_key" && by !== "_count").map(({ by }) => resolvePath(aggregation, by));
}

export function bucketComparator(aggregation: BoundAggregation, order: BucketOrder, buckets: Orderable): Comparator {
  const comparators = order.map(({ by, descending }): Comparator => {
    const sign = descending ? -1 : 1;
    if (by === "_count") return (a, b) => sign * (buckets.count(a) - buckets.count(b));
    if (by === "_key") return (a, b) => sign * buckets.byKey(a, b);
    const metric = buckets.metric(resolvePath(aggregation, by));
    return (a, b) => {
      const [x, y] = [metric(a), metric(b)];
      // A bucket without the metric comes last in either direction.
      return Number(Number.isNaN(x)) - Number(Number.isNaN(y)) || sign * compareKeys(x, y);
    };
  });
  return (a, b) => {
    checkpoint();
    let order = 0;
    for (let i = 0; order === 0 && i < comparators.length; i++) order = comparators[i](a, b);
    return order;
  };
}

/** The buckets of a partial, by their index. */
export function orderableList(list: BucketList<BucketKey>): Orderable {
  return {
    count: (i) => list.counts[i],
    byKey: (a, b) => compareKeys(list.keys[a], list.keys[b]),
    metric({ steps: [first, ...rest], read }) {
      const inner = (part: Partial): BucketList<unknown> => (part as { buckets: BucketList<unknown> }).buckets;
      const values = list.children[first].map((top) => {
        const part = rest.reduce<Partial>((outer, step) => opened(inner(outer).children[step][0]), opened(top));
        return read ? read(part) : inner(part).counts[0];
      });
      return (i) => values[i];
    },
  };
}

/** Reads a metric straight from the aggregators of a shard, sparing the partials of everything beside the path. */
export function measure(children: readonly Aggregator[], { steps, read }: MetricPath, buckets: number[]): number[] {
  const last = steps.slice(1).reduce((outer, step) => outer.inner!.children[step], children[steps[0]]);
  if (!read) return buckets.map((bucket) => last.inner!.count(bucket));
  const budget = currentBudget();
  const values: number[] = [];
  for (let start = 0; start < buckets.length; start += MEASURED_AT_ONCE) {
    const mark = budget.built;
    for (const part of last.partials(buckets.slice(start, start + MEASURED_AT_ONCE))) values.push(read(part));
    budget.replace(mark, 0);
  }
  return values;
}

/** The first `size` of some buckets, in order. It sorts little more than it keeps. */
export function firstBuckets(buckets: ArrayLike<number>, size: number, compare: Comparator): number[] {
  const kept: number[] = [];
  let worst: number | undefined;
  for (let i = 0; i < buckets.length; i++) {
    if (worst !== undefined && compare(buckets[i], worst) > 0) continue;
    if (kept.push(buckets[i]) < 2 * size + 16) continue;
    kept.sort(compare).length = size;
    worst = kept.at(-1);
  }
  return kept.sort(compare).slice(0, size);
}

function resolvePath(aggregation: BoundAggregation, path: string): MetricPath {
  const invalid = (reason: string): TrawlError =>
    illegalArgument(`Invalid aggregation order path [${path}]. ${reason}`);
  const names = path.split(">");
  const steps: number[] = [];
  let current = aggregation;
  let key: string | undefined;
  for (const [level, element] of names.entries()) {
    let name = element;
    if (level === names.length - 1) [name, key] = splitKey(element, current.children);
    const step = current.children.findIndex((child) => child.name === name);
    if (step < 0)
      throw invalid(`The provided aggregation [${name}] either does not exist, or is a pipeline aggregation`);
    steps.push(step);
    current = current.children[step];
    if (current.type.buckets === "many" || (level < names.length - 1 && current.type.buckets !== "one")) {
      throw invalid(`Buckets can only be sorted through single-bucket aggregations, and [${name}] is not one`);
    }
  }
  if (current.type.buckets === "one" && (key ?? "doc_count") === "doc_count") return { steps, read: undefined };
  const read = current.type.metric?.(current.params, key);
  if (read) return { steps, read };
  throw invalid(
    key === undefined
      ? `[${current.name}] has no single value to sort by, so the path must name one`
      : `Unknown value key [${key}] for aggregation [${current.name}]`,
  );
}
