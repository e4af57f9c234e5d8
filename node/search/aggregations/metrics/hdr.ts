/**
 * An HDR histogram cuts each stretch between two powers of two into equal cells, enough of them for some decimal
 * digits. It travels as a digest whose means are the starts of the cells that hold values.
 */
import { TrawlError } from "../../../base/errors.js";
import { f64, i32 } from "../../../kernels/heap.js";
import { currentBudget } from "../../query-budget.js";
import type { Aggregator, BoundAggregation } from "../aggregation.js";
import type { ShardJob } from "../shard-job.js";
import type { ValuesConsumer } from "../values/column-reader.js";
import { resolveField, type FieldParams } from "../values/field-values.js";
import { commonFormat } from "../values/key-format.js";
import { readerFor } from "../values/reader-for.js";
import type { DigestPart } from "./digest-aggregator.js";
import type { Digest } from "./digest.js";

/** Counts by the start of their cell. */
type Cells = Map<number, number>;

const [MAP_BYTES, CELL_BYTES] = [200, 56];
const word = new DataView(new ArrayBuffer(8));

export function hdrAggregator(
  { params, typeName }: BoundAggregation<FieldParams>,
  job: ShardJob,
  digits: number,
): Aggregator<DigestPart> {
  const reader = readerFor(job, resolveField(job, params, typeName, "number"));
  const perPower = cellsPerPower(digits);
  const states = new Map<number, Cells>();
  const add: ValuesConsumer = ({ docs: { count }, buckets, bucket }, indexes) => {
    const values = reader.doubles(indexes, count) >> 3;
    let bytes = 0;
    for (let i = 0; i < count; i++) {
      const own = buckets === 0 ? bucket : i32[(buckets >> 2) + i];
      let cells = states.get(own);
      if (!cells) {
        bytes += MAP_BYTES;
        states.set(own, (cells = new Map<number, number>()));
      }
      const start = cellStart(f64[values + i], perPower);
      const before = cells.get(start) ?? 0;
      if (before === 0) bytes += CELL_BYTES;
      cells.set(start, before + 1);
    }
    job.budget.hold(bytes);
  };
  return {
    open: (segment) => reader.open(segment),
    collect: (batch) => reader.read(batch, add),
    partials: (buckets) =>
      buckets.map((bucket) => ({
        format: reader.values.format,
        digest: asDigest(states.get(bucket) ?? new Map<number, number>()),
      })),
  };
}

export function reduceHdr(parts: readonly DigestPart[]): DigestPart {
  const cells: Cells = new Map();
  for (const { means, weights } of parts.map(({ digest }) => digest)) {
    currentBudget().expect(CELL_BYTES * (cells.size + means.length));
    means.forEach((start, i) => cells.set(start, (cells.get(start) ?? 0) + weights[i]));
  }
  return { format: commonFormat(parts), digest: asDigest(cells) };
}

/** The last value of the cell that holds the rank, in steps of the narrowest cell, as HdrHistogram answers. */
export function hdrPercentile({ count, means, weights }: Digest, percent: number, digits: number): number {
  if (count === 0) return NaN;
  const rank = Math.ceil((Math.min(percent, 100) / 100) * count * (1 - Number.EPSILON));
  let i = 0;
  for (let seen = weights[0]; seen < rank;) seen += weights[++i];
  if (percent === 0 || means[i] === 0) return means[i];
  const narrowest = powerBelow(means[0] === 0 ? means[1] : means[0]);
  return means[i] + (powerBelow(means[i]) - narrowest) / cellsPerPower(digits);
}

/** The share of the values in the cell of `value` and below. */
export function hdrRank({ count, means, weights }: Digest, value: number): number {
  return weights.reduce((sum, weight, i) => (means[i] <= value ? sum + weight : sum), 0) / count;
}

function asDigest(cells: Cells): Digest {
  currentBudget().build(24 * cells.size);
  const means = [...cells.keys()].sort((a, b) => a - b);
  const weights = means.map((start) => cells.get(start)!);
  return { count: weights.reduce((sum, weight) => sum + weight, 0), means, weights };
}

function cellsPerPower(digits: number): number {
  return 2 ** Math.ceil(Math.log2(10 ** digits));
}

function cellStart(value: number, perPower: number): number {
  if (!(value >= 0 && value < Infinity)) {
    throw new TrawlError(
      400,
      "array_index_out_of_bounds_exception",
      `[hdr] cannot record the value [${value}]; use [tdigest] for negative values`,
    );
  }
  const width = powerBelow(value) / perPower;
  return width === 0 ? 0 : Math.floor(value / width) * width;
}

/** The greatest power of two that is at most `value`. */
function powerBelow(value: number): number {
  word.setFloat64(0, value);
  word.setUint32(0, word.getUint32(0) & 0x7ff0_0000);
  word.setUint32(4, 0);
  return word.getFloat64(0);
}
