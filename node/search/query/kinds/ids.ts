import { JsonFields } from "../../../base/json-fields.js";
import { NONE } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { IdsQuery } from "../query.js";

export const idsKind: QueryKind<IdsQuery> = {
  parsers: {
    ids(body) {
      const fields = new JsonFields(body, "ids");
      return finishQuery(fields, { kind: "ids", ids: [...new Set(fields.strings("values"))] });
    },
  },

  plan({ ids }, planner) {
    planner.addClauses(1);
    return ids.length === 0 ? NONE : { kind: "ids", ids };
  },
};
