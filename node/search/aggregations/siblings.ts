/** Collecting and reducing, for a list of aggregations that share a parent. */
import { currentBudget, OverBudget, weigh } from "../query-budget.js";
import type { Aggregator, BoundAggregation, Parent } from "./aggregation.js";
import type { Batch } from "./batch.js";
import { opened, pack, type StoredPart } from "./packed-part.js";
import type { ShardJob } from "./shard-job.js";
import { readsScore } from "./values/field-values.js";

/** Below this many, partials stay objects. */
const MIN_PARTS_TO_PACK = 8192;
/** Each round of packing costs a bucket aggregation a pass over its table. */
const MAX_PACKING_ROUNDS = 24;
/** About what a partial or an answer takes, apart from what its type announces. */
export const PART_BYTES = 256;

export class Siblings {
  readonly aggregators: readonly Aggregator[];
  #opened: readonly Aggregator[] = [];

  constructor(
    private readonly aggregations: readonly BoundAggregation[],
    private readonly job: ShardJob,
    parent: Parent,
  ) {
    this.aggregators = aggregations.map((aggregation) => {
      try {
        job.budget.hold(4 * PART_BYTES);
        const create = (): Aggregator => aggregation.type.aggregator(aggregation, job, parent);
        return job.profile?.watch(aggregation.typeName, aggregation.name, create) ?? create();
      } catch (error) {
        throw OverBudget.within(aggregation.name, error);
      }
    });
  }

  /** Whether any of them has a use for the open segment. */
  get active(): boolean {
    return this.#opened.length > 0;
  }

  open(segment: number): boolean {
    this.job.openSegment = segment;
    this.#opened = this.aggregators.filter((aggregator) => aggregator.open(segment));
    return this.active;
  }

  wants(window: number): boolean {
    return this.#opened.some((aggregator) => aggregator.wants?.(window) ?? true);
  }

  collect(batch: Batch): void {
    for (const aggregator of this.#opened) {
      this.job.context.deadline.check();
      try {
        aggregator.collect(batch);
      } catch (error) {
        throw this.#named(aggregator, error);
      }
    }
  }

  close(): void {
    for (const aggregator of this.#opened) aggregator.close?.();
    this.#opened = [];
  }

  /** By aggregation, then by bucket. */
  partials(buckets: readonly number[]): StoredPart[][] {
    return this.aggregators.map((aggregator) => {
      try {
        if (buckets.length >= MIN_PARTS_TO_PACK) return this.#packed(aggregator, buckets);
        this.job.budget.build(buckets.length * PART_BYTES);
        return aggregator.partials(buckets);
      } catch (error) {
        throw this.#named(aggregator, error);
      }
    });
  }

  #packed(aggregator: Aggregator, buckets: readonly number[]): string[] {
    const { budget } = this.job;
    const step = Math.max(MIN_PARTS_TO_PACK / 2, Math.ceil(buckets.length / MAX_PACKING_ROUNDS));
    const rounds: string[][] = [];
    for (let start = 0; start < buckets.length; start += step) {
      const mark = budget.built;
      budget.build(step * PART_BYTES);
      const packed = aggregator.partials(buckets.slice(start, start + step)).map(pack);
      budget.replace(mark, weigh(packed));
      rounds.push(packed);
    }
    return ([] as string[]).concat(...rounds);
  }

  #named(aggregator: Aggregator, error: unknown): unknown {
    return OverBudget.within(this.aggregations[this.aggregators.indexOf(aggregator)].name, error);
  }
}

export function needsScores(aggregations: readonly BoundAggregation[]): boolean {
  return aggregations.some(
    ({ type, params, children }) =>
      (type.needsScores?.(params) ?? readsScore(params as object | undefined)) || needsScores(children),
  );
}

/** The result is packed if any of the parts was. */
export function reduceParts(aggregation: BoundAggregation, parts: readonly StoredPart[]): StoredPart {
  if (parts.length === 1) return parts[0];
  const budget = currentBudget();
  const mark = budget.built;
  try {
    budget.build(PART_BYTES);
    const joined = aggregation.type.reduce(aggregation, parts.map(opened));
    if (parts.every((part) => typeof part !== "string")) return joined;
    const packed = pack(joined);
    budget.replace(mark, weigh(packed));
    return packed;
  } catch (error) {
    throw OverBudget.within(aggregation.name, error);
  }
}
