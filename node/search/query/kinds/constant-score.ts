import { JsonFields } from "../../../base/json-fields.js";
import { constantScore } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { ConstantScoreQuery } from "../query.js";

export const constantScoreKind: QueryKind<ConstantScoreQuery> = {
  parsers: {
    constant_score(body, parseInner) {
      const fields = new JsonFields(body, "constant_score");
      const filter = parseInner(fields.any("filter") ?? fields.missing("filter"));
      return finishQuery(fields, { kind: "constant_score", filter });
    },
  },
  plan: (query, planner) => constantScore(planner.plan(query.filter)),
  children: (query) => [query.filter],
};
