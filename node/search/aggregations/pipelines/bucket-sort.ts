import { illegalArgument, validationError } from "../../../base/errors.js";
import { parseSort } from "../../execution/parse-sort.js";
import type { PipelineType, ShownBuckets } from "../aggregation.js";
import { compareKeys, type BucketKey } from "../values/key-format.js";
import { isValue, valuesAlong, type GapPolicy } from "./buckets-path.js";
import { parseGapPolicy } from "./pipeline-params.js";

interface BucketSortParams {
  readonly sort: readonly { readonly field: string; readonly descending: boolean }[];
  readonly from: number;
  readonly size: number;
  readonly gapPolicy: GapPolicy;
}

export const bucketSort: PipelineType<BucketSortParams> = {
  parent: "buckets",
  paths: ({ sort }) => sort.map(({ field }) => field),

  parse(fields, { name }) {
    const sort = parseSort(fields.any("sort"));
    const from = fields.integer("from") ?? 0;
    const size = fields.integer("size") ?? Infinity;
    if (from < 0) throw illegalArgument(`[from] must be a non-negative integer: [${from}]`);
    if (size < 1) throw illegalArgument(`[size] must be a positive integer: [${size}]`);
    if (sort.length === 0 && from === 0 && size === Infinity) {
      throw validationError(
        `[${name}] is configured to perform nothing. Please set either of [sort, size, from] to use bucket_sort`,
      );
    }
    return { sort, from, size, gapPolicy: parseGapPolicy(fields) };
  },

  run({ sort, from, size, gapPolicy }, shown) {
    const columns = sort.map(({ field }) =>
      field === "_key"
        ? keysOf(shown)
        : valuesAlong(shown, field, gapPolicy).map((value) => (isValue(value) ? value : undefined)),
    );
    const compare = (a: number, b: number): number =>
      columns.reduce(
        (order, column, i) => order || (sort[i].descending ? -1 : 1) * compareKeys(column[a]!, column[b]!),
        0,
      );
    const kept = shown.rows.map((_, i) => i).filter((i) => columns.every((column) => column[i] !== undefined));
    return {
      rows: kept
        .sort(compare)
        .slice(from, from + size)
        .map((i) => shown.rows[i]),
    };
  },
};

/** The rows of a composite are in the order of its keys already. */
function keysOf({ rows, layout }: ShownBuckets): BucketKey[] {
  return rows.map((row) => {
    const { key = layout.label(row) } = layout.head(row);
    return Array.isArray(key) ? layout.label(row) : typeof key === "object" ? row : (key as BucketKey);
  });
}
