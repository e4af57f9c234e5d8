import type { Mapping } from "../../mapping/mapping.js";
import { isTimeField } from "../../mapping/time-field.js";
import { mayMatch } from "../execution/may-match.js";
import type { ShardContext } from "../shard-context.js";
import { planQuery } from "./plan-query.js";
import type { Query } from "./query.js";

/** The ranges of time that every match must lie in. */
function timeFilters(query: Query, mapping: Mapping): Query[] {
  switch (query.kind) {
    case "range":
      return isTimeField(mapping, query.field) ? [query] : [];
    case "bool":
      return [...query.filter, ...query.must].flatMap((clause) => timeFilters(clause, mapping));
    case "constant_score":
      return timeFilters(query.filter, mapping);
    default:
      return [];
  }
}

/** Whether time alone rules out every document. Unlike planning the whole query, it reads only date columns' headers. */
export function missesInTime(queries: readonly Query[], context: ShardContext): boolean {
  const { mapping, segments } = context.reader;
  const plans = queries.flatMap((query) => timeFilters(query, mapping)).map((filter) => planQuery(filter, context));
  return segments.every(({ segment }) => plans.some((plan) => !mayMatch(plan, segment)));
}
