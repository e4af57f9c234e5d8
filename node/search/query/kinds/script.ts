import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { asDouble } from "../../../script/casts.js";
import { parseScript } from "../../../script/script.js";
import { computedPlan, MAX_FLOAT } from "../../scripts/computed-plan.js";
import { DocumentScript } from "../../scripts/document-script.js";
import type { ScriptDocument } from "../../scripts/script-document.js";
import { FILTER_CONTEXT, SCORE_CONTEXT } from "../../scripts/search-contexts.js";
import { ALL, constantScore } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { ScriptQuery, ScriptScoreQuery } from "../query.js";

export const scriptKind: QueryKind<ScriptQuery> = {
  parsers: {
    script(body) {
      const fields = new JsonFields(body, "script");
      return finishQuery(fields, {
        kind: "script",
        script: parseScript(fields.any("script") ?? fields.missing("script")),
      });
    },
  },

  plan(query, planner) {
    planner.expensive("[script] queries");
    const script = new DocumentScript(query.script, FILTER_CONTEXT);
    const compute = (doc: ScriptDocument): number | undefined => (script.run(doc) ? 1 : undefined);
    return constantScore(computedPlan(planner, { name: "script", plan: ALL, needsScore: false, drops: true, compute }));
  },
};

export const scriptScoreKind: QueryKind<ScriptScoreQuery> = {
  parsers: {
    script_score(body, parseInner) {
      const fields = new JsonFields(body, "script_score");
      const query = parseInner(fields.any("query") ?? fields.missing("query"));
      const script = parseScript(fields.any("script") ?? fields.missing("script"));
      return finishQuery(fields, { kind: "script_score", query, script, minScore: fields.number("min_score") });
    },
  },

  plan(query, planner) {
    planner.expensive("[script score] queries");
    const script = new DocumentScript(query.script, SCORE_CONTEXT);
    const least = Math.fround(query.minScore ?? 0);
    return computedPlan(planner, {
      name: "script_score",
      plan: planner.plan(query.query),
      needsScore: script.needsScore,
      drops: query.minScore !== undefined,
      compute(doc, score, _holds, boost) {
        const value = Math.fround(asDouble(script.run(doc, score)));
        if (!(value >= 0)) {
          throw illegalArgument(
            `script_score script returned an invalid score [${value}] for doc [${doc.address.doc}]. Must be a non-negative score!`,
          );
        }
        const result = Math.fround(Math.min(value, MAX_FLOAT) * boost);
        return result < least ? undefined : result;
      },
    });
  },

  children: ({ query }) => [query],
};
