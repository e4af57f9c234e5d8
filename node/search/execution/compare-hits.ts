import { illegalArgument } from "../../base/errors.js";
import type { SortKey, SortValue } from "../sort.js";

export type SortValuesComparator = (a: readonly SortValue[], b: readonly SortValue[]) => number;

/** Orders the sort values of two hits, from any shards: negative if the first comes first, 0 for a tie. */
export function compareSortValues(sort: readonly SortKey[]): SortValuesComparator {
  return (a, b) => {
    for (let i = 0; i < sort.length; i++) {
      const order = compareValues(sort[i], a[i], b[i]);
      if (order !== 0) return order;
    }
    return 0;
  };
}

function compareValues(key: SortKey, a: SortValue, b: SortValue): number {
  if (a === b) return 0;
  if (a === null || b === null) return (a === null) === (key.missing === "_first") ? -1 : 1;
  let order: number;
  if (typeof a !== "object" && typeof b !== "object") order = a < b ? -1 : a > b ? 1 : 0;
  else if (typeof a === "object" && typeof b === "object") order = Buffer.compare(a, b);
  else throw illegalArgument(`Can't sort on field [${key.field}]; the field has incompatible sort types across shards`);
  return key.descending ? 0 - order : order;
}
