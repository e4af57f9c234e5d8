import { isArray, isObject, parseJson, type Json } from "../../base/json.js";
import type { Scalar } from "../../mapping/field-type.js";
import { allQueries } from "./query-kinds.js";
import type { Query, TermsLookup, TermsQuery } from "./query.js";

/** The `terms` queries whose values are still in another document. */
export function pendingLookups(query: Query): TermsQuery[] {
  return allQueries(query).flatMap((inner) => (inner.kind === "terms" && "index" in inner.values ? inner : []));
}

/** Replaces each lookup with its values, in place. A document that is missing has none. */
export function resolveTermsLookups(query: Query, fetchSource: (lookup: TermsLookup) => Uint8Array | undefined): void {
  for (const terms of pendingLookups(query)) {
    const lookup = terms.values as TermsLookup;
    const source = fetchSource(lookup);
    terms.values = source ? valuesAt(parseJson(source), lookup.path) : [];
  }
}

/** A dot in the path may be a level of objects or part of a key. */
function valuesAt(json: Json | undefined, path: string): Scalar[] {
  if (isArray(json)) return json.flatMap((item) => valuesAt(item, path));
  if (!isObject(json)) return path === "" && json !== null && json !== undefined ? [json] : [];
  return Object.entries(json).flatMap(([key, value]) =>
    path === key || path.startsWith(`${key}.`) ? valuesAt(value, path.slice(key.length + 1)) : [],
  );
}
