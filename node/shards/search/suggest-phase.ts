import { TimedOut } from "../../search/deadline.js";
import { HitFetcher } from "../../search/fetch/hit-fetcher.js";
import { parseQuery } from "../../search/query/parse-query.js";
import { planQuery } from "../../search/query/plan-query.js";
import { suggestOnShard } from "../../search/suggest/suggestions.js";
import type { JsonObject } from "../../base/json.js";
import type { SearchRequest } from "../../search/request/search-request.js";
import type { ShardContext } from "../../search/shard-context.js";
import type { ShardResult } from "./shard-result.js";

interface SuggestWork {
  readonly request: SearchRequest;
  readonly task: { readonly aliasFilter?: JsonObject };
  readonly context: ShardContext;
  readonly fetchContext: ShardContext;
}

/** Adds the shard's suggestions to what its query found. A completion's document is fetched at once. */
export function withSuggestions(
  { request, task, context, fetchContext }: SuggestWork,
  result: ShardResult,
): ShardResult {
  const origin = { query: parseQuery({ match_all: {} }) };
  try {
    const suggested = suggestOnShard(request.suggestions, {
      context,
      filter: task.aliasFilter && planQuery(parseQuery(task.aliasFilter), context),
      fetch: (addresses) => new HitFetcher(fetchContext, request.fetch, origin).fetch(addresses),
    });
    return { ...result, suggested };
  } catch (error) {
    if (error instanceof TimedOut) return { ...result, timedOut: true };
    throw error;
  }
}
