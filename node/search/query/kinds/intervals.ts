import { positionalField } from "../../positions/expanded-terms.js";
import { parseRule } from "../../positions/parse-rule.js";
import { IntervalSources } from "../../positions/interval-sources.js";
import { intervalsPlan } from "../../positions/positional-plan.js";
import { NONE } from "../combine-plans.js";
import { fieldOptions, finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { IntervalsQuery } from "../query.js";

export const intervalsKind: QueryKind<IntervalsQuery> = {
  parsers: {
    intervals(body) {
      const [field, options] = fieldOptions(body, "intervals");
      return finishQuery(options, { kind: "intervals", field, rule: parseRule(options) });
    },
  },

  plan({ field, rule }, planner) {
    if (!positionalField(planner, field, "interval")) return NONE;
    return intervalsPlan(new IntervalSources(planner, field).of(rule));
  },
};
