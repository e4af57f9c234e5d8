import { TrawlError } from "../../../base/errors.js";
import { WINDOW_DOCS } from "../../../engine/segment/segment.js";
import { f32 } from "../../../kernels/heap.js";
import { planQuery } from "../../query/plan-query.js";
import type { AggregationType } from "../aggregation.js";
import type { Batch } from "../batch.js";
import { collectAllDocs } from "./all-docs.js";
import { FixedBuckets, reduceFixed, singleLayout, type FixedPart } from "./fixed-buckets.js";

export const global: AggregationType<undefined, FixedPart> = {
  buckets: "one",
  parse(_, { name, ancestors }) {
    if (ancestors.length === 0) return undefined;
    const reason = `[${name}] is a global sub-aggregation. Global aggregations can only be defined as top level aggregations`;
    throw new TrawlError(400, "aggregation_execution_exception", reason);
  },
  needsEveryShard: () => true,
  aggregator: (aggregation, job, parent) => new GlobalBucket(aggregation, job, parent, 1),
  reduce: reduceFixed,
  layout: singleLayout,
};

/** It has no use for the query's matches, and goes over the shard by itself at the end. An alias's filter holds. */
class GlobalBucket extends FixedBuckets {
  open(): boolean {
    return false;
  }

  collect(batch: Batch): void {
    this.add(batch, 0);
  }

  override partials(parents: readonly number[]): FixedPart[] {
    const scores = this.job.perEntry(4);
    f32.fill(1, scores >> 2, (scores >> 2) + WINDOW_DOCS);
    const open = (segment: number): boolean => {
      this.children.open(segment);
      return true;
    };
    const { job } = this;
    const listener = { open, collect: (batch: Batch) => this.collect(batch), close: () => this.close() };
    job.whileTimeRemains(() =>
      collectAllDocs(job, undefined, listener, scores, job.aliasFilter && planQuery(job.aliasFilter, job.context)),
    );
    return super.partials(parents);
  }
}
