import { illegalArgument, parsingError } from "../../../base/errors.js";
import type { Scalar } from "../../../mapping/field-type.js";
import { toNumber } from "../../../script/json-values.js";
import { parseScript } from "../../../script/script.js";
import type { Value } from "../../../script/values.js";
import { computedPlan } from "../../scripts/computed-plan.js";
import { DocumentScript } from "../../scripts/document-script.js";
import { requireNumbers } from "../../scripts/score-functions.js";
import type { ScriptDocument } from "../../scripts/script-document.js";
import { TERMS_SET_CONTEXT } from "../../scripts/search-contexts.js";
import { anyOf, NONE } from "../combine-plans.js";
import { parseMinimumShouldMatch, requiredClauses } from "../minimum-should-match.js";
import { fieldOptions, finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { TermsSetQuery } from "../query.js";
import { planTerm } from "./term.js";

export const termsSetKind: QueryKind<TermsSetQuery> = {
  parsers: {
    terms_set(body) {
      const [field, options] = fieldOptions(body, "terms_set");
      const values = options.list("terms") ?? options.missing("terms");
      if (values.some((value) => typeof value === "object"))
        throw parsingError("[terms_set] takes only plain values as [terms]");
      const script = options.any("minimum_should_match_script");
      const minimum = {
        minimumField: options.string("minimum_should_match_field"),
        minimumScript: script === undefined ? undefined : parseScript(script),
        minimumShouldMatch: parseMinimumShouldMatch(options),
      };
      if (Object.values(minimum).filter((given) => given !== undefined).length !== 1) {
        throw illegalArgument(
          "[terms_set] needs exactly one of [minimum_should_match_field, minimum_should_match_script, minimum_should_match]",
        );
      }
      return finishQuery(options, { kind: "terms_set", field, values: values as Scalar[], ...minimum });
    },
  },

  plan(query, planner) {
    const field = planner.field(query.field);
    if (!field) return NONE;
    const conditions = query.values.map((value) => planTerm(planner, field, value));
    const minimumOf = minimumReader(query, planner);
    return computedPlan(planner, {
      name: "terms_set",
      plan: anyOf(conditions),
      conditions,
      needsScore: true,
      drops: true,
      boostsInner: true,
      compute(doc, score, holds) {
        const minimum = minimumOf(doc);
        return minimum !== null && conditions.filter((_, i) => holds(i)).length >= Math.trunc(toNumber(minimum))
          ? score
          : undefined;
      },
    });
  },
};

/** A document without a minimum does not match. */
function minimumReader(query: TermsSetQuery, planner: Planner): (doc: ScriptDocument) => Value {
  const { minimumField, minimumScript, values } = query;
  if (minimumScript) {
    const script = new DocumentScript(minimumScript, TERMS_SET_CONTEXT, [["num_terms", values.length]]);
    return (doc) => script.run(doc);
  }
  if (minimumField === undefined) {
    const required = requiredClauses(query.minimumShouldMatch, values.length);
    return () => required;
  }
  requireNumbers(planner, minimumField);
  return (doc) => doc.values(minimumField).at(0) ?? null;
}
