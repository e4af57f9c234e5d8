/** Every value in an explanation comes from the scorer that a search would use, so the two cannot disagree. */
import { withScratch } from "../../kernels/heap.js";
import { describePlan } from "../describe-plan.js";
import { DocumentScorer } from "../execution/document-scorer.js";
import { descendants } from "../execution/matchers/nested-matcher.js";
import { combineScores, type Rescorer } from "../execution/rescore.js";
import { weightFor } from "../execution/scorers/weight-for.js";
import { SegmentScope } from "../execution/segment-scope.js";
import type { BoolPlan, NestedPlan, Plan } from "../plan.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";
import { explainText } from "./explain-text.js";
import { step, type Explanation } from "./explanation.js";

export interface Verdict {
  readonly matched: boolean;
  readonly explanation: Explanation;
}

const RESCORE_WORDS = { total: "sum", multiply: "product", avg: "avg", max: "max", min: "min" };

export function explainPlan(context: ShardContext, plan: Plan, address: DocAddress, boost = 1): Verdict {
  if (plan.kind === "boost")
    return explainPlan(context, plan.plan, address, Math.fround(boost * Math.fround(plan.boost)));
  const score = withScratch(() => scorerFor(context, plan, boost).score(address));
  const inner = (clause: Plan, weight = boost): Verdict => explainPlan(context, clause, address, weight);
  const explain = (): Explanation => {
    if (plan.kind === "bool") return explainBool(plan, score, inner);
    if (plan.kind === "dis_max") {
      const verdicts = plan.plans.map((clause) => inner(clause));
      if (score === undefined) return step(0, "No matching clause", explanations(verdicts));
      const words = plan.tieBreaker === 0 ? "max of:" : `max plus ${plan.tieBreaker} times others of:`;
      return step(score, words, explanations(verdicts.filter(({ matched }) => matched)));
    }
    if (score === undefined) {
      return step(
        0,
        plan.kind === "term" ? "no matching term" : `${describePlan(plan)} doesn't match id ${address.doc}`,
      );
    }
    if (plan.kind === "term" || plan.kind === "phrase") {
      return withScratch(() =>
        explainText(new SegmentScope(context, address.segment), plan, address.doc, boost, score),
      );
    }
    if (plan.kind === "nested") return explainNested(context, plan, address, boost, score);
    if (plan.kind === "computed") return step(score, `${plan.name}, computed from:`, [inner(plan.plan, 1).explanation]);
    return step(score, describePlan(plan) + (boost === 1 ? "" : `^${step(boost, "").value}`));
  };
  return { matched: score !== undefined, explanation: explain() };
}

/** `second` is the rescore query's verdict, if the hit was in the window. */
export function explainRescore(rescorer: Rescorer, first: Explanation, second: Verdict | undefined): Explanation {
  const score = Math.fround(first.value);
  const primary = step(combineScores(rescorer, score, undefined), "product of:", [
    first,
    step(rescorer.queryWeight, "primaryWeight"),
  ]);
  if (!second?.matched) return primary;
  const value = Math.fround(second.explanation.value);
  return step(combineScores(rescorer, score, value), `${RESCORE_WORDS[rescorer.scoreMode]} of:`, [
    primary,
    step(value * rescorer.rescoreWeight, "product of:", [
      second.explanation,
      step(rescorer.rescoreWeight, "secondaryWeight"),
    ]),
  ]);
}

function scorerFor(context: ShardContext, plan: Plan, boost: number): DocumentScorer {
  return new DocumentScorer(context, weightFor(context, { kind: "boost", plan, boost }));
}

function explanations(verdicts: readonly Verdict[]): Explanation[] {
  return verdicts.map(({ explanation }) => explanation);
}

function explainBool(plan: BoolPlan, score: number | undefined, explain: (clause: Plan) => Verdict): Explanation {
  const details: Explanation[] = [];
  let failed = false;
  const fail = (problem: string, clause: Plan, explanation: Explanation): void => {
    failed = true;
    details.push(step(0, `${problem} clause (${describePlan(clause)})`, [explanation]));
  };
  for (const clause of plan.must) {
    const { matched, explanation } = explain(clause);
    if (matched) details.push(explanation);
    else fail("no match on required", clause, explanation);
  }
  for (const clause of plan.mustNot) {
    const { matched, explanation } = explain(clause);
    if (matched) fail("match on prohibited", clause, explanation);
  }
  details.push(...explanations(plan.should.map((clause) => explain(clause)).filter(({ matched }) => matched)));
  for (const clause of plan.filter) {
    const { matched, explanation } = explain(clause);
    if (matched) details.push(step(0, "match on required clause, product of:", [step(0, "# clause"), explanation]));
    else fail("no match on required", clause, explanation);
  }
  if (score !== undefined) return step(score, "sum of:", details);
  if (failed) return step(0, "Failure to meet condition(s) of required/prohibited clause(s)", details);
  if (details.length === 0) return step(0, "No matching clauses");
  return step(0, `Failure to match minimum number of optional clauses: ${plan.minimumShouldMatch}`, details);
}

function explainNested(
  context: ShardContext,
  plan: NestedPlan,
  { segment, doc }: DocAddress,
  boost: number,
  score: number,
): Explanation {
  const { docs, children } = withScratch(() => {
    const docs = descendants(new SegmentScope(context, segment), doc, plan.parentPath, plan.path);
    return { docs, children: scorerFor(context, plan.plan, boost).matches(segment, docs) };
  });
  const best = children.reduce((a, b) => (b.score > a.score ? b : a));
  const range = `in range from ${docs[0]} to ${docs.at(-1)}`;
  return step(
    score,
    `Score based on ${children.length} child docs ${range}, using score mode ${plan.scoreMode}, best match:`,
    [explainPlan(context, plan.plan, best, boost).explanation],
  );
}
