/** Queries that need other documents, which the coordinator fetches once for all shards. */
import type { LikedDocument } from "../similar/liked.js";
import { allQueries } from "./query-kinds.js";
import type { Query, TermsLookup } from "./query.js";
import { pendingLookups, resolveTermsLookups } from "./terms-lookup.js";

/** A document that a query needs. */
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

export function lookupsIn(query: Query): DocumentLookup[] {
  return [
    ...pendingLookups(query).map(({ values }) => values as TermsLookup),
    ...likedDocuments(query).map(({ index, id, routing }) => ({ index, id: id!, routing, isOptional: true })),
  ];
}

/** Changes the query in place. `nextSource` gives the documents that `lookupsIn` asked for, in its order. */
export function fillLookups(query: Query, nextSource: () => Uint8Array | undefined): void {
  resolveTermsLookups(query, nextSource);
  for (const liked of likedDocuments(query)) {
    const source = nextSource();
    liked.source = source ? Buffer.from(source).toString() : "{}";
  }
}
