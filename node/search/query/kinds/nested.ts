import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { NONE } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { NestedQuery } from "../query.js";

export const nestedKind: QueryKind<NestedQuery> = {
  parsers: {
    nested(body, parseInner) {
      const fields = new JsonFields(body, "nested");
      return finishQuery(fields, {
        kind: "nested",
        path: fields.string("path") ?? fields.missing("path"),
        query: parseInner(fields.any("query") ?? fields.missing("query")),
        scoreMode: fields.choice("score_mode", ["avg", "sum", "min", "max", "none"]) ?? "avg",
        ignoreUnmapped: fields.boolean("ignore_unmapped") ?? false,
        innerHits: fields.object("inner_hits"),
      });
    },
  },

  plan({ path, query, scoreMode, ignoreUnmapped }, planner) {
    planner.expensive("[joining] queries");
    if (!planner.mapping.object(path)?.nested) {
      if (ignoreUnmapped) return NONE;
      throw illegalArgument(`[nested] failed to find nested object under path [${path}]`);
    }
    const parentPath = planner.nestedPath;
    if (parentPath !== undefined && !path.startsWith(`${parentPath}.`)) {
      throw illegalArgument(`[nested] path [${path}] is not inside the enclosing path [${parentPath}]`);
    }
    const plan = planner.planNested(query, path);
    return plan.kind === "none" ? NONE : { kind: "nested", path, parentPath, plan, scoreMode };
  },

  children: (query) => [query.query],
};
