import { parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { ALL, NONE } from "../combine-plans.js";
import { defaultFields, includesAllFields, resolveFields } from "../field-patterns.js";
import { finishQuery, scalarOption, textOptions, zeroTermsOption } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { MultiMatchQuery } from "../query.js";
import { joinClauses } from "../text/analyzed-text.js";
import { modeOf, multiFieldClauses, parseFieldChoice } from "../text/multi-field-text.js";

export const multiMatchKind: QueryKind<MultiMatchQuery> = {
  parsers: {
    multi_match(body) {
      const fields = new JsonFields(body, "multi_match");
      const text = scalarOption(fields, "query") ?? fields.missing("query");
      const choice = parseFieldChoice(fields);
      for (const key of choice.type === "bool_prefix" ? ["slop", "cutoff_frequency"] : []) {
        if (fields.number(key)) throw parsingError(`[${key}] not allowed for type [bool_prefix]`);
      }
      const options = textOptions(fields, modeOf(choice.type), true);
      if (options.fuzzy && choice.type === "cross_fields")
        throw parsingError("Fuzziness not allowed for type [cross_fields]");
      return finishQuery(fields, { kind: "multi_match", text, ...choice, options, zeroTerms: zeroTermsOption(fields) });
    },
  },

  plan(query, planner) {
    const patterns = query.fields.length > 0 ? query.fields : defaultFields(planner);
    const options = { ...query.options, lenient: query.options.lenient ?? includesAllFields(patterns) };
    const clauses = multiFieldClauses(planner, resolveFields(planner, patterns), query.text, { ...query, options });
    if (clauses.length === 0) return query.zeroTerms === "all" ? ALL : NONE;
    return joinClauses(clauses, options);
  },
};
