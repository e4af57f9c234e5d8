import type { Json } from "../../base/json.js";
import type { Plan } from "../plan.js";
import type { Planner } from "./planner.js";
import type { Query } from "./query.js";

/** Reads what stands under a query's name. `parseInner` reads a query inside it. */
export type QueryParser = (body: Json, parseInner: (json: Json) => Query) => Query;

export interface QueryKind<Kind extends Query> {
  /** By the names that the DSL has for this kind. */
  readonly parsers: Readonly<Record<string, QueryParser>>;
  /** The caller applies the query's boost. */
  plan(query: Kind, planner: Planner): Plan;
  children?(query: Kind): readonly Query[];
}
