import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Plan } from "../../plan.js";
import { ALL, anyOf, constantScore } from "../combine-plans.js";
import { fieldsMatching } from "../field-patterns.js";
import { finishQuery } from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import type { ExistsQuery } from "../query.js";

const IN_EVERY_DOCUMENT = ["_id", "_index", "_seq_no", "_version"];

export const existsKind: QueryKind<ExistsQuery> = {
  parsers: {
    exists(body) {
      const fields = new JsonFields(body, "exists");
      return finishQuery(fields, { kind: "exists", field: fields.string("field") || fields.missing("field") });
    },
  },
  plan: (query, planner) => planExists(planner, query.field),
};

/** An object exists if any field inside it does. */
export function planExists(planner: Planner, pattern: string): Plan {
  if (IN_EVERY_DOCUMENT.includes(pattern)) return ALL;
  if (pattern === "_source") throw illegalArgument("The _source field is not searchable");
  const matched = fieldsMatching(planner.mapping, pattern);
  const fields = matched.length > 0 ? matched : fieldsMatching(planner.mapping, `${pattern}.*`);
  if (fields.some((field) => field.storage === "keyword" && field.constant !== undefined)) return ALL;
  planner.addClauses(fields.length);
  return constantScore(anyOf(fields.map((field) => ({ kind: "exists", field: field.path }))));
}
