import { systemClock } from "../../node/base/clock.js";
import type { Json } from "../../node/base/json.js";
import { withScratch } from "../../node/kernels/heap.js";
import { Deadline } from "../../node/search/deadline.js";
import { runSearch } from "../../node/search/execution/run-search.js";
import type { Plan } from "../../node/search/plan.js";
import { parseQuery } from "../../node/search/query/parse-query.js";
import { planQuery } from "../../node/search/query/plan-query.js";
import type { ShardContext } from "../../node/search/shard-context.js";
import type { ShardReader } from "../../node/search/shard-reader.js";

export function contextFor(reader: ShardReader): ShardContext {
  return { reader, now: Date.parse("2024-03-10T12:00:00Z"), deadline: new Deadline(systemClock, Infinity) };
}

/** The query is cloned on its way, as it is between threads. */
export function planOf(reader: ShardReader, query: Json): Plan {
  return withScratch(() => planQuery(structuredClone(parseQuery(query)), contextFor(reader)));
}

/** Every match's score by its id. */
export function scoresOf(reader: ShardReader, query: Json): Record<string, number> {
  const options = { size: 10_000, sort: [], trackTotalHits: Infinity, trackScores: true };
  const { hits } = withScratch(() => runSearch(contextFor(reader), planOf(reader, query), options));
  return Object.fromEntries(hits.map((hit) => [reader.segments[hit.segment].segment.document(hit.doc).id, hit.score]));
}

/** Ascending. */
export function idsOf(reader: ShardReader, query: Json): number[] {
  return Object.keys(scoresOf(reader, query)).map(Number);
}

export function refusal(message: string, type: unknown = expect.any(String)) {
  return expect.objectContaining({ status: 400, type, message: expect.stringContaining(message) });
}
