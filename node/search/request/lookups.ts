/** `terms` queries whose values are in another document, which the coordinator fetches once for all shards. */
import { queriesIn } from "../aggregations/parse-aggregations.js";
import type { Query, TermsLookup } from "../query/query.js";
import { pendingLookups, resolveTermsLookups } from "../query/terms-lookup.js";
import { parseSearchRequest } from "./search-request.js";
import type { SearchQueries, SearchSource } from "./search-source.js";

function listed({ query, postFilter, aggregations, rescorers }: SearchQueries): Query[] {
  return [
    query,
    ...(postFilter ? [postFilter] : []),
    ...queriesIn(aggregations),
    ...rescorers.map((each) => each.query),
  ];
}

export function findLookups(source: SearchSource): TermsLookup[] {
  return listed(parseSearchRequest(source))
    .flatMap((query) => pendingLookups(query))
    .map(({ values }) => values as TermsLookup);
}

/** `documents` are the sources that `findLookups` asked for, in its order. */
export function applyLookups(source: SearchSource, documents: readonly (Uint8Array | undefined)[]): SearchQueries {
  const { query, postFilter, aggregations, rescorers } = parseSearchRequest(source);
  let next = 0;
  for (const each of listed({ query, postFilter, aggregations, rescorers }))
    resolveTermsLookups(each, () => documents[next++]);
  return { query, postFilter, aggregations, rescorers };
}
