import { JsonFields } from "../../../base/json-fields.js";
import type { Plan } from "../../plan.js";
import { ALL, bool } from "../combine-plans.js";
import { parseMinimumShouldMatch, requiredClauses } from "../minimum-should-match.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { BoolQuery, Query } from "../query.js";

export const boolKind: QueryKind<BoolQuery> = {
  parsers: {
    bool(body, parseInner) {
      const fields = new JsonFields(body, "bool");
      const clauses = (key: string): Query[] => fields.list(key)?.map((json) => parseInner(json)) ?? [];
      const [must, filter, should, mustNot] = ["must", "filter", "should", "must_not"].map(clauses);
      const minimumShouldMatch = parseMinimumShouldMatch(fields);
      // Java clients send the default. Without it, clauses that only exclude leave nothing to exclude from.
      const onlyExcludes = mustNot.length > 0 && must.length + filter.length + should.length === 0;
      if (fields.boolean("adjust_pure_negative") === false && onlyExcludes) filter.push({ kind: "match_none" });
      return finishQuery(fields, { kind: "bool", must, filter, should, mustNot, minimumShouldMatch });
    },
  },

  plan(query, planner) {
    const planAll = (queries: readonly Query[]): Plan[] => queries.map((clause) => planner.plan(clause));
    const [must, filter, should, mustNot] = [query.must, query.filter, query.should, query.mustNot].map(planAll);
    if (must.length + filter.length + should.length + mustNot.length === 0) return ALL;
    const minimumShouldMatch = requiredClauses(query.minimumShouldMatch, should.length);
    return bool({ must, filter, should, mustNot, minimumShouldMatch });
  },

  children: ({ must, filter, should, mustNot }) => [...must, ...filter, ...should, ...mustNot],
};
