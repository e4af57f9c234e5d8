/** Moments and covariances in one pass, by Pébay's formulas for updating and joining them. */
import { illegalArgument, parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { sum } from "../../../base/sum.js";
import { currentBudget } from "../../query-budget.js";
import type { AggregationType } from "../aggregation.js";
import { documentValues } from "../values/document-values.js";
import { parseFieldParams, resolveField, type FieldParams } from "../values/field-values.js";
import { perDocument } from "./per-document.js";
import { asJson } from "./stats.js";

interface MatrixParams {
  readonly sources: readonly FieldParams[];
  readonly mode: keyof typeof MODES;
}

/** `m2` to `m4` are sums of powers of the distance from the mean. */
interface Moments {
  sum: number;
  mean: number;
  m2: number;
  m3: number;
  m4: number;
  /** With each earlier field: the sum of the products of those distances. */
  products: number[];
}

interface MatrixPart {
  count: number;
  readonly fields: readonly Moments[];
}

/** Makes one number of a document's values, which are ascending. */
const MODES = {
  avg: (values: readonly number[]) => sum(values) / values.length,
  min: (values: readonly number[]) => values[0],
  max: (values: readonly number[]) => values.at(-1)!,
  sum,
  median: (values: readonly number[]) => (values[(values.length - 1) >> 1] + values[values.length >> 1]) / 2,
};

export const matrixStats: AggregationType<MatrixParams, MatrixPart> = {
  buckets: "none",

  parse(fields, { name }) {
    if (fields.any("script") !== undefined) {
      throw parsingError(`Unexpected token [script] in [${name}]. Multi-field aggregations do not support scripts.`);
    }
    const names = [...new Set(fields.strings("fields") ?? fields.missing("fields"))];
    if (names.length === 0) throw illegalArgument(`[fields] must not be empty: [${name}]`);
    const missing = new JsonFields(fields.any("missing") ?? {}, "missing", fields.fail);
    return {
      sources: names.map((field) =>
        parseFieldParams(new JsonFields({ field, missing: missing.any(field) }, "missing", fields.fail)),
      ),
      mode: fields.choice("mode", ["avg", "min", "max", "sum", "median"]) ?? "avg",
    };
  },

  aggregator({ params: { sources, mode } }, job) {
    const readers = sources.map((source) => documentValues(job, resolveField(job, source, "matrix_stats", "number")));
    return perDocument(job, {
      bytes: partBytes(sources.length),
      start: (): MatrixPart => ({
        count: 0,
        fields: sources.map((_, i) => ({
          sum: 0,
          mean: 0,
          m2: 0,
          m3: 0,
          m4: 0,
          products: new Array<number>(i).fill(0),
        })),
      }),
      add(part, address) {
        const values = readers.map((read) => read(address, 0).map(Number));
        if (values.every(({ length }) => length > 0)) addRow(part, values.map(MODES[mode]));
      },
      finish: (part) => part,
    });
  },

  reduce({ params }, parts) {
    currentBudget().build(partBytes(params.sources.length));
    return parts.reduce(join);
  },

  render({ params: { sources } }, { count, fields }) {
    if (count === 0) return { doc_count: 0 };
    currentBudget().build(16 * partBytes(sources.length));
    const covariance = (a: number, b: number): number =>
      (a === b ? fields[a].m2 : fields[Math.max(a, b)].products[Math.min(a, b)]) / (count - 1);
    const correlation = (a: number, b: number): number =>
      a === b ? 1 : covariance(a, b) / (Math.sqrt(covariance(a, a)) * Math.sqrt(covariance(b, b)));
    const row = (a: number, cell: typeof covariance): Json =>
      asJson(Object.fromEntries(sources.map(({ field }, b) => [field!, cell(a, b)])));
    const rows = fields.map(({ mean, m2, m3, m4 }, a) => ({
      name: sources[a].field,
      count,
      ...asJson({
        mean,
        variance: covariance(a, a),
        skewness: (Math.sqrt(count) * m3) / m2 ** 1.5,
        kurtosis: (count * m4) / (m2 * m2),
      }),
      covariance: row(a, covariance),
      correlation: row(a, correlation),
    }));
    const slots = 2 ** Math.max(4, Math.ceil(Math.log2(rows.length / 0.75)));
    return { doc_count: count, fields: rows.sort((a, b) => slotOf(a.name!, slots) - slotOf(b.name!, slots)) };
  },
};

/** A name's place in a Java hash table. Elasticsearch lists the fields in that order, and clients index the list. */
function slotOf(name: string, slots: number): number {
  let hash = 0;
  for (let i = 0; i < name.length; i++) hash = (Math.imul(hash, 31) + name.charCodeAt(i)) | 0;
  return (hash ^ (hash >>> 16)) & (slots - 1);
}

function partBytes(fields: number): number {
  return 100 + 200 * fields + 4 * fields * fields;
}

function addRow(part: MatrixPart, row: readonly number[]): void {
  const n = ++part.count;
  const deltas = part.fields.map((field, i) => row[i] * n - (field.sum += row[i]));
  part.fields.forEach((field, i) => {
    const { m2, m3, products } = field;
    const distance = row[i] - field.mean;
    const step = distance / n;
    const gain = distance * step * (n - 1);
    field.mean += step;
    field.m2 += gain;
    field.m3 += gain * step * (n - 2) - 3 * step * m2;
    field.m4 += gain * (step * step) * (n * n - 3 * n + 3) + 6 * (step * step) * m2 - 4 * step * m3;
    for (let j = 0; n > 1 && j < i; j++) products[j] += (1 / (n * (n - 1))) * deltas[i] * deltas[j];
  });
}

function join(first: MatrixPart, second: MatrixPart): MatrixPart {
  const [nA, nB] = [first.count, second.count];
  if (nA === 0 || nB === 0) return nA === 0 ? second : first;
  const n = nA + nB;
  const deltas = first.fields.map((a, i) => second.fields[i].sum / nB - a.sum / nA);
  const fields = first.fields.map((a, i): Moments => {
    const b = second.fields[i];
    const d = b.mean - a.mean;
    return {
      sum: a.sum + b.sum,
      mean: (nA * a.mean + nB * b.mean) / n,
      m2: a.m2 + b.m2 + (d * d * nA * nB) / n,
      m3: a.m3 + b.m3 + (d ** 3 * nA * nB * (nA - nB)) / n ** 2 + (3 * d * (nA * b.m2 - nB * a.m2)) / n,
      m4:
        a.m4 +
        b.m4 +
        (d ** 4 * nA * nB * (nA * nA - nA * nB + nB * nB)) / n ** 3 +
        (6 * d * d * (nA * nA * b.m2 + nB * nB * a.m2)) / n ** 2 +
        (4 * d * (nA * b.m3 - nB * a.m3)) / n,
      products: a.products.map((own, j) => own + (b.products[j] + ((nA * nB) / n) * deltas[i] * deltas[j])),
    };
  });
  return { count: n, fields };
}
