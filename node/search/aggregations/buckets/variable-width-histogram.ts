/** A shard cuts its values into cells of about equal counts. The cells whose means are nearest are then joined. */
import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { f64 } from "../../../kernels/heap.js";
import type { AggregationType, Aggregator, BoundAggregation, Parent } from "../aggregation.js";
import { digestAggregator } from "../metrics/digest-aggregator.js";
import type { Digest } from "../metrics/digest.js";
import { asStrings } from "../metrics/stats.js";
import type { ShardJob } from "../shard-job.js";
import { needsScores } from "../siblings.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { commonFormat, type KeyFormat } from "../values/key-format.js";
import { roundedKeys } from "../values/number-keys.js";
import { readerFor } from "../values/reader-for.js";
import { mergeBuckets, pickBuckets, type BucketList } from "./bucket-list.js";
import { KeyedBuckets } from "./keyed-buckets.js";
import { Recording } from "./recording.js";
import { termLabel } from "./term-heads.js";
import { countReader } from "./terms-params.js";

interface VariableParams extends FieldParams {
  readonly target: number;
  readonly shardSize: number;
}

/** Of a bucket's values. */
interface Cluster {
  count: number;
  sum: number;
  min: number;
  max: number;
}

interface VariablePart {
  readonly format: KeyFormat;
  readonly buckets: BucketList<Cluster>;
}

const SINGLE_BUCKETS = ["filter", "global", "missing", "nested", "reverse_nested", "sampler", "diversified_sampler"];
const COMPRESSION = 500;

export const variableWidthHistogram: AggregationType<VariableParams, VariablePart> = {
  buckets: "many",

  parse(fields, position) {
    if (!position.ancestors.every((typeName) => SINGLE_BUCKETS.includes(typeName))) {
      throw illegalArgument(
        "[variable_width_histogram] cannot be nested inside an aggregation that collects more than a single bucket.",
      );
    }
    const atLeast = countReader(fields, position);
    const target = atLeast("buckets", 1) ?? 10;
    // All values shape the cells, not only the first few.
    atLeast("initial_buffer", 1);
    return {
      ...parseFieldParams(fields),
      target,
      shardSize: Math.max(target, atLeast("shard_size", 1) ?? 50 * target),
    };
  },

  aggregator: variableAggregator,

  reduce: (aggregation, parts) => ({
    format: commonFormat(parts),
    buckets: joinNearest(aggregation, parts, aggregation.params.shardSize),
  }),

  layout(aggregation, part) {
    const buckets = joinNearest(aggregation, [part], aggregation.params.target);
    const { keys, counts } = buckets;
    // Shards cut at different places, so neighbours may overlap. They then meet halfway.
    const border = (before: Cluster | undefined, after: Cluster | undefined): number | undefined =>
      before && after && after.min < before.max ? (before.max + after.min) / 2 : undefined;
    return {
      buckets,
      rows: keys.map((_, i) => i),
      head(i) {
        const min = border(keys[i - 1], keys[i]) ?? keys[i].min;
        const values = { min, key: mean(keys[i]), max: border(keys[i], keys[i + 1]) ?? keys[i].max };
        return { ...values, ...asStrings(values, part.format), doc_count: counts[i] };
      },
      label: (i) =>
        termLabel({ ...part.format, family: part.format.family === "date" ? "date" : "float" }, mean(keys[i])),
    };
  },
};

