import { checkpoint } from "../../../base/checkpoint.js";
import { illegalArgument } from "../../../base/errors.js";
import { arcDistance, planeDistance } from "../../../mapping/geo/distance.js";
import { decodePoint } from "../../../mapping/geo/point.js";
import { isPointField } from "../../query/geo/geo-options.js";
import type { ShardContext } from "../../shard-context.js";
import type { DistanceSort, SortKey } from "../../sort.js";
import { ColumnValues } from "./column-values.js";
import { NestedChildren } from "./nested-children.js";
import { parseNumber, signed, type RankKey } from "./rank-key.js";

/** Ranks documents by how far their points are from some origins. One without a point is infinitely far. */
export function distanceKey(context: ShardContext, key: SortKey, sort: DistanceSort): RankKey {
  const { mapping, segments } = context.reader;
  const field = mapping.field(key.field);
  if (!field && !sort.ignoreUnmapped) {
    throw illegalArgument(`failed to find mapper for [${key.field}] for geo distance based sort`);
  }
  if (field && !isPointField(field)) {
    throw illegalArgument(`unable to apply geo distance sort to field [${key.field}] of type [${field.type}]`);
  }
  const nested = field && key.nested && new NestedChildren(context, key.nested);
  const measure = sort.onPlane ? planeDistance : arcDistance;
  const mode = key.mode ?? (key.descending ? "max" : "min");
  return {
    parse: (value) => parseNumber(key.field, value),
    priority: () => 0,
    forSegment(index) {
      const column = field && segments[index].segment.column(field.path);
      const values = column && new ColumnValues(column);
      const childrenOf = nested?.forSegment(index);
      return {
        rank(doc) {
          checkpoint();
          const lists = (childrenOf?.(doc) ?? [doc]).map((owner) => values?.all(owner) ?? []);
          const points = lists
            .filter((list) => list.length > 0)
            .slice(0, nested?.most)
            .flat()
            .map(decodePoint);
          const meters = points.flatMap((point) => sort.origins.map((origin) => measure(origin, point)));
          return signed(combine(meters, mode) / sort.metersPerUnit, key.descending);
        },
        best: () => -Infinity,
        worst: () => Infinity,
        toValue: (rank) => signed(rank, key.descending),
        toRank: (value) => signed(value as number, key.descending),
      };
    },
  };
}

function combine(distances: number[], mode: NonNullable<SortKey["mode"]>): number {
  if (distances.length <= 1) return distances[0] ?? Infinity;
  distances.sort((a, b) => a - b);
  if (mode === "min" || mode === "max") return distances.at(mode === "min" ? 0 : -1)!;
  const skipped = mode === "median" ? (distances.length - 1) >> 1 : 0;
  const middle = distances.slice(skipped, distances.length - skipped);
  return middle.reduce((sum, distance) => sum + distance) / middle.length;
}
