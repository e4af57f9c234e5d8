/** Queries that need other documents, which the coordinator fetches once for all shards. */
import { queriesIn } from "../aggregations/parse-aggregations.js";
import { allQueries } from "../query/query-kinds.js";
import type { Query, TermsLookup } from "../query/query.js";
import { pendingLookups, resolveTermsLookups } from "../query/terms-lookup.js";
import type { LikedDocument } from "../similar/liked.js";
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

/** A document that a search needs. */
export interface DocumentLookup extends Pick<TermsLookup, "id" | "routing"> {
  /** Nothing for the indices that are searched. */
  readonly index: string | undefined;
  /** Whether its index may be missing. */
  readonly isOptional?: boolean;
}

function likedDocuments(query: Query): LikedDocument[] {
  return allQueries(query)
    .flatMap((inner) => (inner.kind === "more_like_this" ? [...inner.like, ...inner.unlike] : []))
    .flatMap((liked) => (typeof liked !== "string" && liked.id !== undefined ? liked : []));
}

export function findLookups(source: SearchSource): DocumentLookup[] {
  return listed(parseSearchRequest(source)).flatMap((query) => [
    ...pendingLookups(query).map(({ values }) => values as TermsLookup),
    ...likedDocuments(query).map(({ index, id, routing }) => ({ index, id: id!, routing, isOptional: true })),
  ]);
}

/** `documents` are the sources that `findLookups` asked for, in its order. */
export function applyLookups(source: SearchSource, documents: readonly (Uint8Array | undefined)[]): SearchQueries {
  const { query, postFilter, aggregations, rescorers } = parseSearchRequest(source);
  let next = 0;
  for (const each of listed({ query, postFilter, aggregations, rescorers })) {
    resolveTermsLookups(each, () => documents[next++]);
    for (const liked of likedDocuments(each)) {
      const document = documents[next++];
      liked.source = document && Buffer.from(document).toString();
    }
  }
  return { query, postFilter, aggregations, rescorers };
}