function variableAggregator(
  aggregation: BoundAggregation<VariableParams>,
  job: ShardJob,
  parent: Parent,
): Aggregator<VariablePart> {
  const { params, typeName } = aggregation;
  const values = resolveField(job, params, typeName, "number");
  const digests = digestAggregator({ ...aggregation, params: { ...params, compression: COMPRESSION } }, job);
  const recording = new Recording(job, needsScores([aggregation]));
  return {
    open: (segment) => digests.open(segment),
    collect(batch) {
      recording.add(job.openSegment, batch);
      digests.collect(batch);
    },
    partials(parents) {
      const edges = cellEdges(digests.partials([0])[0].digest, params.shardSize);
      job.addBuckets(4 * edges.length);
      const clusters = edges.map((): Cluster => ({ count: 0, sum: 0, min: Infinity, max: -Infinity }));
      const reader = readerFor(job, values);
      const source = roundedKeys(job, reader, {
        round: (value) => edges[cellOf(edges, value)],
        next: (start) => edges[cellOf(edges, start) + 1] ?? Infinity,
        interval: Infinity,
        origin: undefined,
      });
      const keyed = new KeyedBuckets(aggregation, job, { ...parent, isFinal: false }, [source], false);
      recording.replay({
        open: (segment) => keyed.open(segment),
        collect(batch) {
          keyed.collect(batch);
          reader.read(batch, ({ docs: { count } }, indexes) => {
            const first = reader.doubles(indexes, count) >> 3;
            for (const value of f64.subarray(first, first + count)) {
              absorb(clusters[cellOf(edges, value)], { count: 1, sum: value, min: value, max: value });
            }
          });
        },
        close: () => keyed.close(),
      });
      return keyed.lists(keyed.countedIn(parents)).map((list) => ({
        format: values.format,
        buckets: { ...list, keys: list.keys.map((start) => clusters[cellOf(edges, Number(start))]) },
      }));
    },
  };
}

/** Where at most `size` cells start, ascending. */
function cellEdges({ count, means, weights }: Digest, size: number): number[] {
  const edges = [-Number.MAX_VALUE];
  const share = new Set(means).size <= size ? 0 : count / size;
  for (let i = 1, before = weights[0]; i < means.length; before += weights[i++]) {
    if (means[i] > means[i - 1] && before >= edges.length * share) edges.push(means[i]);
  }
  return edges;
}

function cellOf(edges: readonly number[], value: number): number {
  let low = 0;
  for (let high = edges.length; high - low > 1;) {
    const middle = (low + high) >>> 1;
    if (edges[middle] <= value) low = middle;
    else high = middle;
  }
  return low;
}

function mean({ sum, count }: Cluster): number {
  return sum / count;
}

function absorb(into: Cluster, other: Cluster): void {
  into.count += other.count;
  into.sum += other.sum;
  into.min = Math.min(into.min, other.min);
  into.max = Math.max(into.max, other.max);
}

/** At most `size` buckets, ascending. */
function joinNearest(aggregation: BoundAggregation, parts: readonly VariablePart[], size: number): BucketList<Cluster> {
  const all = parts.flatMap(({ buckets }) => buckets.keys).sort((a, b) => mean(a) - mean(b));
  let groups = all.map((cluster) => ({ ...cluster, members: [cluster] }));
  for (;;) {
    checkpoint();
    const gaps = groups.slice(1).map((group, i) => mean(group) - mean(groups[i]));
    const order = gaps.map((_, i) => i).sort((a, b) => gaps[a] - gaps[b]);
    // Far from the goal, many gaps are closed in one round.
    const closing = Math.max(Math.ceil((groups.length - size) / 16), gaps.filter((gap) => gap === 0).length);
    if (closing <= 0) break;
    const closed = new Set(order.slice(0, closing));
    let [current] = groups;
    groups = groups.filter((group, i) => {
      if (!closed.has(i - 1)) return (current = group);
      absorb(current, group);
      for (const member of group.members) current.members.push(member);
      return false;
    });
  }
  const placeOf = new Map(groups.flatMap(({ members }, place) => members.map((member) => [member, place] as const)));
  const lists = parts.map(({ buckets }) => ({ ...buckets, keys: buckets.keys.map((key) => placeOf.get(key)!) }));
  const { buckets } = mergeBuckets(aggregation, lists);
  const order = buckets.keys.map((_, i) => i).sort((a, b) => buckets.keys[a] - buckets.keys[b]);
  return { ...pickBuckets(buckets, order), keys: groups.map(({ count, sum, min, max }) => ({ count, sum, min, max })) };
}
