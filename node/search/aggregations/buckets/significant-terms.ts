import { illegalArgument, TrawlError } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import { parseQuery } from "../../query/parse-query.js";
import type { Query } from "../../query/query.js";
import {
  NO_BUCKET,
  type Aggregator,
  type BoundAggregation,
  type BucketType,
  type Parent,
  type Position,
} from "../aggregation.js";
import { numberJson } from "../metrics/stats.js";
import type { ShardJob } from "../shard-job.js";
import { analyzedValues, type TextParams } from "../values/analyzed-values.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { compareKeys, holdsTerms, type BucketKey, type KeyFormat } from "../values/key-format.js";
import { termKeys } from "../values/term-keys.js";
import type { FieldValues } from "../values/value-source.js";
import { columnBackground, textBackground, type Background } from "./background.js";
import { mergeBuckets, type BucketList } from "./bucket-list.js";
import { firstBuckets } from "./bucket-order.js";
import { BucketTable } from "./bucket-table.js";
import { KeyedBuckets } from "./keyed-buckets.js";
import { parseHeuristic, scorerFor, type Heuristic } from "./significance.js";
import { parseSelectors, TermFilter, type TermSelectors } from "./term-filter.js";
import { joinedFormat, termHeads } from "./term-heads.js";
import { countReader } from "./terms-params.js";

interface SignificantParams extends TermSelectors {
  readonly field: string | undefined;
  readonly size: number;
  readonly shardSize: number;
  readonly minDocCount: number;
  readonly shardMinDocCount: number;
  readonly heuristic: Heuristic;
  readonly backgroundFilter: Query | undefined;
}

interface SignificantPart {
  readonly format: KeyFormat;
  readonly buckets: BucketList<BucketKey>;
  /** By bucket. */
  readonly backgroundCounts: readonly number[];
  readonly size: number;
  readonly backgroundSize: number;
}

export const significantTerms = significantType<FieldParams>(
  (fields) => {
    fields.choice("execution_hint", ["map", "global_ordinals"]);
    if (fields.any("script") !== undefined) throw fields.fail("[significant_terms] unknown field [script]");
    return parseFieldParams(fields);
  },
  ({ params }, job) => {
    if (params.field === "_id")
      throw illegalArgument("Field [_id] is not supported for aggregation [significant_terms]");
    const values = resolveField(job, params, "significant_terms", "any");
    if (values.format.family !== "float") return values;
    throw illegalArgument("No support for examining floating point numerics");
  },
);

export const significantText = significantType<TextParams>(
  (fields) => ({
    field: fields.string("field") ?? fields.missing("field"),
    sourceFields: fields.strings("source_fields"),
    dropsDuplicates: fields.boolean("filter_duplicate_text") ?? false,
  }),
  ({ name, params, children }, job) => {
    if (children.length === 0) return analyzedValues(job, params);
    const reason = `Aggregator [${name}] of type [significant_text] cannot accept sub-aggregations`;
    throw new TrawlError(400, "aggregation_initialization_exception", reason);
  },
);

function significantType<Source extends Pick<SignificantParams, "field">>(
  parseSource: (fields: JsonFields) => Source,
  resolve: (aggregation: BoundAggregation<Source>, job: ShardJob) => FieldValues,
): BucketType<Omit<SignificantParams, "field"> & Source, SignificantPart> {
  return {
    buckets: "many",
    parse: (fields, position) => ({ ...parseSource(fields), ...parseSignificance(fields, position) }),
    queries: ({ backgroundFilter }) => (backgroundFilter ? [backgroundFilter] : []),
    // A shard without matches is still part of the background.
    needsEveryShard: () => true,

    aggregator: (aggregation, job, parent) =>
      significantAggregator(aggregation, job, parent, resolve(aggregation, job)),

    reduce(aggregation, parts) {
      const lists = parts.map((part) => part.buckets);
      const { buckets, places } = mergeBuckets(aggregation, lists);
      const backgroundCounts = buckets.keys.map(() => 0);
      parts.forEach((part, p) =>
        places[p].forEach((place, i) => (backgroundCounts[place] += part.backgroundCounts[i])),
      );
      return {
        format: joinedFormat(aggregation.name, parts),
        buckets,
        backgroundCounts,
        size: parts.reduce((sum, part) => sum + part.size, 0),
        backgroundSize: parts.reduce((sum, part) => sum + part.backgroundSize, 0),
      };
    },

    layout({ params }, { format, buckets, backgroundCounts, size, backgroundSize }) {
      const score = scorerFor(params.heuristic);
      const scores = buckets.counts.map((count, i) =>
        count < params.minDocCount ? 0 : score({ count, size, backgroundCount: backgroundCounts[i], backgroundSize }),
      );
      const { head, label } = termHeads(format, buckets);
      return {
        buckets,
        rows: best(scores, params.size, (i) => buckets.keys[i]).filter((i) => scores[i] > 0),
        summary: { doc_count: size, bg_count: backgroundSize },
        head: (i) => ({ ...head(i), score: numberJson(scores[i]), bg_count: backgroundCounts[i] }),
        label,
      };
    },

    typedName: ({ format }) => (holdsTerms(format) ? "sigsterms" : "siglterms"),
  };
}

