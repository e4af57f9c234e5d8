import { ALL, NONE } from "../combine-plans.js";
import { fieldOptions, finishQuery, scalarOption, textOptions, zeroTermsOption } from "../parse-options.js";
import type { QueryKind, QueryParser } from "../query-kind.js";
import type { MatchQuery, TextOptions } from "../query.js";
import { joinClauses } from "../text/analyzed-text.js";
import { textClauses } from "../text/field-text.js";

export const matchKind: QueryKind<MatchQuery> = {
  parsers: {
    match: matchParser("match", "boolean"),
    match_phrase: matchParser("match_phrase", "phrase"),
    match_phrase_prefix: matchParser("match_phrase_prefix", "phrase_prefix"),
    match_bool_prefix: matchParser("match_bool_prefix", "bool_prefix"),
  },

  plan({ field: name, text, options, zeroTerms }, planner) {
    const field = planner.leniently(options.lenient, undefined, () => planner.field(name));
    if (!field) return NONE;
    const clauses = textClauses(planner, field, text, options);
    if (clauses.length === 0) return zeroTerms === "all" ? ALL : NONE;
    return joinClauses(clauses, options);
  },
};

function matchParser(name: string, mode: TextOptions["mode"]): QueryParser {
  return (body) => {
    const [field, fields] = fieldOptions(body, name, "query");
    const text = scalarOption(fields, "query") ?? fields.missing("query");
    const options = textOptions(fields, mode, mode.startsWith("phrase"));
    return finishQuery(fields, { kind: "match", field, text, options, zeroTerms: zeroTermsOption(fields) });
  };
}
