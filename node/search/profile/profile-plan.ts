import type { JsonObject } from "../../base/json.js";
import type { Address } from "../../kernels/heap.js";
import { describePlan } from "../describe-plan.js";
import { matcherFor } from "../execution/matchers/matcher-for.js";
import { Matcher } from "../execution/matchers/matcher.js";
import type { Scorer } from "../execution/scorers/scorer.js";
import { weightFor } from "../execution/scorers/weight-for.js";
import type { Workspace } from "../execution/workspace.js";
import type { Plan } from "../plan.js";
import { currentBudget } from "../query-budget.js";
import type { ShardContext } from "../shard-context.js";
import { Stopwatch } from "./stopwatch.js";

const STEPS = ["create_weight", "build_scorer", "advance", "match", "score", "compute_max_score"];

/** Lucene's names for the kinds that it has, which tools that draw profiles know. */
const TYPES: Partial<Record<Plan["kind"], string>> = {
  none: "MatchNoDocsQuery",
  all: "MatchAllDocsQuery",
  term: "TermQuery",
  phrase: "PhraseQuery",
  term_set: "MultiTermQuery",
  term_range: "TermRangeQuery",
  number_range: "PointRangeQuery",
  number_set: "PointInSetQuery",
  exists: "FieldExistsQuery",
  ids: "TermInSetQuery",
  bool: "BooleanQuery",
  dis_max: "DisjunctionMaxQuery",
  constant_score: "ConstantScoreQuery",
  boost: "BoostQuery",
  nested: "ToParentBlockJoinQuery",
};

export interface ProfiledPlan {
  readonly plan: Plan;
  report(): JsonObject;
}

/** The same plan with a stopwatch around each clause, so that searches without a profile pay nothing for it. */
export function profilePlan(context: ShardContext, original: Plan): ProfiledPlan {
  const children: ProfiledPlan[] = [];
  const inner = mapClauses(original, (clause) => {
    const child = profilePlan(context, clause);
    children.push(child);
    return child.plan;
  });
  const watch = new Stopwatch(STEPS);
  return {
    plan: {
      kind: "computed",
      name: "profile",
      plan: original,
      matcher(scope) {
        const matcher = watch.time("build_scorer", () => matcherFor(inner, scope));
        return matcher && new TimedMatcher(matcher, watch);
      },
      weigh(boost) {
        const weight = watch.time("create_weight", () => weightFor(context, { kind: "boost", plan: inner, boost }));
        return {
          constant: weight.constant,
          scorer(scope) {
            const scorer = watch.time("build_scorer", () => weight.scorer(scope));
            return scorer && timedScorer(scorer, watch);
          },
        };
      },
    },
    report() {
      const description = describePlan(original);
      currentBudget().build(2 * description.length);
      const type = original.kind === "computed" ? original.name : (TYPES[original.kind] ?? original.kind);
      return watch.report(
        type,
        description,
        children.map((child) => child.report()),
      );
    },
  };
}

function mapClauses(plan: Plan, map: (clause: Plan) => Plan): Plan {
  switch (plan.kind) {
    case "bool": {
      const [must, mustNot, should, filter] = [plan.must, plan.mustNot, plan.should, plan.filter].map((list) =>
        list.map(map),
      );
      return { ...plan, must, mustNot, should, filter };
    }
    case "dis_max":
      return { ...plan, plans: plan.plans.map(map) };
    case "constant_score":
      return { ...plan, filter: map(plan.filter) };
    case "boost":
    case "nested":
      return { ...plan, plan: map(plan.plan) };
    default:
      return plan;
  }
}

function timedScorer(scorer: Scorer, watch: Stopwatch): Scorer {
  return {
    matcher: new TimedMatcher(scorer.matcher, watch),
    ceiling: scorer.ceiling,
    maxScore: (window) => watch.time("compute_max_score", () => scorer.maxScore(window)),
    score: (...call) => watch.time("score", () => scorer.score(...call)),
  };
}

class TimedMatcher extends Matcher {
  constructor(
    private readonly inner: Matcher,
    private readonly watch: Stopwatch,
  ) {
    super(inner.cost, inner.effort, inner.counted);
  }

  protected findWindow(from: number): number {
    return this.watch.time("advance", () => this.inner.nextWindow(from));
  }

  match(window: number, mask: Address, work: Workspace): number {
    return this.watch.time("match", () => this.inner.match(window, mask, work));
  }
}
