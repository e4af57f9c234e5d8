/** Queries that need other documents, which the coordinator fetches once for all shards. */
import { illegalArgument } from "../../base/errors.js";
import { parseJson } from "../../base/json.js";
import { parseGeometry, type Geometry } from "../../mapping/geo/geometry.js";
import { collectValues } from "../../mapping/source/collect-values.js";
import type { LikedDocument } from "../similar/liked.js";
import { allQueries } from "./query-kinds.js";
import type { GeoShapeQuery, Query, TermsLookup } from "./query.js";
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

function indexedShapes(query: Query): GeoShapeQuery[] {
  return allQueries(query).flatMap((inner) => (inner.kind === "geo_shape" && "index" in inner.geometry ? inner : []));
}

function shapeIn(source: Uint8Array | undefined, { id, path }: TermsLookup): Geometry {
  if (!source) throw illegalArgument(`Shape with ID [${id}] not found`);
  const shapes = collectValues(parseJson(source), path, []).filter((value) => value !== null);
  if (shapes.length !== 1)
    throw illegalArgument(`Shape with name [${id}] found, but it must have one shape at [${path}]`);
  return parseGeometry(shapes[0], true);
}

export function lookupsIn(query: Query): DocumentLookup[] {
  return [
    ...pendingLookups(query).map(({ values }) => values as TermsLookup),
    ...likedDocuments(query).map(({ index, id, routing }) => ({ index, id: id!, routing, isOptional: true })),
    ...indexedShapes(query).map(({ geometry }) => geometry as TermsLookup),
  ];
}

/** Changes the query in place. `nextSource` gives the documents that `lookupsIn` asked for, in its order. */
export function fillLookups(query: Query, nextSource: () => Uint8Array | undefined): void {
  resolveTermsLookups(query, nextSource);
  for (const liked of likedDocuments(query)) {
    const source = nextSource();
    liked.source = source ? Buffer.from(source).toString() : "{}";
  }
  for (const shape of indexedShapes(query)) shape.geometry = shapeIn(nextSource(), shape.geometry as TermsLookup);
}
