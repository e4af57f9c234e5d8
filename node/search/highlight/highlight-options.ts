import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import { parseQuery } from "../query/parse-query.js";
import type { Query } from "../query/query.js";

interface HighlightStyle {
  readonly preTag: string;
  readonly postTag: string;
  readonly escapeHtml: boolean;
  /** In characters; 0 leaves sentences whole. */
  readonly fragmentSize: number;
  /** 0 asks for whole values. */
  readonly fragmentCount: number;
  readonly noMatchSize: number;
  readonly bestFirst: boolean;
  readonly boundary: "sentence" | "word";
  readonly requireFieldMatch: boolean;
  readonly maxAnalyzedOffset: number | undefined;
  /** In place of the search's own. */
  readonly query: Query | undefined;
}

export interface HighlightOptions extends HighlightStyle {
  /** A name or a wildcard pattern. */
  readonly field: string;
}

const DEFAULT_STYLE: HighlightStyle = {
  preTag: "<em>",
  postTag: "</em>",
  escapeHtml: false,
  fragmentSize: 100,
  fragmentCount: 5,
  noMatchSize: 0,
  bestFirst: false,
  boundary: "sentence",
  requireFieldMatch: true,
  maxAnalyzedOffset: undefined,
  query: undefined,
};

/** Only Elasticsearch's other highlighters heed these. */
const IRRELEVANT_KEYS = ["force_source", "fragmenter", "phrase_limit", "boundary_chars", "boundary_max_scan"];

export function parseHighlight(json: Json): HighlightOptions[] {
  const highlight = new JsonFields(json, "highlight");
  const shared = parseStyle(highlight, DEFAULT_STYLE);
  const listed = highlight.any("fields") ?? [];
  highlight.finish();
  return (isArray(listed) ? listed : [listed]).flatMap((group) => {
    if (!isObject(group)) throw parsingError("[highlight] field [fields] must be an object or an array of objects");
    return Object.entries(group).map(([field, value]) => {
      const overrides = new JsonFields(value, "highlight_field");
      const style = parseStyle(overrides, shared);
      overrides.finish();
      return { ...style, field };
    });
  });
}

function parseStyle(fields: JsonFields, inherited: HighlightStyle): HighlightStyle {
  fields.choice("type", ["unified"]);
  for (const key of IRRELEVANT_KEYS) fields.any(key);
  const encoder = fields.choice("encoder", ["default", "html"]);
  const order = fields.choice("order", ["none", "score"]);
  const query = fields.any("highlight_query");
  return {
    ...parseTags(fields, inherited),
    escapeHtml: encoder ? encoder === "html" : inherited.escapeHtml,
    fragmentSize: amount(fields, "fragment_size") ?? inherited.fragmentSize,
    fragmentCount: amount(fields, "number_of_fragments") ?? inherited.fragmentCount,
    noMatchSize: amount(fields, "no_match_size") ?? inherited.noMatchSize,
    bestFirst: order ? order === "score" : inherited.bestFirst,
    boundary: fields.choice("boundary_scanner", ["sentence", "word"]) ?? inherited.boundary,
    requireFieldMatch: fields.boolean("require_field_match") ?? inherited.requireFieldMatch,
    maxAnalyzedOffset: parseMaxAnalyzedOffset(fields) ?? inherited.maxAnalyzedOffset,
    query: query === undefined ? inherited.query : parseQuery(query),
  };
}

function parseTags(fields: JsonFields, inherited: HighlightStyle): Pick<HighlightStyle, "preTag" | "postTag"> {
  const schema = fields.choice("tags_schema", ["default", "styled"]);
  const base = schema ? { preTag: schema === "styled" ? '<em class="hlt1">' : "<em>", postTag: "</em>" } : inherited;
  const preTag = fields.strings("pre_tags")?.[0];
  const postTag = fields.strings("post_tags")?.[0];
  if (preTag !== undefined && postTag === undefined) throw parsingError("pre_tags are set but post_tags are not set");
  return { preTag: preTag ?? base.preTag, postTag: postTag ?? base.postTag };
}

/** Elasticsearch takes -1 for "as inherited". */
function amount(fields: JsonFields, key: string): number | undefined {
  const value = fields.integer(key);
  if (value !== undefined && value < -1) throw illegalArgument(`[${key}] cannot be negative, but was [${value}]`);
  return value === -1 ? undefined : value;
}

/** -1 stands for the index's limit. The second spelling is OpenSearch's. */
function parseMaxAnalyzedOffset(fields: JsonFields): number | undefined {
  const value = fields.integer("max_analyzed_offset") ?? fields.integer("max_analyzer_offset");
  if (value !== undefined && value < 1 && value !== -1) {
    throw illegalArgument("[max_analyzed_offset] must be a positive integer, or -1");
  }
  return value;
}
