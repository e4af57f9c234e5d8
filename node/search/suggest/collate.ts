import { JsonFields } from "../../base/json-fields.js";
import { isObject, parseJson, type JsonObject } from "../../base/json.js";
import { withScratch } from "../../kernels/heap.js";
import { toValue } from "../../script/json-values.js";
import { compileTemplate } from "../../script/mustache.js";
import { parseScript } from "../../script/script.js";
import { runSearch } from "../execution/run-search.js";
import { bool } from "../query/combine-plans.js";
import { parseQuery } from "../query/parse-query.js";
import { planQuery } from "../query/plan-query.js";
import type { SuggestingShard } from "./suggester.js";

/** Tries each suggested phrase in a query, on the shard that suggested it. */
export interface Collate {
  /** Whether a phrase without a match is kept and marked, rather than dropped. */
  readonly prune: boolean;
  matches(suggestion: string, shard: SuggestingShard): boolean;
}

const FIRST_MATCH = { size: 0, sort: [], trackTotalHits: 1, trackScores: false, terminateAfter: 1 };

export function parseCollate(json: JsonObject | undefined): Collate | undefined {
  if (!json) return undefined;
  const fields = new JsonFields(json, "collate");
  const query = fields.any("query") ?? fields.missing("query");
  const script = parseScript(isObject(query) && query.id === undefined ? { lang: "mustache", ...query } : query);
  const render = compileTemplate(script.source, "json");
  const params = { ...(parseJson(script.params) as JsonObject), ...fields.object("params") };
  const prune = fields.boolean("prune") ?? false;
  fields.finish();
  return {
    prune,
    matches: (suggestion, { context, filter }) =>
      withScratch(() => {
        const plan = planQuery(parseQuery(parseJson(render(toValue({ ...params, suggestion })))), context);
        return runSearch(context, bool({ filter: filter ? [plan, filter] : [plan] }), FIRST_MATCH).total > 0;
      }),
  };
}
