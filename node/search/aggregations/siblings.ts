/** The three steps for a list of aggregations that share a parent. */
import type { Json } from "../../base/json.js";
import type { Aggregator, BoundAggregation, Parent, Partial, Rendering } from "./aggregation.js";
import type { Batch } from "./batch.js";
import type { ShardJob } from "./shard-job.js";

export class Siblings {
  readonly aggregators: readonly Aggregator[];
  #opened: readonly Aggregator[] = [];

  constructor(
    aggregations: readonly BoundAggregation[],
    private readonly job: ShardJob,
    parent: Parent,
  ) {
    this.aggregators = aggregations.map((aggregation) => aggregation.type.aggregator(aggregation, job, parent));
  }

  /** Whether any of them has a use for the open segment. */
  get active(): boolean {
    return this.#opened.length > 0;
  }

  open(segment: number): boolean {
    this.#opened = this.aggregators.filter((aggregator) => aggregator.open(segment));
    return this.active;
  }

  wants(window: number): boolean {
    return this.#opened.some((aggregator) => aggregator.wants?.(window) ?? true);
  }

  collect(batch: Batch): void {
    for (const aggregator of this.#opened) {
      this.job.context.deadline.check();
      aggregator.collect(batch);
    }
  }

  close(): void {
    for (const aggregator of this.#opened) aggregator.close?.();
    this.#opened = [];
  }

  /** By aggregation, then by bucket. */
  partials(buckets: readonly number[]): Partial[][] {
    return this.aggregators.map((aggregator) => aggregator.partials(buckets));
  }
}

export function needsScores(aggregations: readonly BoundAggregation[]): boolean {
  return aggregations.some(({ type, params, children }) => type.needsScores?.(params) || needsScores(children));
}

export function reduceParts(aggregation: BoundAggregation, parts: readonly Partial[]): Partial {
  return parts.length === 1 ? parts[0] : aggregation.type.reduce(aggregation, parts);
}

/** Adds an aggregation's answer to the object of its parent bucket. */
export function renderInto(
  target: Record<string, Json | undefined>,
  aggregation: BoundAggregation,
  part: Partial,
  rendering: Rendering,
): void {
  const { type, typeName, name, meta } = aggregation;
  const body = type.render(aggregation, part, rendering);
  const value = meta ? { meta, ...body } : body;
  const key = rendering.typedKeys ? `${type.typedName?.(part) ?? typeName}#${name}` : name;
  if (key === "__proto__") Object.defineProperty(target, key, { value, enumerable: true });
  else target[key] = value;
}
