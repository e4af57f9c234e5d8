import { illegalArgument } from "../../../base/errors.js";
import type { JsonFields } from "../../../base/json-fields.js";
import type { RangeBounds, Scalar } from "../../../mapping/field-type.js";
import type { Plan } from "../../plan.js";
import { NONE } from "../combine-plans.js";
import { fieldOptions, finishQuery, scalarOption } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { RangeQuery } from "../query.js";
import { relatedRanges } from "../terms/intervals.js";
import { isStringField } from "../terms/string-field.js";
import { termBytes } from "../terms/term-bytes.js";

export const rangeKind: QueryKind<RangeQuery> = {
  parsers: {
    range(body) {
      const [field, options] = fieldOptions(body, "range");
      const relation = options.choice("relation", ["intersects", "contains", "within"]);
      const [format, timeZone] = [options.string("format"), options.string("time_zone")];
      return finishQuery(options, { kind: "range", field, bounds: parseBounds(options), format, timeZone, relation });
    },
  },

  plan(query, planner) {
    const field = planner.field(query.field);
    return field ? planRange(planner, field, query) : NONE;
  },
};

/** Of two keys for the same end, the later wins. */
function parseBounds(options: JsonFields): RangeBounds {
  let from: Scalar | undefined;
  let to: Scalar | undefined;
  let [includeFrom, includeTo] = [true, true];
  for (const key of Object.keys(options.source)) {
    if (key === "from" || key === "gt" || key === "gte") from = scalarOption(options, key);
    if (key === "to" || key === "lt" || key === "lte") to = scalarOption(options, key);
    if (key === "gt" || key === "gte") includeFrom = key === "gte";
    if (key === "lt" || key === "lte") includeTo = key === "lte";
    if (key === "include_lower") includeFrom = options.boolean(key) ?? true;
    if (key === "include_upper") includeTo = options.boolean(key) ?? true;
  }
  return { from, to, includeFrom, includeTo };
}

export function planRange(
  planner: Planner,
  field: QueryField,
  { bounds, format, timeZone, relation }: Pick<RangeQuery, "bounds" | "format" | "timeZone" | "relation">,
): Plan {
  if (field.storage !== "number" && field.storage !== "keyword" && field.storage !== "text") {
    throw illegalArgument(`Field [${field.path}] of type [${field.type}] does not support range queries`);
  }
  planner.addClauses(1);
  if (bounds.from === undefined && bounds.to === undefined) return { kind: "exists", field: field.path };
  if (field.storage === "keyword" && field.interval) {
    const { now, deadline } = planner.context;
    return relatedRanges(field.path, field.interval(bounds, { format, timeZone, now }), relation, deadline);
  }
  if (isStringField(field)) planner.expensive("[range] queries on [text] or [keyword] fields");
  if (field.storage === "number") {
    const range = field.range(bounds, { format, timeZone, now: planner.context.now });
    return range ? { kind: "number_range", field: field.path, min: range[0], max: range[1] } : NONE;
  }
  const [from, to] = [bounds.from, bounds.to].map((value) => {
    if (value === undefined) return undefined;
    return field.storage === "keyword" ? field.term(value) : termBytes(String(value));
  });
  return { ...bounds, kind: "term_range", field: field.path, from, to };
}
