import { JsonFields } from "../../../base/json-fields.js";
import { disMax } from "../combine-plans.js";
import { finishQuery, tieBreakerOption } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { DisMaxQuery } from "../query.js";

export const disMaxKind: QueryKind<DisMaxQuery> = {
  parsers: {
    dis_max(body, parseInner) {
      const fields = new JsonFields(body, "dis_max");
      const queries = (fields.list("queries") ?? fields.missing("queries")).map((json) => parseInner(json));
      return finishQuery(fields, { kind: "dis_max", queries, tieBreaker: tieBreakerOption(fields, 0) });
    },
  },

  plan({ queries, tieBreaker }, planner) {
    const plans = queries.map((query) => planner.plan(query));
    return disMax(plans, tieBreaker);
  },

  children: (query) => query.queries,
};
