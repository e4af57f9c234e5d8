import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { parseSort } from "../execution/parse-sort.js";
import { kindOf } from "../query/query-kinds.js";
import type { JoiningQuery, Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { SortKey } from "../sort.js";
import { parseFetchOptions, type FetchOptions } from "./fetch-options.js";

const WINDOW_SETTING = "index.max_inner_result_window";

export interface InnerHitsOptions {
  readonly name: string;
  readonly from: number;
  readonly size: number;
  readonly sort: readonly SortKey[];
  readonly trackScores: boolean;
  readonly fetch: FetchOptions;
}

/** The `inner_hits` of one query, and those of the queries inside it. */
export interface InnerHits extends InnerHitsOptions {
  readonly owner: JoiningQuery;
  readonly inner: readonly InnerHits[];
}

/** Leaves it to the caller to refuse other keys. */
export function parseInnerHits(fields: JsonFields, defaultName: string): InnerHitsOptions {
  const [from, size] = [fields.integer("from") ?? 0, fields.integer("size") ?? 3];
  if (from < 0 || size < 0) throw illegalArgument(`illegal ${from < 0 ? "from" : "size"} value, at least 0 or higher`);
  fields.boolean("ignore_unmapped");
  return {
    name: fields.string("name") ?? defaultName,
    from,
    size,
    sort: parseSort(fields.any("sort")),
    trackScores: fields.boolean("track_scores") ?? false,
    fetch: parseFetchOptions(fields),
  };
}

export function findInnerHits(queries: readonly Query[]): InnerHits[] {
  const found: InnerHits[] = [];
  collectInnerHits(queries, found);
  if (found.length > 1) checkNames(found);
  return found;
}

export function checkNames(all: readonly InnerHitsOptions[]): void {
  const names = new Set<string>();
  for (const { name } of all) {
    if (names.has(name)) throw illegalArgument(`[inner_hits] already contains an entry for key [${name}]`);
    names.add(name);
  }
}

function collectInnerHits(queries: readonly Query[], found: InnerHits[]): void {
  for (const query of queries) {
    if (query.kind === "bool") collectInnerHits([...query.must, ...query.filter, ...query.should], found);
    else if (!("innerHits" in query)) collectInnerHits(kindOf(query).children?.(query) ?? [], found);
    else if (query.innerHits) found.push(innerHitsOf(query));
  }
}

function innerHitsOf(query: JoiningQuery): InnerHits {
  const fields = new JsonFields(query.innerHits, "inner_hits");
  const options = parseInnerHits(fields, query.kind === "nested" ? query.path : query.type);
  fields.finish();
  return { ...options, owner: query, inner: findInnerHits([query.query]) };
}

export function checkInnerWindow({ reader }: ShardContext, { name, from, size }: InnerHitsOptions): void {
  const limit = Number(reader.settings[WINDOW_SETTING] ?? 100);
  if (from + size <= limit) return;
  throw illegalArgument(
    `Inner result window is too large, the inner hit definition's [${name}]'s from + size must be less than or equal ` +
      `to: [${limit}] but was [${from + size}]. This limit can be set by changing the [${WINDOW_SETTING}] index level setting.`,
  );
}
