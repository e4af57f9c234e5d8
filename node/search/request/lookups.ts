/** The documents that a search's queries need. */
import { queriesIn } from "../aggregations/parse-aggregations.js";
import { fillLookups, lookupsIn, type DocumentLookup } from "../query/document-lookups.js";
import type { Query } from "../query/query.js";
import { parseSearchRequest, type SearchRequest } from "./search-request.js";
import type { ResolvedQueries, SearchSource } from "./search-source.js";

function listed({ query, postFilter, aggregations, rescorers, fetch }: SearchRequest): Query[] {
  return [
    query,
    ...(postFilter ? [postFilter] : []),
    ...queriesIn(aggregations),
    ...rescorers.map((each) => each.query),
    ...new Set(fetch.highlight.flatMap((each) => each.query ?? [])),
  ];
}

export function findLookups(source: SearchSource): DocumentLookup[] {
  return listed(parseSearchRequest(source)).flatMap(lookupsIn);
}

/** `documents` are the sources that `findLookups` asked for, in its order. */
export function applyLookups(source: SearchSource, documents: readonly (Uint8Array | undefined)[]): ResolvedQueries {
  const request = parseSearchRequest(source);
  let next = 0;
  for (const query of listed(request)) fillLookups(query, () => documents[next++]);
  const { query, postFilter, aggregations, rescorers, fetch } = request;
  return { query, postFilter, aggregations, rescorers, highlight: fetch.highlight };
}
