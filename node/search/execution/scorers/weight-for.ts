import type { BoolPlan, NestedPlan, Plan } from "../../plan.js";
import type { ShardContext } from "../../shard-context.js";
import { filtersFor, matcherFor } from "../matchers/matcher-for.js";
import { NestedMatcher } from "../matchers/nested-matcher.js";
import { boolText, disMaxText, type Filters } from "../text/text-query.js";
import { sumOfAll } from "./conjunction-scorer.js";
import { bestOf } from "./dis-max-scorer.js";
import { sumOfSome } from "./disjunction-scorer.js";
import { NestedScorer } from "./nested-scorer.js";
import { ConstantScorer, type Scorer, type Weight } from "./scorer.js";
import { FieldWeigher } from "./text-weights.js";
import { valueWeight } from "./value-weight.js";

/** Looks up the statistics of every scored term, once for all segments. */
export function weightFor(context: ShardContext, plan: Plan): Weight {
  return new Weigher(context).weigh(plan, 1);
}

/** Gives every match of `plan` one score, and needs no statistics. */
export function constantWeight(plan: Plan, constant: number): Weight {
  return {
    constant,
    scorer(scope) {
      const matcher = matcherFor(plan, scope);
      return matcher && new ConstantScorer(matcher, constant);
    },
  };
}

class Weigher {
  readonly #fields = new Map<string, FieldWeigher>();

  constructor(private readonly context: ShardContext) {}

  /** Boosts multiply down to the leaves. */
  weigh(plan: Plan, boost: number): Weight {
    switch (plan.kind) {
      case "term":
        return this.#field(plan.field).term(plan, boost);
      case "phrase":
        return this.#field(plan.field).phrase(plan, boost);
      case "value_score":
        return valueWeight(plan, boost);
      case "computed":
        return plan.weigh(boost);
      case "boost":
        return this.weigh(plan.plan, Math.fround(boost * Math.fround(plan.boost)));
      case "bool":
        return this.#bool(plan, boost);
      case "nested":
        return this.#nested(plan, boost);
      case "dis_max": {
        const clauses = plan.plans.map((clause) => this.weigh(clause, boost));
        return {
          text: disMaxText(clauses, plan.tieBreaker),
          scorer: (scope) =>
            bestOf(
              clauses.map((clause) => clause.scorer(scope)),
              plan.tieBreaker,
            ),
        };
      }
      default:
        return constantWeight(plan, boost);
    }
  }

  #field(name: string): FieldWeigher {
    if (!this.#fields.has(name)) this.#fields.set(name, new FieldWeigher(this.context, name));
    return this.#fields.get(name)!;
  }

  #bool(plan: BoolPlan, boost: number): Weight {
    if (plan.must.length + plan.should.length === 0) return constantWeight(plan, 0);
    const must = plan.must.map((clause) => this.weigh(clause, boost));
    const should = plan.should.map((clause) => this.weigh(clause, boost));
    const { minimumShouldMatch } = plan;
    const isFiltered = plan.filter.length + plan.mustNot.length > 0;
    const filtersIn: Filters = (scope) => filtersFor(plan.filter, plan.mustNot, scope);
    const constant = should.length === 0 && must.every((clause) => clause.constant !== undefined);
    return {
      constant: constant ? Math.fround(must.reduce((sum, clause) => sum + clause.constant!, 0)) : undefined,
      text: boolText(must, should, minimumShouldMatch, isFiltered ? filtersIn : undefined),
      scorer(scope) {
        const filters = filtersIn(scope);
        if (!filters) return undefined;
        const required: Scorer[] = [];
        for (const clause of must) {
          const scorer = clause.scorer(scope);
          if (!scorer) return undefined;
          required.push(scorer);
        }
        const some = sumOfSome(
          should.map((clause) => clause.scorer(scope)),
          Math.max(1, minimumShouldMatch),
        );
        if (minimumShouldMatch === 0) return sumOfAll(required, filters, some);
        return some && sumOfAll([...required, some], filters);
      },
    };
  }

  #nested(plan: NestedPlan, boost: number): Weight {
    const { scoreMode } = plan;
    if (scoreMode === "none") return constantWeight(plan, 0);
    const weight = this.weigh(plan.plan, boost);
    if (weight.constant !== undefined && scoreMode !== "sum") return constantWeight(plan, weight.constant);
    return {
      scorer(scope) {
        const child = scope.segment.roots() && weight.scorer(scope);
        return child && new NestedScorer(new NestedMatcher(scope, plan, child.matcher), child, scoreMode);
      },
    };
  }
}
