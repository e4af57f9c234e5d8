import { isContainer, stringify, type Json } from "./json.js";

const CLAUSES = ["query", "must", "filter", "should", "must_not", "queries", "positive", "negative"];
/** Without these the answer would no longer be determined. */
const KEPT = ["shard_size", "percents", "_source", "field"];
const BATCH = 8;

/** What could stand in this value's place: the clauses of a compound query, or the children of an aggregation. */
function parts(json: Json): Json[] {
  return Object.values<Json>(json)
    .filter(isContainer)
    .flatMap((options) => [...CLAUSES, "aggs"].flatMap((name) => options[name] ?? []))
    .filter(isContainer);
}

function* simpler(json: Json): Generator<Json> {
  if (!isContainer(json)) return;
  const isList = Array.isArray(json);
  const entries = Object.entries<Json>(json);
  const rebuild = (from: [string, Json][]): Json =>
    isList ? from.map(([, value]) => value) : Object.fromEntries(from);
  yield* parts(json);
  for (const [key, value] of entries) {
    const isKept =
      KEPT.includes(key) ||
      (json.order && /^_(first|last)$/.test(json.missing) && ["order", "missing"].includes(key)) ||
      value === "id" ||
      (key === "sort" && json.collapse);
    if (!isKept && entries.length > 1) yield rebuild(entries.filter(([other]) => other !== key));
  }
  for (const [key, value] of entries) {
    if (key === "percents") continue;
    for (const smaller of simpler(value))
      yield rebuild(entries.map((entry) => (entry[0] === key ? [key, smaller] : entry)));
  }
}

/** The smallest request found that still fails. `fail` says of each request whether it does. */
export async function shrink(request: Json, fail: (requests: Json[]) => Promise<boolean[]>): Promise<Json> {
  const candidates = [...simpler(request)].sort((a, b) => stringify(a).length - stringify(b).length);
  for (let start = 0; start < candidates.length; start += BATCH) {
    const found = (await fail(candidates.slice(start, start + BATCH))).indexOf(true);
    if (found >= 0) return shrink(candidates[start + found], fail);
  }
  return request;
}
