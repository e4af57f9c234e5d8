import { JsonFields } from "../../base/json-fields.js";
import { parseJson, type Json, type JsonObject } from "../../base/json.js";
import type { FetchHits } from "../aggregations/shard-job.js";
import type { ShardContext } from "../shard-context.js";
import { parseFetchOptions } from "./fetch-options.js";
import { HitFetcher, innerHitsJson, type HitOrigin } from "./hit-fetcher.js";

/** Fetches for `top_hits`. A hit's `_source` stays bytes, which `ResponseWriter.raw` takes. */
export function topHitsFetcher(context: ShardContext, origin: HitOrigin): FetchHits {
  const fetchers = new Map<JsonObject, HitFetcher>();
  return (options, addresses) => {
    let fetcher = fetchers.get(options);
    if (!fetcher) {
      const fields = new JsonFields(options, "top_hits");
      const parsed = parseFetchOptions(fields);
      fields.finish();
      fetcher = new HitFetcher(context, parsed, { ...origin, rescorers: [] });
      fetchers.set(options, fetcher);
    }
    return fetcher.fetch(addresses).map((hit) => ({
      ...(parseJson(
        `{${hit.identity},"_score":null${hit.metadata},"_source":null${hit.sections}${innerHitsJson(hit)}}`,
      ) as JsonObject),
      _source: hit.source as Json | undefined,
    }));
  };
}
