import { JsonFields } from "../../../base/json-fields.js";
import { ALL, NONE } from "../combine-plans.js";
import { finishQuery } from "../parse-options.js";
import type { QueryKind } from "../query-kind.js";
import type { MatchAllQuery, MatchNoneQuery } from "../query.js";

export const matchAllKind: QueryKind<MatchAllQuery> = {
  parsers: { match_all: (body) => finishQuery(new JsonFields(body, "match_all"), { kind: "match_all" }) },
  plan: () => ALL,
};

export const matchNoneKind: QueryKind<MatchNoneQuery> = {
  parsers: { match_none: (body) => finishQuery(new JsonFields(body, "match_none"), { kind: "match_none" }) },
  plan: () => NONE,
};
