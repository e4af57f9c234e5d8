import { parsingError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import type { Json } from "../../../base/json.js";
import { spansPlan } from "../../positions/positional-plan.js";
import type { Span } from "../../positions/rules.js";
import { resolveSpan } from "../../positions/span-sources.js";
import { countOption, fieldOptions, finishQuery } from "../parse-options.js";
import type { QueryKind, QueryParser } from "../query-kind.js";
import type { Query, SpanQuery } from "../query.js";

/** Reads the options of one span query, and the span queries inside it. */
class SpanFields extends JsonFields {
  constructor(
    body: Json,
    name: string,
    readonly parseInner: (json: Json) => Query,
  ) {
    super(body, name);
  }

  span(key: string, json = this.any(key)): Span<Query> {
    if (json === undefined) throw parsingError(`${this.owner} must have [${key}] span query clause`);
    const query = this.parseInner(json);
    if (query.kind !== "span") throw parsingError(`${this.owner} [${key}] must be of type span query`);
    if ((query.boost ?? 1) === 1) return query.span;
    throw parsingError(
      `${this.owner} [${key}] as a nested span clause can't have non-default boost value [${query.boost}]`,
    );
  }

  clauses(): Span<Query>[] {
    const clauses = this.list("clauses")?.map((json) => this.span("clauses", json ?? undefined)) ?? [];
    if (clauses.length === 0) throw parsingError(`${this.owner} must include [clauses]`);
    return clauses;
  }
}

function masking(fields: SpanFields): Span<Query> {
  return { span: "masking", field: fields.string("field") ?? fields.missing("field"), inner: fields.span("query") };
}

const COMPOUNDS: Readonly<Record<string, (fields: SpanFields) => Span<Query>>> = {
  span_or: (fields) => ({ span: "or", clauses: fields.clauses() }),
  span_near: (fields) => ({
    span: "near",
    clauses: fields.clauses(),
    slop: fields.integer("slop") ?? 0,
    ordered: fields.boolean("in_order") ?? true,
  }),
  span_first(fields) {
    if (fields.any("end") === undefined) throw parsingError("span_first must have [end] set for it");
    return { span: "first", inner: fields.span("match"), end: countOption(fields, "end", 0) };
  },
  span_not(fields) {
    const [dist, pre, post] = ["dist", "pre", "post"].map((key) => fields.integer(key));
    if (dist !== undefined && (pre ?? post) !== undefined) {
      throw parsingError("span_not can either use [dist] or [pre] & [post] (or none)");
    }
    const margins = { pre: Math.max(0, pre ?? dist ?? 0), post: Math.max(0, post ?? dist ?? 0) };
    return { span: "not", inner: fields.span("include"), exclude: fields.span("exclude"), ...margins };
  },
  span_containing: (fields) => ({ span: "containing", big: fields.span("big"), little: fields.span("little") }),
  span_within: (fields) => ({ span: "within", big: fields.span("big"), little: fields.span("little") }),
  span_multi(fields) {
    const query = fields.parseInner(fields.any("match") ?? fields.missing("match"));
    const { kind } = query;
    if (kind === "prefix" || kind === "wildcard" || kind === "regexp" || kind === "fuzzy" || kind === "range") {
      return { span: "multi", field: query.field, query };
    }
    throw parsingError("[span_multi] [match] must be of type multi term query");
  },
  span_field_masking: masking,
  field_masking_span: masking,
};

function compound(name: string): QueryParser {
  return (body, parseInner) => {
    const fields = new SpanFields(body, name, parseInner);
    return finishQuery(fields, { kind: "span", span: COMPOUNDS[name](fields) });
  };
}

export const spanKind: QueryKind<SpanQuery> = {
  parsers: {
    ...Object.fromEntries(Object.keys(COMPOUNDS).map((name) => [name, compound(name)])),
    span_term(body) {
      const [field, options] = fieldOptions(body, "span_term", "value");
      const value = options.string("value") ?? options.string("term") ?? options.missing("value");
      return finishQuery(options, { kind: "span", span: { span: "term", field, value } });
    },
    span_gap(body) {
      const [field, options] = fieldOptions(body, "span_gap", "width");
      return finishQuery(options, {
        kind: "span",
        span: { span: "gap", field, width: countOption(options, "width", 0) },
      });
    },
  },

  plan({ span }, planner) {
    const { field, source } = resolveSpan(span, planner);
    return spansPlan(planner.context, source, field);
  },
};
