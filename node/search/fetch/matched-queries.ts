import type { Json } from "../../base/json.js";
import { DocumentScorer } from "../execution/document-scorer.js";
import { constantWeight, weightFor } from "../execution/scorers/weight-for.js";
import { shortestFloat } from "../execution/shortest-float.js";
import { namedQueries, planQuery } from "../query/plan-query.js";
import type { Query } from "../query/query.js";
import type { ShardContext } from "../shard-context.js";
import type { DocAddress } from "../shard-reader.js";

/** Gives the names of the clauses that a document matches, or their scores by name; nothing if none has a `_name`. */
export function matchedQueries(
  context: ShardContext,
  queries: readonly Query[],
  withScores: boolean,
  nestedPath: string | undefined,
): ((address: DocAddress) => Json | undefined) | undefined {
  const named = queries
    .flatMap((query) => namedQueries(query))
    .map(([name, query]) => {
      const plan = planQuery(query, context, nestedPath);
      return {
        name,
        scorer: new DocumentScorer(context, withScores ? weightFor(context, plan) : constantWeight(plan, 0)),
      };
    });
  if (named.length === 0) return undefined;
  return (address) => {
    const scores = new Map<string, number>();
    for (const { name, scorer } of named) {
      const score = scorer.score(address);
      if (score !== undefined) scores.set(name, shortestFloat(score));
    }
    if (scores.size === 0) return undefined;
    return withScores ? Object.fromEntries(scores) : [...scores.keys()];
  };
}
