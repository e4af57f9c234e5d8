import type { Corpus } from "./corpus.js";
import { under, type Json } from "./json.js";

/** Elasticsearch names in `_ignored` the keywords that were too long. OpenSearch does not, so they are worked out here. */
export function addIgnored(response: Json, corpus: Corpus): void {
  const hits = under(response, "hits").filter(Array.isArray).flat();
  for (const hit of hits.filter(({ _nested }) => !_nested)) {
    const names = corpus.ignored.get(hit._id)!;
    if (names.length > 0) hit._ignored = names;
  }
}
