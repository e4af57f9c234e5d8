import { withScratch } from "../../../kernels/heap.js";
import { everyMatch } from "../../execution/document-scorer.js";
import { matcherFor } from "../../execution/matchers/matcher-for.js";
import { constantWeight, weightFor } from "../../execution/scorers/weight-for.js";
import { termKey } from "../../execution/statistics.js";
import { ColumnValues } from "../../fetch/column-values.js";
import type { ComputedPlan, Plan } from "../../plan.js";
import { currentBudget } from "../../query-budget.js";
import { computedPlan } from "../../scripts/computed-plan.js";
import type { ShardContext } from "../../shard-context.js";
import { bool, constantScore } from "../combine-plans.js";
import type { Planner } from "../planner.js";
import type { JoinQuery } from "../query.js";

/** A key's place in a map, with its score and count. */
const KEY_BYTES = 160;

const add = (a: number, b: number): number => a + b;
const COMBINE = { none: Math.max, max: Math.max, min: Math.min, sum: add, avg: add };

/** Matches the documents of `to` that share a key with a match of `from`, anywhere in the shard. */
export function joinPlan(planner: Planner, query: JoinQuery, from: Plan, to: Plan, keyField: string): Plan {
  if (from.kind === "none") return from;
  const { context } = planner;
  // A query is also planned to be highlighted, described or ruled out, so the other side is searched only on demand.
  let joined: ReadonlyMap<string, number> | undefined;
  const scores = (): ReadonlyMap<string, number> =>
    (joined ??= withScratch(() => join(context, query, from, keyField)));
  const sharingKey: Plan = {
    kind: "term_set",
    field: keyField,
    accepts: () => false,
    forEachTerm(cursor, visit) {
      for (const key of scores().keys()) {
        context.deadline.check();
        if (cursor.seek(Buffer.from(key, "latin1"))) visit();
      }
    },
  };
  const matches = constantScore(bool({ filter: [to, sharingKey] }));
  // Each scorer has a document of its own, and a column's cursor must not outlive the scorer.
  const columns = new WeakMap<object, ColumnValues>();
  const scored = computedPlan(planner, {
    name: query.kind,
    plan: matches,
    needsScore: false,
    drops: false,
    compute(doc, _score, _holds, boost) {
      if (!columns.has(doc)) columns.set(doc, new ColumnValues(context.reader, keyField));
      return boost * scores().get(termKey(columns.get(doc)!.terms(doc.address)[0]))!;
    },
  }) as ComputedPlan;
  return {
    ...scored,
    plan: to,
    joined: from,
    matcher: (scope) => (scores().size > 0 ? matcherFor(matches, scope) : undefined),
    weigh(boost) {
      scores();
      return query.scoreMode === "none" ? constantWeight(matches, boost) : scored.weigh(boost);
    },
  };
}

/** The score for each key that has enough matches, in the order of terms. */
function join(context: ShardContext, query: JoinQuery, from: Plan, keyField: string): Map<string, number> {
  const { scoreMode, minMatches, maxMatches } = query;
  const budget = currentBudget();
  const keys = new ColumnValues(context.reader, keyField);
  const groups = new Map<string, { score: number; count: number }>();
  for (const match of everyMatch(context, scoreMode === "none" ? constantWeight(from, 1) : weightFor(context, from))) {
    const key = termKey(keys.terms(match)[0]);
    const group = groups.get(key);
    if (group) {
      group.score = Math.fround(COMBINE[scoreMode](group.score, match.score));
      group.count++;
    } else {
      budget.hold(KEY_BYTES + key.length);
      groups.set(key, { score: match.score, count: 1 });
    }
  }
  const scores = new Map<string, number>();
  for (const key of [...groups.keys()].sort()) {
    const { score, count } = groups.get(key)!;
    if (count >= minMatches && count <= maxMatches) scores.set(key, scoreMode === "avg" ? score / count : score);
  }
  return scores;
}
