import type { Plan } from "../../plan.js";
import { bool, boosted, NONE } from "../combine-plans.js";
import { requiredClauses } from "../minimum-should-match.js";
import type { Planner } from "../planner.js";
import type { QueryStringQuery } from "../query.js";
import { TermPlanner } from "./plan-terms.js";
import type { Clause, Group } from "./syntax.js";

type Occurrence = "must" | "should" | "mustNot";

interface Member {
  occurrence: Occurrence;
  readonly plan: Plan;
}

/** The members of a bool, kept apart so that `minimum_should_match` can count them; or one plan that is no bool. */
type Outcome = readonly Member[] | Plan;

export function planSyntax(planner: Planner, query: QueryStringQuery, root: Group): Plan {
  const terms = new TermPlanner(planner, query);
  const implied: Occurrence = query.options.operator === "and" ? "must" : "should";

  /** Nothing if analysis left nothing to search for. Such a clause is as good as absent. */
  function planClause({ body, field, boost }: Clause, outerField: string | undefined): Outcome | undefined {
    let outcome: Outcome | undefined;
    if (body.kind === "group") {
      outcome = planGroup(body, field ?? outerField);
    } else {
      const clauses = terms.clauses(body, field ?? outerField);
      outcome = clauses.length > 1 ? clauses.map((plan) => ({ occurrence: implied, plan })) : clauses.at(0);
    }
    return outcome && boost !== undefined ? boosted(toPlan(outcome), boost) : outcome;
  }

  function planGroup({ clauses }: Group, field: string | undefined): Outcome | undefined {
    const members: Member[] = [];
    let first: Outcome | undefined;
    for (const clause of clauses) {
      const { conjunction, modifier, body } = clause;
      const previous = members.at(-1);
      if (previous && previous.occurrence !== "mustNot") {
        if (conjunction === "AND") previous.occurrence = "must";
        if (conjunction === "OR" && implied === "must") previous.occurrence = "should";
      }
      const outcome = planClause(clause, field);
      if (!outcome) continue;
      if (clause === clauses[0] && !modifier) first = outcome;
      if (body.kind === "words" && !("kind" in outcome)) members.push(...outcome);
      else members.push({ occurrence: occurrenceOf(clause, implied), plan: toPlan(outcome) });
    }
    if (members.length === 0) return undefined;
    return members.length === 1 && first ? first : members;
  }

  return toPlan(planGroup(root, undefined) ?? NONE, query.minimumShouldMatch);
}

function occurrenceOf({ conjunction, modifier }: Clause, implied: Occurrence): Occurrence {
  if (modifier === "prohibited") return "mustNot";
  if (implied === "must") return conjunction === "OR" ? "should" : "must";
  return modifier === "required" || conjunction === "AND" ? "must" : "should";
}

function toPlan(outcome: Outcome, minimumShouldMatch?: string): Plan {
  if ("kind" in outcome) return outcome;
  const clauses: Record<Occurrence, Plan[]> = { must: [], should: [], mustNot: [] };
  for (const { occurrence, plan } of outcome) clauses[occurrence].push(plan);
  const { must, should, mustNot } = clauses;
  return bool({ must, should, mustNot, minimumShouldMatch: requiredClauses(minimumShouldMatch, should.length) });
}
