/** Constructors of compound plans. Each gives the simplest plan with the same matches and the same scores. */
import type { BoolPlan, Plan } from "../plan.js";

export const NONE: Plan = { kind: "none" };
export const ALL: Plan = { kind: "all" };
const NO_PLANS: readonly Plan[] = [];

/** The leaves that score 1. */
const CONSTANT_KINDS = new Set<Plan["kind"]>([
  "none",
  "all",
  "term_set",
  "term_range",
  "number_range",
  "number_set",
  "value_test",
  "exists",
  "ids",
]);

export function boosted(plan: Plan, boost = 1): Plan {
  if (boost === 1 || plan.kind === "none") return plan;
  return plan.kind === "boost" ? boosted(plan.plan, plan.boost * boost) : { kind: "boost", plan, boost };
}

export function constantScore(plan: Plan): Plan {
  const filter = unscored(plan);
  return CONSTANT_KINDS.has(filter.kind) ? filter : { kind: "constant_score", filter };
}

export function disMax(alternatives: readonly Plan[], tieBreaker: number): Plan {
  const plans = alternatives.filter((plan) => plan.kind !== "none");
  if (plans.length <= 1 || tieBreaker === 1) return anyOf(plans);
  return { kind: "dis_max", plans, tieBreaker };
}

/** Scores add up. */
export function anyOf(should: readonly Plan[]): Plan {
  return bool({ should, minimumShouldMatch: 1 });
}

/** Without a required clause one `should` must match; without any positive clause, everything matches and scores 0. */
export function bool(clauses: Partial<Omit<BoolPlan, "kind">>): Plan {
  let must = clauses.must ?? NO_PLANS;
  let filter = clauses.filter?.map(unscored) ?? NO_PLANS;
  let should = clauses.should ?? NO_PLANS;
  let mustNot = clauses.mustNot?.map(unscored).filter(isSome) ?? NO_PLANS;
  const onlyOptional = must.length + filter.length === 0 && should.length > 0;
  let minimumShouldMatch = Math.max(clauses.minimumShouldMatch ?? 0, Number(onlyOptional));

  should = should.filter(isSome);
  if (should.length < minimumShouldMatch || mustNot.some(isAll) || !must.every(isSome) || !filter.every(isSome)) {
    return NONE;
  }
  if (should.length === minimumShouldMatch) {
    if (should.length > 0) must = must.concat(should);
    should = NO_PLANS;
    minimumShouldMatch = 0;
  }

  // The clauses of an inner conjunction or disjunction can stand in the outer one.
  if (must.some(isConjunction) || filter.some(isConjunction)) {
    const inner = must.filter(isConjunction);
    const innerFilters = filter.filter(isConjunction);
    must = [...must.filter((plan) => !isConjunction(plan)), ...inner.flatMap((plan) => plan.must)];
    filter = [
      ...filter.filter((plan) => !isConjunction(plan)),
      ...inner.flatMap((plan) => plan.filter),
      ...innerFilters.flatMap((plan) => [...plan.must.map(unscored), ...plan.filter]),
    ];
    mustNot = [...mustNot, ...[...inner, ...innerFilters].flatMap((plan) => plan.mustNot)];
  }
  filter = filter.filter((plan) => !isAll(plan));
  if (must.length === 1 && should.length === 0 && isDisjunction(must[0])) {
    should = must[0].should;
    must = NO_PLANS;
    minimumShouldMatch = 1;
  }
  if (minimumShouldMatch <= 1 && should.some(isDisjunction)) {
    should = should.flatMap((plan) => (isDisjunction(plan) ? plan.should : plan));
  }

  if (must.length + filter.length + minimumShouldMatch === 0) filter = [ALL];
  if (must.length + filter.length + should.length + mustNot.length === 1) {
    return must.at(0) ?? boosted(constantScore(filter[0]), 0);
  }
  return { kind: "bool", must, filter, should, mustNot, minimumShouldMatch };
}

const isSome = (plan: Plan): boolean => plan.kind !== "none";
const isAll = (plan: Plan): boolean => plan.kind === "all";

function isConjunction(plan: Plan): plan is BoolPlan {
  return plan.kind === "bool" && plan.should.length === 0;
}

function isDisjunction(plan: Plan): plan is BoolPlan {
  if (plan.kind !== "bool") return false;
  return plan.minimumShouldMatch === 1 && plan.must.length + plan.filter.length + plan.mustNot.length === 0;
}

/** Without the wrappers that only change scores. */
function unscored(plan: Plan): Plan {
  if (plan.kind === "boost") return unscored(plan.plan);
  return plan.kind === "constant_score" ? unscored(plan.filter) : plan;
}
