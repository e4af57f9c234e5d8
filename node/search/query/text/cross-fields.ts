import type { Analyzer } from "../../../analysis/analyzer.js";
import type { Plan, TermPlan } from "../../plan.js";
import { anyOf, bool, boosted, disMax, NONE } from "../combine-plans.js";
import type { BoostedField } from "../field-patterns.js";
import { planTerm } from "../kinds/term.js";
import type { Planner } from "../planner.js";
import type { TextOptions } from "../query.js";
import { docFrequencyOf } from "../terms/expansions.js";
import { searchAnalyzer, slotsOf, tokensOf, type Clauses, type Slot } from "./analyzed-text.js";
import { isGraph, stretchesOf } from "./token-graph.js";

/** Only fields that analyze a text alike can be searched as if they were one. */
export function groupByAnalyzer(
  planner: Planner,
  fields: readonly BoostedField[],
  options: TextOptions,
): BoostedField[][] {
  const groups = new Map<Analyzer | undefined, BoostedField[]>();
  for (const field of fields) {
    const analyzer = searchAnalyzer(planner, field.field, options);
    if (!groups.get(analyzer)?.push(field)) groups.set(analyzer, [field]);
  }
  return [...groups.values()];
}

/** A clause for each word, which any field of the group may hold. */
export function blendedClauses(
  planner: Planner,
  group: readonly BoostedField[],
  text: string,
  options: TextOptions,
  tieBreaker: number,
): Clauses {
  const clause = ({ terms }: Slot): Plan => {
    const leaves = group.flatMap(({ field, boost }) =>
      terms.map((term) => ({
        boost,
        plan: planner.leniently(options.lenient, NONE, () => planTerm(planner, field, term)),
      })),
    );
    const blended = blend(
      planner,
      leaves.flatMap(({ plan }) => (plan.kind === "term" ? plan : [])),
    );
    return disMax(
      leaves.map(({ plan, boost }) => boosted(blended.get(plan) ?? plan, boost)),
      tieBreaker,
    );
  };
  const tokens = tokensOf(searchAnalyzer(planner, group[0].field, options), text);
  if (!isGraph(tokens)) return slotsOf(tokens).map(clause);
  return stretchesOf(tokens).map(({ paths }) => anyOf(paths.map((path) => bool({ must: path.map(clause) }))));
}

/**
 * Gives a word the same document frequency in every field, lest the field in which it is rarest win. Each field in
 * which it is rarer counts one document more, so that among equal matches the word's usual field comes first.
 */
function blend(planner: Planner, plans: readonly TermPlan[]): Map<Plan, Plan> {
  const segments = planner.context.reader.segments.map(({ segment }) => segment);
  const total = (field: string, count: "docCount" | "totalFrequency"): number =>
    segments.reduce((sum, segment) => sum + (segment.terms(field)?.[count] ?? 0), 0);
  const present = plans
    .map((plan) => ({ plan, own: docFrequencyOf(planner, plan.field, plan.term) }))
    .filter(({ own }) => own > 0)
    .sort((a, b) => b.own - a.own);
  const docCount = segments.reduce((sum, segment) => sum + segment.docCount, 0);
  const ceiling = Math.min(docCount, ...present.map(({ plan }) => total(plan.field, "totalFrequency")));
  let shared = present[0]?.own;
  return new Map(
    present.map(({ plan, own }, i) => {
      if (i > 0 && own < present[i - 1].own) shared++;
      return [plan, { ...plan, docFrequency: Math.min(shared, ceiling, total(plan.field, "docCount")) }];
    }),
  );
}
