/** How the aggregations that have a bucket for each term show its key. */
import { currentBudget } from "../../query-budget.js";
import type { BucketJson, Layout } from "../aggregation.js";
import { checkComparable, commonFormat, doubleText, holdsTerms, keyJson, numberPrinter } from "../values/key-format.js";
import type { BucketKey, KeyFormat } from "../values/key-format.js";
import type { BucketList } from "./bucket-list.js";

export function termHeads(format: KeyFormat, { keys, counts }: BucketList<BucketKey>): Pick<Layout, "head" | "label"> {
  const budget = currentBudget();
  const print = holdsTerms(format) ? undefined : numberPrinter(format);
  return {
    head(row) {
      const key = keys[row];
      if (typeof key === "string") budget.build(2 * key.length);
      const bucket: BucketJson = { key: keyJson(format, key) };
      if (print && typeof key !== "string") bucket.key_as_string = print(key);
      bucket.doc_count = counts[row];
      return bucket;
    },
    label: (row) => termLabel(format, keys[row]),
  };
}

export function termLabel(format: KeyFormat, key: BucketKey): string {
  if (typeof key === "string") return keyJson(format, key) as string;
  return (numberPrinter(format) ?? (format.family === "float" ? doubleText : String))(key);
}

/** The letter with which `typed_keys` tells strings, doubles and longs apart. */
export function termsPrefix(format: KeyFormat): string {
  return holdsTerms(format) ? "s" : format.family === "float" ? "d" : "l";
}

/** The format for the terms of several shards. Throws if they cannot be compared. */
export function joinedFormat(
  name: string,
  parts: readonly { readonly format: KeyFormat; readonly buckets: BucketList<unknown> }[],
): KeyFormat {
  const filled = parts.filter(({ buckets }) => buckets.keys.length > 0);
  const formats = filled.map(({ format }) => format);
  checkComparable(name, formats);
  return commonFormat(filled.length > 0 ? filled : parts);
}
