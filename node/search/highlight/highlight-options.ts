import { illegalArgument, parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import { isArray, isObject, type Json } from "../../base/json.js";
import { parseQuery } from "../query/parse-query.js";
import type { Query } from "../query/query.js";

interface HighlightStyle {
  readonly type: "unified" | "plain" | "fvh";
  /** Only `fvh` uses more than the first of each. */
  readonly preTags: readonly string[];
  readonly postTags: readonly string[];
  readonly escapeHtml: boolean;
  /** In characters; 0 leaves sentences whole. */
  readonly fragmentSize: number;
  /** 0 asks for whole values. */
  readonly fragmentCount: number;
  readonly noMatchSize: number;
  readonly bestFirst: boolean;
  /** Nothing for the type's default. */
  readonly boundary: "sentence" | "word" | "chars" | undefined;
  readonly boundaryChars: string;
  readonly boundaryMaxScan: number;
  readonly fragmenter: "span" | "simple";
  readonly phraseLimit: number;
  /** `fragment_offset` */
  readonly margin: number;
  /** Other fields of the same text, whose matches count too. */
  readonly matchedFields: readonly string[];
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
  type: "unified",
  preTags: ["<em>"],
  postTags: ["</em>"],
  escapeHtml: false,
  fragmentSize: 100,
  fragmentCount: 5,
  noMatchSize: 0,
  bestFirst: false,
  boundary: undefined,
  boundaryChars: ".,!? \t\n",
  boundaryMaxScan: 20,
  fragmenter: "span",
  phraseLimit: 256,
  margin: 6,
  matchedFields: [],
  requireFieldMatch: true,
  maxAnalyzedOffset: undefined,
  query: undefined,
};

const MAX_BOUNDARY_SCAN = 1000;
const STYLED_TAGS = { preTags: Array.from({ length: 10 }, (_, i) => `<em class="hlt${i + 1}">`), postTags: ["</em>"] };

/** Text always comes from the source, boundaries are the same in every language, and `options` is for plug-ins. */
const IRRELEVANT_KEYS = ["force_source", "boundary_scanner_locale", "highlight_filter", "options"];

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
      if (style.type === "unified" && style.boundary === "chars")
        throw illegalArgument("Invalid boundary scanner type: chars");
      return { field, ...style };
    });
  });
}

function parseStyle(fields: JsonFields, inherited: HighlightStyle): HighlightStyle {
  for (const key of IRRELEVANT_KEYS) fields.any(key);
  const encoder = fields.choice("encoder", ["default", "html"]);
  const order = fields.choice("order", ["none", "score"]);
  const query = fields.any("highlight_query");
  const { preTags, postTags } = parseTags(fields, inherited);
  return {
    type: fields.choice("type", ["unified", "plain", "fvh"]) ?? inherited.type,
    preTags,
    postTags,
    escapeHtml: encoder ? encoder === "html" : inherited.escapeHtml,
    fragmentSize: amount(fields, "fragment_size") ?? inherited.fragmentSize,
    fragmentCount: amount(fields, "number_of_fragments") ?? inherited.fragmentCount,
    noMatchSize: amount(fields, "no_match_size") ?? inherited.noMatchSize,
    bestFirst: order ? order === "score" : inherited.bestFirst,
    boundary: fields.choice("boundary_scanner", ["sentence", "word", "chars"]) ?? inherited.boundary,
    boundaryChars: fields.strings("boundary_chars")?.join("") ?? inherited.boundaryChars,
    boundaryMaxScan: Math.min(amount(fields, "boundary_max_scan") ?? inherited.boundaryMaxScan, MAX_BOUNDARY_SCAN),
    fragmenter: fields.choice("fragmenter", ["span", "simple"]) ?? inherited.fragmenter,
    phraseLimit: amount(fields, "phrase_limit") ?? inherited.phraseLimit,
    margin: amount(fields, "fragment_offset") ?? inherited.margin,
    matchedFields: fields.strings("matched_fields") ?? inherited.matchedFields,
    requireFieldMatch: fields.boolean("require_field_match") ?? inherited.requireFieldMatch,
    maxAnalyzedOffset: parseMaxAnalyzedOffset(fields) ?? inherited.maxAnalyzedOffset,
    query: query === undefined ? inherited.query : parseQuery(query),
  };
}

function parseTags(fields: JsonFields, inherited: HighlightStyle): Pick<HighlightStyle, "preTags" | "postTags"> {
  const schema = fields.choice("tags_schema", ["default", "styled"]);
  const base = schema ? (schema === "styled" ? STYLED_TAGS : DEFAULT_STYLE) : inherited;
  const [preTags, postTags] = [fields.strings("pre_tags"), fields.strings("post_tags")];
  if (preTags && !postTags) throw parsingError("pre_tags are set but post_tags are not set");
  if (preTags?.length === 0 || postTags?.length === 0) throw parsingError("pre_tags or post_tags must not be empty");
  return { preTags: preTags ?? base.preTags, postTags: postTags ?? base.postTags };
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
