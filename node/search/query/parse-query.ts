import { checkpoint } from "../../base/checkpoint.js";
import { didYouMean } from "../../base/did-you-mean.js";
import { illegalArgument, parsingError } from "../../base/errors.js";
import { isObject, type Json } from "../../base/json.js";
import { SHORTHANDS } from "./kinds/shorthands.js";
import { QUERY_KINDS } from "./query-kinds.js";
import type { Query } from "./query.js";

/** A level of `bool` is three of JSON, whose own limit is 1,000. */
const MAX_DEPTH = 320;
export const QUERY_PARSERS = new Map([
  ...Object.values(QUERY_KINDS).flatMap((kind) => Object.entries(kind.parsers)),
  ...Object.entries(SHORTHANDS),
]);

/** Checks all that can be checked without an index, and throws a 400 that names what is wrong. */
export function parseQuery(json: Json): Query {
  return parseAt(json, 1);
}

function parseAt(json: Json, depth: number): Query {
  checkpoint();
  if (depth > MAX_DEPTH) throw illegalArgument(`The nested depth of the query exceeds the maximum of [${MAX_DEPTH}]`);
  if (!isObject(json)) throw parsingError("[_na] query malformed, must start with start_object");
  const [name, another] = Object.keys(json);
  if (name === undefined) throw illegalArgument("query malformed, empty clause found");
  const parse = QUERY_PARSERS.get(name);
  if (!parse) throw parsingError(`unknown query [${name}]${didYouMean(name, QUERY_PARSERS.keys())}`);
  if (another !== undefined) {
    throw parsingError(`[${name}] malformed query, expected [END_OBJECT] but found [FIELD_NAME] [${another}]`);
  }
  const body = json[name];
  if (!isObject(body)) throw parsingError(`[${name}] query malformed, no start_object after query name`);
  return parse(body, (inner) => parseAt(inner, depth + 1));
}

/** The matches of `query` that also match `filter`, with the scores of `query`. */
export function filtered(query: Query, filter: Query): Query {
  return { kind: "bool", must: [query], filter: [filter], should: [], mustNot: [] };
}
