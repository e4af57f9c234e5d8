import { systemClock } from "../../node/base/clock.js";
import { withScratch } from "../../node/kernels/heap.js";
import { Deadline } from "../../node/search/deadline.js";
import { parseSearchRequest } from "../../node/search/request/search-request.js";
import type { ShardReader } from "../../node/search/shard-reader.js";
import { fetchPhase } from "../../node/shards/search/fetch-phase.js";
import { queryPhase } from "../../node/shards/search/query-phase.js";

/** The hits of a search of one shard, as a client reads them. */
export function fetchHits(reader: ShardReader, body: object): ReturnType<typeof JSON.parse> {
  const source = { api: "search", body: JSON.stringify(body), overrides: undefined } as const;
  const context = { reader, now: 0, deadline: new Deadline(systemClock, Infinity) };
  const task = { readerId: 0, search: { source, now: 0 }, position: 0, startedAt: 0, flag: 0 };
  const work = { task, request: parseSearchRequest(source), context, fetchContext: context };
  const { json } = withScratch(() => fetchPhase(work, queryPhase(work, true).hits));
  return JSON.parse(`[${Buffer.from(json.subarray(1)).toString()}]`);
}
