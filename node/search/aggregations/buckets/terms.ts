import { currentBudget } from "../../query-budget.js";
import type { AggregationType, BoundAggregation, Layout } from "../aggregation.js";
import type { BucketKey } from "../values/key-format.js";
import { mergeBuckets } from "./bucket-list.js";
import { bucketComparator, firstBuckets, orderableList } from "./bucket-order.js";
import { joinedFormat, termHeads, termsPrefix } from "./term-heads.js";
import { TermsAggregator } from "./terms-aggregator.js";
import { parseTermsParams, type Selection, type TermsParams, type TermsPart, type TopTerms } from "./terms-params.js";

export const terms: AggregationType<TermsParams, TermsPart> = {
  buckets: "many",
  parse: parseTermsParams,
  needsEveryShard: ({ minDocCount }) => minDocCount === 0,
  aggregator: (aggregation, job, parent) => new TermsAggregator(aggregation, job, parent),
  reduce: (aggregation, parts) => ({ format: joinedFormat(aggregation.name, parts), ...joinTerms(aggregation, parts) }),
  layout: (aggregation, part) => termsLayout(aggregation, part, termHeads(part.format, part.buckets)),
  typedName: ({ format }) => `${termsPrefix(format)}terms`,
};

export function joinTerms(aggregation: BoundAggregation, parts: readonly TopTerms[]): TopTerms {
  const lists = parts.map((part) => part.buckets);
  const { buckets, places } = mergeBuckets<BucketKey>(aggregation, lists);
  const excused = buckets.keys.map(() => 0);
  parts.forEach((part, p) => places[p].forEach((place, i) => (excused[place] += part.excused?.[i] ?? part.error)));
  return {
    buckets,
    otherCount: parts.reduce((sum, part) => sum + part.otherCount, 0),
    error: parts.reduce((sum, part) => sum + part.error, 0),
    excused,
  };
}

export function termsLayout(
  aggregation: BoundAggregation<Selection>,
  { buckets, otherCount, error, excused }: TopTerms,
  { head, label }: Pick<Layout, "head" | "label">,
  orderable = orderableList(buckets),
): Layout {
  const { size, order, minDocCount, showsErrors } = aggregation.params;
  const { keys, counts } = buckets;
  currentBudget().expect(32 * keys.length);
  const candidates = keys.map((_, i) => i).filter((i) => counts[i] >= minDocCount);
  const rows = firstBuckets(candidates, size, bucketComparator(aggregation, order, orderable));
  const total = (indexes: number[]): number => indexes.reduce((sum, i) => sum + counts[i], 0);
  // What only one shard answered has no error.
  const bound = (spared: number): number => (!excused ? 0 : error === Infinity ? -1 : error - spared);
  return {
    buckets,
    rows,
    summary: {
      doc_count_error_upper_bound: bound(0),
      sum_other_doc_count: otherCount + total(candidates) - total(rows),
    },
    head: showsErrors ? (i) => ({ ...head(i), doc_count_error_upper_bound: bound(excused?.[i] ?? 0) }) : head,
    label,
  };
}
