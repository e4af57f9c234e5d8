import { TrawlError } from "../../base/errors.js";
import type { Plan } from "../plan.js";
import type { ShardContext } from "../shard-context.js";
import { boosted } from "./combine-plans.js";
import { Planner } from "./planner.js";
import { allQueries, kindOf } from "./query-kinds.js";
import type { Query } from "./query.js";

/** These reach a client as they are. Any other refusal is wrapped, to say which index refused. */
const UNWRAPPED = [
  "query_shard_exception",
  "parse_exception",
  "script_exception",
  "too_many_nested_clauses",
  "task_cancelled_exception",
];

/**
 * Resolves a query against one shard, for the documents at `nestedPath` or else the roots. The plan may also match
 * documents of other levels, which whoever runs it leaves out.
 */
export function planQuery(query: Query, context: ShardContext, nestedPath?: string): Plan {
  const planner = new Planner(context, nestedPath, planKind);
  try {
    return planner.plan(query);
  } catch (error) {
    if (!(error instanceof TrawlError) || error.status !== 400 || UNWRAPPED.includes(error.type)) throw error;
    throw planner.error(`failed to create query: ${error.message}`, error);
  }
}

function planKind(query: Query, planner: Planner): Plan {
  return boosted(kindOf(query).plan(query, planner), query.boost);
}

/** The queries that have a `_name`. Of several with one name, the last counts. */
export function namedQueries(query: Query): [name: string, query: Query][] {
  const named = new Map<string, Query>();
  for (const inner of allQueries(query)) if (inner.name !== undefined) named.set(inner.name, inner);
  return [...named];
}
