import type { Plan } from "./plan.js";

const decoder = new TextDecoder();

/** A plan in the style of Lucene's query syntax, for people to read. */
export function describePlan(plan: Plan): string {
  switch (plan.kind) {
    case "none":
      return "-*:*";
    case "all":
      return "*:*";
    case "term":
      return `${plan.field}:${decoder.decode(plan.term)}`;
    case "phrase": {
      const words = plan.slots.map(({ terms }) => terms.map((term) => decoder.decode(term)).join("|"));
      return `${plan.field}:"${words.join(" ")}"${plan.slop > 0 ? `~${plan.slop}` : ""}`;
    }
    case "term_set":
      return `${plan.field}:(set of terms)`;
    case "term_range": {
      const [from, to] = [plan.from, plan.to].map((term) => (term ? decoder.decode(term) : "*"));
      return `${plan.field}:${plan.includeFrom ? "[" : "{"}${from} TO ${to}${plan.includeTo ? "]" : "}"}`;
    }
    case "number_range":
      return `${plan.field}:[${plan.min} TO ${plan.max}]`;
    case "number_set":
      return `${plan.field}:{${plan.values.join(" ")}}`;
    case "value_test":
      return `${plan.field}:(test of values)`;
    case "value_score":
      return `${plan.field}:(score of values)`;
    case "exists":
      return `_exists_:${plan.field}`;
    case "ids":
      return `_id:(${plan.ids.join(" ")})`;
    case "bool": {
      const clauses = [
        ...plan.must.map((clause) => `+${describeClause(clause)}`),
        ...plan.mustNot.map((clause) => `-${describeClause(clause)}`),
        ...plan.should.map(describeClause),
        ...plan.filter.map((clause) => `#${describeClause(clause)}`),
      ].join(" ");
      const implied = plan.must.length + plan.filter.length === 0 ? 1 : 0;
      return plan.minimumShouldMatch > implied ? `(${clauses})~${plan.minimumShouldMatch}` : clauses;
    }
    case "dis_max":
      return `(${plan.plans.map(describeClause).join(" | ")})${plan.tieBreaker > 0 ? `~${plan.tieBreaker}` : ""}`;
    case "constant_score":
      return `ConstantScore(${describePlan(plan.filter)})`;
    case "computed":
      return `${plan.name} (${describePlan(plan.joined ?? plan.plan)})`;
    case "boost":
      return `(${describePlan(plan.plan)})^${plan.boost}`;
    case "nested":
      return `Nested(${plan.path}, ${describePlan(plan.plan)})`;
  }
}

function describeClause(plan: Plan): string {
  return plan.kind === "bool" ? `(${describePlan(plan)})` : describePlan(plan);
}
