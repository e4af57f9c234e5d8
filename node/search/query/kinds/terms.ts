import { illegalArgument, parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../../base/json.js";
import type { Numeric, Scalar } from "../../../mapping/field-type.js";
import type { Plan } from "../../plan.js";
import { anyOf, constantScore, NONE } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { TermsLookup, TermsQuery } from "../query.js";
import { listedTerms } from "../terms/term-sets.js";
import { termLeaf } from "./term.js";

const DEFAULT_MAX_TERMS = 65_536;

export const termsKind: QueryKind<TermsQuery> = {
  parsers: {
    terms(body) {
      const fields = new JsonFields(body, "terms");
      const [field, another] = Object.keys(fields.source).filter((key) => key !== "boost" && key !== "_name");
      if (!field) throw parsingError("[terms] query requires a field name, followed by array of terms or a lookup");
      if (another !== undefined) throw parsingError("[terms] query does not support multiple fields");
      return finishQuery(fields, { kind: "terms", field, values: parseValues(field, fields.any(field)) });
    },
  },

  plan({ field: name, values }, planner) {
    if ("index" in values) throw illegalArgument("[terms] a lookup cannot be used here");
    const most = planner.limit("index.max_terms_count", DEFAULT_MAX_TERMS);
    if (values.length > most) {
      throw illegalArgument(
        `The number of terms [${values.length}] used in the Terms Query request has exceeded the allowed maximum of ` +
          `[${most}]. This maximum can be set by changing the [index.max_terms_count] index level setting.`,
      );
    }
    const field = planner.field(name);
    if (!field) return NONE;
    const plans = gatheredLeaves(planner, field, values);
    planner.addClauses(plans.length);
    return constantScore(anyOf(plans));
  },
};

function parseValues(field: string, json: Json | undefined): readonly Scalar[] | TermsLookup {
  if (isObject(json)) {
    const fields = new JsonFields(json, "terms_lookup");
    const [index, id, path] = ["index", "id", "path"].map((key) => fields.string(key) ?? fields.missing(key));
    const routing = fields.string("routing");
    fields.finish();
    return { index, id, path, routing };
  }
  if (!isArray(json)) throw parsingError(`[terms] query does not support [${field}] without an array of values`);
  if (json.every((value) => typeof value !== "object")) return json;
  throw parsingError("[terms] query takes only strings, numbers and booleans as values");
}

/** All single values become one set. Only a value that stands for a range, as a subnet or a day does, stays apart. */
function gatheredLeaves(planner: Planner, field: QueryField, values: readonly Scalar[]): Plan[] {
  if (field.storage === "id") return [{ kind: "ids", ids: values.map(String) }];
  const terms: Uint8Array[] = [];
  const numbers: Numeric[] = [];
  const plans: Plan[] = [];
  for (const value of new Set(values)) {
    planner.context.deadline.check();
    const scored = termLeaf(planner, field, value);
    const leaf = scored.kind === "constant_score" ? scored.filter : scored;
    if (leaf.kind === "term") terms.push(leaf.term);
    else if (leaf.kind === "number_range" && leaf.min === leaf.max) numbers.push(leaf.min);
    else if (leaf.kind !== "none") plans.push(leaf);
  }
  const { path } = field;
  if (terms.length === 1) plans.push({ kind: "term", field: path, term: terms[0] });
  if (terms.length > 1) plans.push(listedTerms(path, terms, planner.context.deadline));
  if (numbers.length > 0) {
    plans.push({ kind: "number_set", field: path, values: [...new Set(numbers)].sort((a, b) => (a < b ? -1 : 1)) });
  }
  return plans;
}
