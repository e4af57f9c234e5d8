import { illegalArgument } from "../../base/errors.js";
import type { TextFieldType } from "../../mapping/field-type.js";
import type { Plan, TermRangePlan } from "../plan.js";
import { MAX_CLAUSES, type Planner } from "../query/planner.js";
import { expansionTerm, topTerms, unweighted, type Candidates } from "../query/terms/expansions.js";
import { compareTerms } from "../query/terms/term-bytes.js";
import type { Terms } from "./source.js";

/** Nothing if it is not mapped. */
export function positionalField(planner: Planner, name: string, queryName: string): TextFieldType | undefined {
  const field = planner.field(name);
  if (!field) return undefined;
  if (field.storage !== "text") {
    throw illegalArgument(
      `Can only use ${queryName} queries on text fields - not on [${name}] which is of type [${field.type}]`,
    );
  }
  if (field.hasPositions) return field;
  throw illegalArgument(`Cannot create ${queryName} queries over field [${name}] with no positions indexed`);
}

/** The terms of the shard that the plan of a prefix, wildcard, regexp, fuzzy or range query stands for. */
export function expandedTerms(planner: Planner, field: TextFieldType, plan: Plan): Terms {
  let path = field.path;
  const listed = (candidates: Candidates): Uint8Array[] => {
    const expansions = topTerms(planner, field.path, MAX_CLAUSES + 1, candidates);
    planner.addClauses(expansions.length);
    return expansions.map(expansionTerm);
  };
  const termsOf = (inner: Plan): Uint8Array[] => {
    switch (inner.kind) {
      case "term":
        // A field of prefixes has the positions of its parent.
        path = inner.field;
        return [inner.term];
      case "term_set":
        return listed(unweighted(inner));
      case "term_range":
        return listed(termsWithin(planner, inner));
      case "exists":
        return listed(termsWithin(planner, { from: undefined, to: undefined, includeFrom: true, includeTo: true }));
      case "bool":
        return [...inner.must, ...inner.should].flatMap(termsOf);
      case "boost":
        return termsOf(inner.plan);
      case "constant_score":
        return termsOf(inner.filter);
      default:
        return [];
    }
  };
  const terms = termsOf(plan);
  return { kind: "terms", field: path, terms };
}

function termsWithin(planner: Planner, range: Omit<TermRangePlan, "kind" | "field">): Candidates {
  const { from, to, includeFrom, includeTo } = range;
  return ({ cursor }, offer) => {
    if (!from || (cursor.seek(from) && !includeFrom)) cursor.next();
    for (; !cursor.exhausted && (!to || compareTerms(cursor.term(), to) < Number(includeTo)); cursor.next()) {
      planner.context.deadline.check();
      offer(1);
    }
  };
}