function significantAggregator(
  aggregation: BoundAggregation<SignificantParams>,
  job: ShardJob,
  parent: Parent,
  values: FieldValues,
): Aggregator<SignificantPart> {
  const { name, params } = aggregation;
  const source = termKeys(job, values);
  const filter = TermFilter.of(name, job, source, params);
  const keyed = new KeyedBuckets(aggregation, job, parent, [source]);
  const sizes = new BucketTable(job, parent.bucketLimit, 1, false);
  const least = parent.isFinal ? params.minDocCount : params.shardMinDocCount;
  const scope = { filter: params.backgroundFilter, nestedPath: parent.nestedPath };
  const score = scorerFor(params.heuristic);
  let background: Background | undefined;
  let hasValues = false;

  return {
    open(segment) {
      hasValues = keyed.open(segment);
      return true;
    },
    collect(batch) {
      sizes.add(sizes.assign(batch, 0, 0));
      if (hasValues) keyed.collect(batch);
    },
    close: () => keyed.close(),

    partials(parents) {
      background ??= values.compute
        ? textBackground(job, scope, source, job.context.reader.mapping.field(params.field!)!.path)
        : columnBackground(job, scope, source);
      const backgroundSize = background.size;
      const inBackground = (bucket: number): number => background!.count(keyed.key(bucket));
      const sizeOf = (bucket: number): number => (bucket === NO_BUCKET ? 0 : sizes.count(sizes.bucketOf(bucket, 0)));
      const winners = keyed.countedIn(parents, [filter]).map((buckets, i) => {
        const candidates = buckets.filter((bucket) => keyed.table.count(bucket) >= least);
        const size = sizeOf(parents[i]);
        const scores = candidates.map((bucket) => {
          const [count, backgroundCount] = [keyed.table.count(bucket), inBackground(bucket)];
          return score({ count, size, backgroundCount, backgroundSize });
        });
        const most = parent.isFinal ? params.size : params.shardSize;
        return best(scores, most, (c) => keyed.rank(candidates[c])).map((c) => candidates[c]);
      });
      return keyed.lists(winners).map((buckets, i) => ({
        format: values.format,
        buckets,
        backgroundCounts: winners[i].map(inBackground),
        size: sizeOf(parents[i]),
        backgroundSize,
      }));
    },
  };
}

function parseSignificance(fields: JsonFields, position: Position): Omit<SignificantParams, "field"> {
  const atLeast = countReader(fields, position);
  const size = atLeast("size", 1) ?? 10;
  const minDocCount = atLeast("min_doc_count", 0) ?? 3;
  const filter = fields.any("background_filter");
  return {
    ...parseSelectors(fields),
    size,
    shardSize: Math.max(size, atLeast("shard_size", 1) ?? 2 * Math.floor(size * 1.5 + 10)),
    minDocCount,
    shardMinDocCount: Math.min(minDocCount, atLeast("shard_min_doc_count", 0) ?? 0),
    heuristic: parseHeuristic(fields),
    backgroundFilter: filter === undefined ? undefined : parseQuery(filter),
  };
}

/** The indexes of the highest scores. */
function best(scores: readonly number[], size: number, key: (index: number) => BucketKey): number[] {
  const indexes = scores.map((_, i) => i);
  return firstBuckets(indexes, size, (a, b) => compareKeys(scores[b], scores[a]) || compareKeys(key(a), key(b)));
}
