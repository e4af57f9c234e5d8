import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Plan } from "../../plan.js";
import { computedPlan } from "../../scripts/computed-plan.js";
import { anyOf, bool, boosted } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { BoostingQuery } from "../query.js";

export const boostingKind: QueryKind<BoostingQuery> = {
  parsers: {
    boosting(body, parseInner) {
      const fields = new JsonFields(body, "boosting");
      const [positive, negative] = ["positive", "negative"].map((key) =>
        parseInner(fields.any(key) ?? fields.missing(key)),
      );
      const negativeBoost = fields.number("negative_boost") ?? fields.missing("negative_boost");
      if (negativeBoost < 0) throw illegalArgument("[boosting] requires [negative_boost] to be 0 or more");
      return finishQuery(fields, { kind: "boosting", positive, negative, negativeBoost });
    },
  },

  plan(query, planner) {
    const positive = planner.plan(query.positive);
    if (isComputed(positive)) return demoteAfterwards(positive, query, planner);
    // Each side is planned twice, so that the limit on clauses sees the size of what will run.
    const spared = bool({ must: [positive], mustNot: [planner.plan(query.negative)] });
    const demoted = bool({ must: [planner.plan(query.positive)], filter: [planner.plan(query.negative)] });
    planner.addClauses(1);
    return anyOf([spared, boosted(demoted, query.negativeBoost)]);
  },

  children: ({ positive, negative }) => [positive, negative],
};

function isComputed(plan: Plan): boolean {
  if (plan.kind === "bool") return plan.must.some(isComputed) || plan.should.some(isComputed);
  if (plan.kind === "dis_max") return plan.plans.some(isComputed);
  return plan.kind === "boost" || plan.kind === "nested" ? isComputed(plan.plan) : plan.kind === "computed";
}

/** A boost reaches a `function_score`'s query and not its functions, so here the finished score has to be multiplied. */
function demoteAfterwards(plan: Plan, { negative, negativeBoost }: BoostingQuery, planner: Planner): Plan {
  return computedPlan(planner, {
    name: "boosting",
    plan,
    conditions: [planner.plan(negative)],
    needsScore: true,
    drops: false,
    compute: (_, score, holds, boost) => score * boost * (holds(0) ? negativeBoost : 1),
  });
}
