import { DEFAULT_MAX_STATES } from "../../../analysis/automata/lazy-automaton.js";
import { TrawlError, validationError } from "../../../base/errors.js";
import { JsonFields } from "../../../base/json-fields.js";
import { timeZone } from "../../../mapping/dates/time-zone.js";
import { NONE } from "../combine-plans.js";
import { parseMinimumShouldMatch } from "../minimum-should-match.js";
import {
  checkText,
  CONSTANT_SCORE,
  countOption,
  DEFAULT_MAX_EXPANSIONS,
  finishQuery,
  fuzzyOptions,
  rewriteOption,
} from "../parse-options.js";
import type { Planner } from "../planner.js";
import type { QueryKind } from "../query-kind.js";
import { planSyntax } from "../query-string/plan-syntax.js";
import { parseSyntax, type Group } from "../query-string/syntax.js";
import type { QueryStringQuery } from "../query.js";
import { modeOf, parseFieldChoice } from "../text/multi-field-text.js";

const FUZZY_KEYS = {
  prefixLength: "fuzzy_prefix_length",
  maxExpansions: "fuzzy_max_expansions",
  transpositions: "fuzzy_transpositions",
  rewrite: "fuzzy_rewrite",
};

export const queryStringKind: QueryKind<QueryStringQuery> = {
  parsers: {
    query_string(body) {
      const fields = new JsonFields(body, "query_string");
      const text = checkText(fields.string("query") ?? fields.missing("query"));
      const choice = parseFieldChoice(fields);
      const defaultField = fields.string("default_field");
      if (defaultField !== undefined && choice.fields.length > 0) {
        throw validationError("cannot use [fields] parameter in conjunction with [default_field]");
      }
      if (fields.boolean("enable_position_increments") === false) {
        throw fields.fail("[query_string] does not support turning off [enable_position_increments]");
      }
      const zone = fields.string("time_zone");
      if (zone !== undefined) timeZone(zone);
      return finishQuery(fields, {
        kind: "query_string",
        text: fields.boolean("escape") ? text.replace(/[\\+\-!():^[\]"{}~*?|&/]/g, "\\$&") : text,
        defaultField,
        ...choice,
        options: {
          mode: modeOf(choice.type),
          analyzer: fields.string("analyzer"),
          operator: fields.choice("default_operator", ["or", "and"]) ?? "or",
          slop: countOption(fields, "phrase_slop", 0),
          maxExpansions: DEFAULT_MAX_EXPANSIONS,
          lenient: fields.boolean("lenient"),
          synonymPhrases: fields.boolean("auto_generate_synonyms_phrase_query"),
        },
        minimumShouldMatch: parseMinimumShouldMatch(fields),
        quoteAnalyzer: fields.string("quote_analyzer"),
        quoteFieldSuffix: fields.string("quote_field_suffix"),
        analyzeWildcard: fields.boolean("analyze_wildcard") ?? false,
        allowLeadingWildcard: fields.boolean("allow_leading_wildcard") ?? true,
        fuzzy: fuzzyOptions(fields, FUZZY_KEYS),
        rewrite: rewriteOption(fields, "rewrite") ?? CONSTANT_SCORE,
        maxStates: countOption(fields, "max_determinized_states", DEFAULT_MAX_STATES, 1),
        timeZone: zone,
      });
    },
  },

  plan(query, planner) {
    // Leniency is for values. An unknown analyzer is a fault whatever the text is.
    for (const name of [query.options.analyzer, query.quoteAnalyzer]) if (name !== undefined) planner.analyzer(name);
    return query.text.trim() === "" ? NONE : planSyntax(planner, query, readSyntax(planner, query.text));
  },
};

function readSyntax(planner: Planner, text: string): Group {
  try {
    return parseSyntax(text);
  } catch (error) {
    throw error instanceof TrawlError ? planner.error(`Failed to parse query [${text}]`, error) : error;
  }
}
