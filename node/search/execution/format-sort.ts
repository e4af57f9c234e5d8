import type { Json } from "../../base/json.js";
import type { ShardContext } from "../shard-context.js";
import type { SortKey, SortValue } from "../sort.js";
import { isName } from "./ranking/name-key.js";
import { sortedField } from "./ranking/sorted-field.js";
import { shortestFloat } from "./shortest-float.js";

/** Turns the sort values of one shard's hits into the `sort` of a response, which `search_after` takes back. */
export function formatSortValues(
  context: ShardContext,
  sort: readonly SortKey[],
): (values: readonly SortValue[]) => Json[] {
  const formatters = sort.map((key): ((value: SortValue) => Json) => {
    if (key.field === "_score") return (score) => shortestFloat(score as number);
    if (key.field === "_doc" || key.field === "_shard_doc") return (doc) => doc as number;
    if (key.script?.type === "string" || isName(key)) return (text) => Buffer.from(text as Uint8Array).toString();
    if (key.script) return (number) => (Number.isFinite(number) ? (number as number) : String(number));
    if (key.distance) return (distance) => (distance === Infinity ? "Infinity" : (distance as number));
    return sortedField(context, key).formatter();
  });
  return (values) => formatters.map((format, i) => format(values[i]));
}
