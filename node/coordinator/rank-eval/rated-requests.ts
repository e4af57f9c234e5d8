import { illegalArgument } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json, JsonObject } from "../../base/json.js";

const MAX_REQUESTS = 10_000;
const REFUSED_KEYS = {
  aggs: "aggregations",
  aggregations: "aggregations",
  suggest: "a suggest section",
  highlight: "a highlighter section",
  explain: "explain",
  profile: "profile",
};

export interface RatedRequest {
  readonly id: string;
  /** A search's body, or with `templated` that of a search template. */
  readonly body: JsonObject;
  readonly templated: boolean;
  readonly summaryFields: readonly string[];
  /** By `documentKey`. */
  readonly ratings: ReadonlyMap<string, number>;
}

export function documentKey(index: string, id: string): string {
  return `${index}/${id}`;
}

export function parseRatedRequests(body: JsonFields): RatedRequest[] {
  const templates = new Map(body.list("templates")?.map(parseTemplate));
  const listed = body.list("requests") ?? body.missing("requests");
  if (listed.length === 0)
    throw illegalArgument("Cannot evaluate ranking if no search requests with rated results are provided.");
  if (listed.length > MAX_REQUESTS) throw illegalArgument(`[rank_eval] takes at most [${MAX_REQUESTS}] requests`);
  return listed.map((json) => parseRequest(new JsonFields(json, "request"), templates));
}

function parseTemplate(json: Json): [string, JsonObject] {
  const fields = new JsonFields(json, "template");
  const id = fields.string("id") ?? fields.missing("id");
  const { inline, ...template } = fields.object("template") ?? fields.missing("template");
  fields.finish();
  return [id, inline === undefined ? template : { ...template, source: inline }];
}

function parseRequest(fields: JsonFields, templates: ReadonlyMap<string, JsonObject>): RatedRequest {
  const id = fields.string("id") ?? fields.missing("id");
  const [search, templateId, params] = [
    fields.object("request"),
    fields.string("template_id"),
    fields.object("params"),
  ];
  const ratings = parseRatings(id, fields.list("ratings") ?? fields.missing("ratings"));
  const summaryFields = fields.strings("summary_fields") ?? [];
  fields.finish();
  if ((search === undefined) === (templateId === undefined)) {
    throw illegalArgument(`Rated request [${id}] needs either [request] or [template_id]`);
  }
  for (const [key, what] of Object.entries(REFUSED_KEYS)) {
    if (search?.[key]) throw illegalArgument(`Query in rated requests should not contain ${what}.`);
  }
  if (search) return { id, body: search, templated: false, summaryFields, ratings };
  const template = templates.get(templateId!);
  if (!template) throw illegalArgument(`Rated request [${id}] names the unknown template [${templateId}]`);
  return { id, body: { ...template, params }, templated: true, summaryFields, ratings };
}

function parseRatings(requestId: string, listed: readonly Json[]): Map<string, number> {
  const ratings = new Map<string, number>();
  for (const json of listed) {
    const fields = new JsonFields(json, "rated_document");
    const [index, id] = ["_index", "_id"].map((key) => fields.string(key) ?? fields.missing(key));
    const key = documentKey(index, id);
    if (ratings.has(key))
      throw illegalArgument(`Found duplicate rated document key [${key}] in evaluation request [${requestId}]`);
    ratings.set(key, fields.integer("rating") ?? fields.missing("rating"));
    fields.finish();
  }
  return ratings;
}
