import type { BoolPlan, Plan } from "../../plan.js";
import type { SegmentScope } from "../segment-scope.js";
import { idsMatcher } from "./bitset-matcher.js";
import { allOf, noneOf, someOf } from "./boolean-matchers.js";
import { numberSetMatcher, rangeMatcher } from "./column-matchers.js";
import { AllMatcher, type Matcher } from "./matcher.js";
import { NestedMatcher } from "./nested-matcher.js";
import { phraseMatcher } from "./phrase-matcher.js";
import { termMatcher } from "./term-matcher.js";
import { termRangeMatcher, termSetMatcher } from "./term-set-matchers.js";
import { valueMatcher } from "./value-matcher.js";

type Builders = {
  readonly [Kind in Plan["kind"]]: (plan: Plan & { kind: Kind }, scope: SegmentScope) => Matcher | undefined;
};

const BUILDERS: Builders = {
  none: () => undefined,
  all: (_, { segment }) => new AllMatcher(segment),
  term: ({ field, term }, scope) => termMatcher(scope, field, term),
  phrase: (plan, scope) => phraseMatcher(scope, plan),
  term_set: (plan, scope) => termSetMatcher(scope, plan.field, (cursor, visit) => plan.forEachTerm(cursor, visit)),
  term_range: (plan, scope) => termRangeMatcher(scope, plan),
  number_range: ({ field, min, max }, { segment }) => rangeMatcher(segment, field, min, max),
  number_set: ({ field, values }, { segment }) => numberSetMatcher(segment, field, values),
  exists: ({ field }, { segment }) => rangeMatcher(segment, field, -Infinity, Infinity),
  value_test: (plan, { segment }) => valueMatcher(segment, plan),
  value_score: ({ field }, { segment }) => rangeMatcher(segment, field, -Infinity, Infinity),
  ids: ({ ids }, { segment }) => idsMatcher(segment, ids),
  computed: (plan, scope) => plan.matcher(scope),
  bool: boolMatcher,
  dis_max: ({ plans }, scope) => someOf(plans.map((plan) => matcherFor(plan, scope))),
  constant_score: ({ filter }, scope) => matcherFor(filter, scope),
  boost: ({ plan }, scope) => matcherFor(plan, scope),
  nested(plan, scope) {
    const child = scope.segment.roots() && matcherFor(plan.plan, scope);
    return child && new NestedMatcher(scope, plan, child);
  },
};

/** Nothing means that the plan matches no document of the segment. */
export function matcherFor(plan: Plan, scope: SegmentScope): Matcher | undefined {
  return (BUILDERS[plan.kind] as (plan: Plan, scope: SegmentScope) => Matcher | undefined)(plan, scope);
}

/** A matcher for each of `required` and one against all of `excluded`, unless no document can satisfy them all. */
export function filtersFor(
  required: readonly Plan[],
  excluded: readonly Plan[],
  scope: SegmentScope,
): Matcher[] | undefined {
  const filters: Matcher[] = [];
  // A range rules out a segment by its header, before any term is looked up.
  for (let ranges = 1; ranges >= 0; ranges--) {
    for (const plan of required) {
      if (Number(plan.kind === "number_range") !== ranges) continue;
      const matcher = matcherFor(plan, scope);
      if (!matcher) return undefined;
      filters.push(matcher);
    }
  }
  if (excluded.length === 0) return filters;
  const others = noneOf(
    scope.segment,
    excluded.map((plan) => matcherFor(plan, scope)),
  );
  return others && [...filters, others];
}

function boolMatcher(plan: BoolPlan, scope: SegmentScope): Matcher | undefined {
  const filters = filtersFor(plan.filter.concat(plan.must), plan.mustNot, scope);
  if (!filters) return undefined;
  if (plan.minimumShouldMatch === 0) return allOf(filters);
  const should = someOf(
    plan.should.map((clause) => matcherFor(clause, scope)),
    plan.minimumShouldMatch,
  );
  return should && allOf([...filters, should]);
}
