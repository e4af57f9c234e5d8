import { JsonFields } from "../../base/json-fields.js";
import { parseJson, type Json, type JsonObject } from "../../base/json.js";
import type { FetchHits } from "../aggregations/shard-job.js";
import type { SearchQueries } from "../request/search-source.js";
import type { ShardContext } from "../shard-context.js";
import { parseFetchOptions } from "./fetch-options.js";
import { HitFetcher } from "./hit-fetcher.js";

/** Fetches for `top_hits`. A hit's `_source` stays bytes, which `ResponseWriter.raw` takes. */
export function topHitsFetcher(context: ShardContext, queries: SearchQueries): FetchHits {
  const fetchers = new Map<JsonObject, HitFetcher>();
  return (options, addresses) => {
    let fetcher = fetchers.get(options);
    if (!fetcher) {
      const fields = new JsonFields(options, "top_hits");
      const parsed = parseFetchOptions(fields);
      fields.finish();
      fetcher = new HitFetcher(context, parsed, queries);
      fetchers.set(options, fetcher);
    }
    return fetcher.fetch(addresses).map(({ identity, metadata, source, sections }) => ({
      ...(parseJson(`{${identity},"_score":null${metadata},"_source":null${sections}}`) as JsonObject),
      _source: source as Json | undefined,
    }));
  };
}
