import type { Numeric } from "../../../mapping/field-type.js";
import type { AggregationType } from "../aggregation.js";
import { mergeBuckets, type BucketList } from "../buckets/bucket-list.js";
import { firstBuckets } from "../buckets/bucket-order.js";
import { KeyedBuckets } from "../buckets/keyed-buckets.js";
import { countReader } from "../buckets/terms-params.js";
import { compareKeys, type BucketKey } from "../values/key-format.js";
import { termKeys } from "../values/term-keys.js";
import { cellValues, geohashes, geotiles, parseGridParams, type Grid, type GridParams } from "./grids.js";
import { parsePointParams, type PointParams } from "./points.js";

interface GeoGridParams extends GridParams, PointParams {
  readonly size: number;
  readonly shardSize: number;
}

export const geohashGrid = gridType(geohashes);
export const geotileGrid = gridType(geotiles);

function gridType(grid: Grid): AggregationType<GeoGridParams, { readonly buckets: BucketList<BucketKey> }> {
  return {
    buckets: "many",

    parse(fields, position) {
      const atLeast = countReader(fields, position);
      const size = atLeast("size", 1) ?? 10_000;
      const shardSize = Math.max(size, atLeast("shard_size", 1) ?? Math.floor(size * 1.5 + 10));
      return { ...parsePointParams(fields), ...parseGridParams(grid, fields), size, shardSize };
    },

    aggregator(aggregation, job, parent) {
      const { params } = aggregation;
      const keyed = new KeyedBuckets(aggregation, job, parent, [termKeys(job, cellValues(job, grid, params))]);
      const compare = (a: number, b: number): number =>
        keyed.table.count(b) - keyed.table.count(a) || compareKeys(keyed.rank(b), keyed.rank(a));
      const size = parent.isFinal ? params.size : params.shardSize;
      return keyed.aggregator((parents) => {
        const winners = keyed.countedIn(parents).map((buckets) => firstBuckets(buckets, size, compare));
        return keyed.lists(winners).map((buckets) => ({ buckets }));
      });
    },

    reduce(aggregation, parts) {
      const lists = parts.map((part) => part.buckets);
      return { buckets: mergeBuckets(aggregation, lists).buckets };
    },

    layout({ params }, { buckets }) {
      const { keys, counts } = buckets;
      const all = keys.map((_, i) => i);
      const label = (row: number): string => grid.name(keys[row] as Numeric, params.precision);
      return {
        buckets,
        rows: firstBuckets(all, params.size, (a, b) => counts[b] - counts[a] || compareKeys(keys[b], keys[a])),
        head: (row) => ({ key: label(row), doc_count: counts[row] }),
        label,
      };
    },
  };
}
