import { currentBudget } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { checkComparable, commonFormat, holdsTerms, keyJson, numberPrinter } from "../values/key-format.js";
import { mergeBuckets, withChildren, type BucketJson } from "./bucket-list.js";
import { bucketComparator, firstBuckets, orderableList } from "./bucket-order.js";
import { TermsAggregator } from "./terms-aggregator.js";
import { parseTermsParams, type TermsParams, type TermsPart } from "./terms-params.js";

export const terms: AggregationType<TermsParams, TermsPart> = {
  buckets: "many",
  parse: parseTermsParams,
  needsEveryShard: ({ minDocCount }) => minDocCount === 0,
  aggregator: (aggregation, job, parent) => new TermsAggregator(aggregation, job, parent),

  reduce(aggregation, parts) {
    const formats = parts.filter(({ buckets }) => buckets.keys.length > 0).map(({ format }) => format);
    checkComparable(aggregation.name, formats);
    const { buckets, places } = mergeBuckets(
      aggregation,
      parts.map((part) => part.buckets),
    );
    const excused = buckets.keys.map(() => 0);
    parts.forEach((part, p) => places[p].forEach((place, i) => (excused[place] += part.excused?.[i] ?? part.error)));
    const filled = parts.filter((part) => part.buckets.keys.length > 0);
    return {
      format: commonFormat(filled.length > 0 ? filled : parts),
      buckets,
      otherCount: parts.reduce((sum, part) => sum + part.otherCount, 0),
      error: parts.reduce((sum, part) => sum + part.error, 0),
      excused,
    };
  },

  render(aggregation, { format, buckets, otherCount, error, excused }, rendering) {
    const { size, order, minDocCount, showsErrors } = aggregation.params;
    const { keys, counts } = buckets;
    const budget = currentBudget();
    budget.expect(32 * keys.length);
    const candidates = keys.map((_, i) => i).filter((i) => counts[i] >= minDocCount);
    const best = firstBuckets(candidates, size, bucketComparator(aggregation, order, orderableList(buckets)));
    const total = (indexes: number[]): number => indexes.reduce((sum, i) => sum + counts[i], 0);
    // What only one shard answered has no error.
    const bound = (spared: number): number => (!excused ? 0 : error === Infinity ? -1 : error - spared);
    const print = holdsTerms(format) ? undefined : numberPrinter(format);
    return {
      doc_count_error_upper_bound: bound(0),
      sum_other_doc_count: otherCount + total(candidates) - total(best),
      buckets: rendering.writer.list(best, (i) => {
        const key = keys[i];
        if (typeof key === "string") budget.build(2 * key.length);
        const bucket: BucketJson = { key: keyJson(format, key) };
        if (print && typeof key !== "string") bucket.key_as_string = print(key);
        bucket.doc_count = counts[i];
        if (showsErrors) bucket.doc_count_error_upper_bound = bound(excused?.[i] ?? 0);
        return withChildren(bucket, aggregation, buckets, i, rendering);
      }),
    };
  },

  typedName: ({ format }) => (holdsTerms(format) ? "sterms" : format.family === "float" ? "dterms" : "lterms"),
};
