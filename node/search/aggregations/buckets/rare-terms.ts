import { illegalArgument } from "../../../base/errors.js";
import { currentBudget } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { compareKeys, type BucketKey, type KeyFormat } from "../values/key-format.js";
import { termKeys } from "../values/term-keys.js";
import { mergeBuckets, pickBuckets, type BucketList } from "./bucket-list.js";
import { CANDIDATE_BYTES, KeyedBuckets } from "./keyed-buckets.js";
import { parseSelectors, TermFilter, type TermSelectors } from "./term-filter.js";
import { joinedFormat, termHeads, termsPrefix } from "./term-heads.js";

interface RareTermsParams extends FieldParams, TermSelectors {
  readonly maxDocCount: number;
}

interface RareTermsPart {
  readonly format: KeyFormat;
  readonly buckets: BucketList<BucketKey>;
  /** The terms that are known not to be rare, and so cannot be rare on the whole. */
  readonly common: readonly BucketKey[];
}

const MAX_DOC_COUNT = 100;
const MIN_PRECISION = 0.00001;

export const rareTerms: AggregationType<RareTermsParams, RareTermsPart> = {
  buckets: "many",

  parse(fields, { name }) {
    const maxDocCount = fields.integer("max_doc_count") ?? 1;
    if (maxDocCount < 1)
      throw illegalArgument(`[max_doc_count] must be greater than 0. Found [${maxDocCount}] in [${name}]`);
    if (maxDocCount > MAX_DOC_COUNT)
      throw illegalArgument(`[max_doc_count] must be smaller than ${MAX_DOC_COUNT} in [${name}]`);
    // The answer is exact, which meets any precision.
    if ((fields.number("precision") ?? 1) < MIN_PRECISION)
      throw illegalArgument("[precision] must be greater than 0.00001");
    return { ...parseFieldParams(fields), ...parseSelectors(fields), maxDocCount };
  },

  aggregator(aggregation, job, parent) {
    const { name, params } = aggregation;
    const source = termKeys(job, resolveField(job, params, "rare_terms", "any"));
    const filter = TermFilter.of(name, job, source, params);
    const keyed = new KeyedBuckets(aggregation, job, parent, [source]);
    const isRare = (bucket: number): boolean => keyed.table.count(bucket) <= params.maxDocCount;
    return keyed.aggregator((parents) => {
      const groups = keyed.countedIn(parents, [filter]);
      return keyed.lists(groups.map((buckets) => buckets.filter(isRare))).map((buckets, i) => {
        const common = parent.isFinal ? [] : groups[i].filter((bucket) => !isRare(bucket));
        job.addBuckets(common.length);
        return { format: source.reader.values.format, buckets, common: keyed.bucketKeys(common) };
      });
    });
  },

  reduce(aggregation, parts) {
    currentBudget().build(CANDIDATE_BYTES * parts.reduce((sum, { common }) => sum + common.length, 0));
    const common = new Set(parts.flatMap((part) => part.common));
    const lists = parts.map((part) => part.buckets);
    const { buckets } = mergeBuckets(aggregation, lists);
    buckets.keys.forEach((key, i) => buckets.counts[i] > aggregation.params.maxDocCount && common.add(key));
    const rare = buckets.keys.flatMap((key, i) => (common.has(key) ? [] : [i]));
    return { format: joinedFormat(aggregation.name, parts), buckets: pickBuckets(buckets, rare), common: [...common] };
  },

  layout(_, { format, buckets }) {
    const { keys, counts } = buckets;
    const rows = keys.map((_, i) => i).sort((a, b) => counts[a] - counts[b] || compareKeys(keys[a], keys[b]));
    return { buckets, rows, ...termHeads(format, buckets) };
  },

  typedName: ({ format }) => `${termsPrefix(format)}rareterms`,
};
