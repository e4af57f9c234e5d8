import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { currentBudget, weigh } from "../../query-budget.js";
import {
  NO_BUCKET,
  type AggregationType,
  type Aggregator,
  type BoundAggregation,
  type Parent,
} from "../aggregation.js";
import { opened, pack } from "../packed-part.js";
import type { ShardJob } from "../shard-job.js";
import { parseFieldParams, readsScore, resolveField, type FieldParams } from "../values/field-values.js";
import { compareKeys, keyJson, type BucketKey, type KeyFormat } from "../values/key-format.js";
import { termKeys } from "../values/term-keys.js";
import { collectAllDocs } from "./all-docs.js";
import {
  bucketComparator,
  firstBuckets,
  measure,
  metricPaths,
  orderableList,
  type Comparator,
} from "./bucket-order.js";
import { KeyedBuckets } from "./keyed-buckets.js";
import { parseSelectors, TermFilter, type TermSelectors } from "./term-filter.js";
import { joinedFormat, termLabel } from "./term-heads.js";
import { parseSelection, shardError, type Selection, type TopTerms } from "./terms-params.js";
import { joinTerms, termsLayout } from "./terms.js";

interface MultiTermsParams extends Selection {
  readonly sources: readonly (FieldParams & TermSelectors)[];
}

/** A bucket's key is the list of its terms, packed. */
interface MultiTermsPart extends TopTerms {
  readonly formats: readonly KeyFormat[];
}

const MAX_SOURCES = 100;

export const multiTerms: AggregationType<MultiTermsParams, MultiTermsPart> = {
  buckets: "many",

  parse(fields, position) {
    const sources = (fields.list("terms") ?? []).map((json) => {
      const source = new JsonFields(json, "terms", fields.fail);
      const params = { ...parseFieldParams(source), ...parseSelectors(source) };
      source.finish();
      return params;
    });
    if (sources.length < 2) {
      const advice = sources.length === 1 ? " Use terms aggregation for single term aggregation" : "";
      throw illegalArgument(
        `multi term aggregation must has at least 2 terms. Found [${sources.length}] in [${position.name}]${advice}`,
      );
    }
    if (sources.length > MAX_SOURCES) throw illegalArgument(`[terms] cannot be more than [${MAX_SOURCES}]`);
    return { ...parseSelection(fields, position), sources };
  },

  needsScores: ({ sources }) => sources.some(readsScore),
  needsEveryShard: ({ minDocCount }) => minDocCount === 0,
  aggregator: multiTermsAggregator,

  reduce: (aggregation, parts) => ({
    ...joinTerms(aggregation, parts),
    formats: aggregation.params.sources.map((_, i) =>
      joinedFormat(
        aggregation.name,
        parts.map(({ formats, buckets }) => ({ format: formats[i], buckets })),
      ),
    ),
  }),

  layout(aggregation, part) {
    const { formats, buckets } = part;
    currentBudget().build(2 * weigh(buckets.keys));
    const terms = buckets.keys.map((key) => opened(key as string) as BucketKey[]);
    const label = (row: number): string => terms[row].map((term, i) => termLabel(formats[i], term)).join("|");
    const head = (row: number): Record<string, Json> => ({
      key: terms[row].map((term, i) => termJson(formats[i], term)),
      key_as_string: label(row),
      doc_count: buckets.counts[row],
    });
    const byKey = byLevels(formats.length, (row, level) => terms[row][level]);
    return termsLayout(aggregation, part, { head, label }, { ...orderableList(buckets), byKey });
  },
};

function termJson(format: KeyFormat, term: BucketKey): Json {
  if (format.family === "boolean") return term !== 0;
  return format.family === "date" || format.pattern !== undefined ? termLabel(format, term) : keyJson(format, term);
}

function byLevels(levels: number, rank: (bucket: number, level: number) => BucketKey): Comparator {
  return (a, b) => {
    let order = 0;
    for (let level = 0; order === 0 && level < levels; level++) order = compareKeys(rank(a, level), rank(b, level));
    return order;
  };
}

function multiTermsAggregator(
  aggregation: BoundAggregation<MultiTermsParams>,
  job: ShardJob,
  parent: Parent,
): Aggregator<MultiTermsPart> {
  const { name, params } = aggregation;
  const sources = params.sources.map((source) => termKeys(job, resolveField(job, source, "multi_terms", "any")));
  const filters = params.sources.map((source, i) => TermFilter.of(name, job, sources[i], source));
  const keyed = new KeyedBuckets(
    aggregation,
    job,
    parent,
    sources,
    metricPaths(aggregation, params.order).length === 0,
  );
  const size = parent.isFinal ? params.size : params.shardSize;
  const least = parent.isFinal ? params.minDocCount : params.shardMinDocCount;
  const count = (bucket: number): number => keyed.table.count(bucket);
  const total = (buckets: readonly number[]): number => buckets.reduce((sum, bucket) => sum + count(bucket), 0);

  /** Adds the combinations that only other documents of the shard have. */
  const addEmpty = (groups: number[][], parents: readonly number[]): void => {
    const seen = new KeyedBuckets({ ...aggregation, children: [] }, job, { ...parent, bucketLimit: 1 }, sources);
    collectAllDocs(job, parent.nestedPath, seen);
    const [all] = seen.countedIn([0], filters);
    all.sort(byLevels(sources.length, (bucket, level) => seen.rank(bucket, level)));
    if (params.order.at(-1)!.descending) all.reverse();
    groups.forEach((buckets, i) => {
      const most = parents[i] === NO_BUCKET ? 0 : buckets.length + size;
      for (let next = 0; next < all.length && buckets.length < most; next++) {
        job.addBuckets(1);
        const keys = sources.map((_, level) => seen.key(all[next], level));
        const bucket = keyed.bucketOf(parents[i], keys);
        if (count(bucket) === 0) buckets.push(bucket);
      }
    });
  };

  return keyed.aggregator((parents) => {
    const groups = keyed.countedIn(parents, filters).map((buckets) => buckets.filter((b) => count(b) >= least));
    if (params.minDocCount === 0) addEmpty(groups, parents);
    const compare = bucketComparator(aggregation, params.order, {
      count,
      byKey: byLevels(sources.length, (bucket, level) => keyed.rank(bucket, level)),
      metric(path) {
        const buckets = groups.flat();
        const values = new Float64Array(keyed.table.size);
        measure(keyed.children.aggregators, path, buckets).forEach((value, i) => (values[buckets[i]] = value));
        return (bucket) => values[bucket];
      },
    });
    const winners = groups.map((buckets) => firstBuckets(buckets, size, compare));
    const lists = keyed.lists(winners, (all) => {
      const columns = sources.map((_, level) => keyed.bucketKeys(all, level));
      job.budget.build(weigh(columns));
      return all.map((_, i) => pack(columns.map((column) => column[i])));
    });
    return lists.map((buckets, i) => ({
      formats: sources.map(({ reader }) => reader.values.format),
      buckets,
      otherCount: total(groups[i]) - total(winners[i]),
      error: shardError(params.order, buckets.counts, size),
      excused: undefined,
    }));
  });
}
