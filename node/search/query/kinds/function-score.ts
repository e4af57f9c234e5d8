import { illegalArgument, parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { computedPlan, MAX_FLOAT } from "../../scripts/computed-plan.js";
import { parseScoreSource, scoreFunction } from "../../scripts/score-functions.js";
import { ALL } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { FunctionScoreQuery, Query } from "../query.js";

type Entry = FunctionScoreQuery["functions"][number];

const sum = (a: number, b: number): number => a + b;
const multiply = (a: number, b: number): number => a * b;
const SCORE_MODES = { multiply, sum, avg: sum, first: (a: number) => a, max: Math.max, min: Math.min };
const BOOST_MODES = {
  multiply,
  sum,
  avg: (a: number, b: number) => (a + b) / 2,
  replace: (_: number, b: number) => b,
  max: Math.max,
  min: Math.min,
};

export const functionScoreKind: QueryKind<FunctionScoreQuery> = {
  parsers: {
    function_score(body, parseInner) {
      const fields = new JsonFields(body, "function_score");
      const query = fields.any("query");
      const single = parseEntry(fields);
      const listed = fields.list("functions")?.map((json) => parseListed(json, parseInner));
      if (single && listed) {
        throw parsingError(
          "failed to parse [function_score] query. You can either define [functions] array or a single function, not both.",
        );
      }
      return finishQuery(fields, {
        kind: "function_score",
        query: query === undefined ? { kind: "match_all" } : parseInner(query),
        functions: listed ?? (single ? [single] : []),
        scoreMode: fields.choice("score_mode", ["multiply", "sum", "avg", "first", "max", "min"]) ?? "multiply",
        boostMode: fields.choice("boost_mode", ["multiply", "sum", "avg", "replace", "max", "min"]) ?? "multiply",
        maxBoost: Math.fround(fields.number("max_boost") ?? MAX_FLOAT),
        minScore: fields.number("min_score"),
      });
    },
  },

  plan({ query, functions, boostMode, maxBoost, minScore, ...rest }, planner) {
    planner.addClauses(functions.length);
    const entries = functions.map(({ source, weight = 1 }) => ({
      weight,
      function: source && scoreFunction(source, planner),
    }));
    const conditions = functions.map(({ filter }) => (filter ? planner.plan(filter) : ALL));
    // A lone function that applies everywhere is not averaged with its own weight.
    const scoreMode = conditions.length === 1 && conditions[0].kind === "all" ? "first" : rest.scoreMode;
    const least = Math.fround(minScore ?? 0);
    return computedPlan(planner, {
      name: "function score",
      plan: planner.plan(query),
      conditions,
      needsScore:
        boostMode !== "replace" || entries.length === 0 || entries.some((entry) => entry.function?.needsScore),
      drops: minScore !== undefined,
      boostsInner: true,
      compute(doc, score, holds) {
        let factor: number | undefined;
        let weights = 0;
        for (let i = 0; i < entries.length && (scoreMode !== "first" || factor === undefined); i++) {
          if (!holds(i)) continue;
          const value = entries[i].weight * (entries[i].function?.value(doc, score) ?? 1);
          factor = factor === undefined ? value : SCORE_MODES[scoreMode](factor, value);
          weights += entries[i].weight;
        }
        const adds = scoreMode === "sum" || scoreMode === "avg";
        if (factor === undefined || (adds && weights === 0)) factor = 1;
        else if (scoreMode === "avg") factor /= weights;
        const result =
          entries.length === 0 ? score : Math.fround(BOOST_MODES[boostMode](score, Math.min(factor, maxBoost)));
        if (!(result >= 0))
          throw illegalArgument(
            `function score query returned an invalid score: ${result} for doc: ${doc.address.doc}`,
          );
        return result < least ? undefined : result;
      },
    });
  },

  children: ({ query, functions }) => [query, ...functions.flatMap(({ filter }) => filter ?? [])],
};

function parseEntry(fields: JsonFields): Entry | undefined {
  const source = parseScoreSource(fields);
  const weight = fields.number("weight");
  if (weight !== undefined && weight < 0) throw illegalArgument("[weight] cannot be negative for a filtering function");
  return source || weight !== undefined ? { source, weight: weight && Math.fround(weight) } : undefined;
}

function parseListed(json: Json, parseInner: (json: Json) => Query): Entry {
  const fields = new JsonFields(json, "functions");
  const entry = parseEntry(fields);
  const filter = fields.any("filter");
  fields.string("_name");
  fields.finish();
  if (!entry) throw parsingError("failed to parse [function_score] query. function to apply must not be null");
  return { ...entry, filter: filter === undefined ? undefined : parseInner(filter) };
}
