/** Queries that are read as other queries, and so need no kind of their own. */
import { illegalArgument } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { parseJson } from "../../../base/json.js";
import { finishQuery } from "../parse-options.js";
import type { QueryParser } from "../query-kind.js";
import type { Query } from "../query.js";

const MAX_PINS = 100;
/** Pinned documents take the float32s just above this one, the first of them the highest. */
const PIN_FLOOR = 2 ** 127;
const PIN_STEP = 2 ** 104;

export const SHORTHANDS: Readonly<Record<string, QueryParser>> = {
  wrapper(body, parseInner) {
    const fields = new JsonFields(body, "wrapper");
    const encoded = fields.string("query") ?? fields.missing("query");
    fields.finish();
    return parseInner(parseJson(Buffer.from(encoded, "base64")));
  },

  pinned(body, parseInner) {
    const fields = new JsonFields(body, "pinned");
    const organic = parseInner(fields.any("organic") ?? fields.missing("organic"));
    const [ids, docs] = [fields.strings("ids"), fields.list("docs")];
    if (ids && docs) throw illegalArgument("[pinned] Either ids or docs can be specified, not both");
    const pins =
      ids?.map((id) => pin(id)) ?? docs?.map((doc) => pinnedDoc(new JsonFields(doc, "docs"))) ?? fields.missing("ids");
    if (pins.length > MAX_PINS) {
      throw illegalArgument(`[pinned] Max of ${MAX_PINS} ${ids ? "ids" : "docs"} exceeded: ${pins.length} provided.`);
    }
    const queries = pins.map((filter, i): Query => {
      return { kind: "constant_score", filter, boost: PIN_FLOOR + (pins.length - i) * PIN_STEP };
    });
    return finishQuery(fields, { kind: "dis_max", queries: [...queries, organic], tieBreaker: 0 });
  },
};

function pinnedDoc(fields: JsonFields): Query {
  const query = pin(fields.string("_id") ?? fields.missing("_id"), fields.string("_index"));
  fields.finish();
  return query;
}

function pin(id: string, index?: string): Query {
  const ids: Query = { kind: "ids", ids: [id] };
  if (index === undefined) return ids;
  return {
    kind: "bool",
    must: [],
    filter: [ids, { kind: "term", field: "_index", value: index }],
    should: [],
    mustNot: [],
  };
}
