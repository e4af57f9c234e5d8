import { REGEXP_OPERATORS } from "../../../analysis/automata/parse-regexp.js";
import { illegalArgument } from "../../../base/errors.js";
import type { RangeBounds } from "../../../mapping/field-type.js";
import type { Plan } from "../../plan.js";
import { ALL, anyOf, boosted, disMax, NONE } from "../combine-plans.js";
import { defaultFields, includesAllFields, resolveFields, type BoostedField } from "../field-patterns.js";
import { planExists } from "../kinds/exists.js";
import { planFuzzy } from "../kinds/fuzzy.js";
import { planPrefix } from "../kinds/prefix.js";
import { planRange } from "../kinds/range.js";
import { checkRegexpLength, planRegexp } from "../kinds/regexp.js";
import { normalizeLiterals, planWildcard } from "../kinds/wildcard.js";
import { parseFuzziness } from "../parse-options.js";
import type { Planner, QueryField } from "../planner.js";
import type { QueryStringOptions, TextOptions, WeightedField } from "../query.js";
import { joinClauses, searchAnalyzer, slotsOf, tokensOf, type Clauses } from "../text/analyzed-text.js";
import { synonyms } from "../text/field-text.js";
import { multiFieldClauses } from "../text/multi-field-text.js";
import type { Term } from "./syntax.js";

const COMPARISON = /^([<>])(=?)([^]+)$/;

/** Plans the terms of one query string against the fields that they name, or else the default ones. */
export class TermPlanner {
  /** Stands in for a missing field name, unless the query lists `fields`. */
  readonly #defaultField: string | undefined;
  readonly #defaults: readonly WeightedField[];
  readonly #options: TextOptions;
  readonly #resolved = new Map<string, BoostedField[]>();

  constructor(
    private readonly planner: Planner,
    private readonly query: QueryStringOptions,
  ) {
    const { defaultField, fields, options } = query;
    const named = defaultField === undefined ? fields : [{ pattern: defaultField, boost: 1 }];
    this.#defaults = named.length > 0 ? named : defaultFields(planner);
    const searchesAll = includesAllFields(this.#defaults);
    this.#defaultField = defaultField ?? (searchesAll && fields.length === 0 ? "*" : undefined);
    const lenient = searchesAll || planner.context.reader.settings["index.query_string.lenient"] === "true";
    this.#options = { ...options, lenient: options.lenient ?? lenient };
  }

  clauses(term: Term, named: string | undefined): Clauses {
    const { planner, query } = this;
    const name = named ?? this.#defaultField;
    switch (term.kind) {
      case "word":
      case "words":
        return this.#text(name, term.text);
      case "phrase":
        return this.#phrase(name, term.text, term.amount);
      case "range":
        return this.#range(name, term);
      case "prefix":
        return this.#eachField(name, (field) => this.#prefix(field, term.text));
      case "wildcard":
        return this.#wildcard(name, term.text);
      case "fuzzy": {
        const fuzzy = term.amount === "" ? query.fuzzy : { ...query.fuzzy, fuzziness: parseFuzziness(term.amount) };
        return this.#eachField(name, (field) => planFuzzy(planner, field, this.#normalize(field, term.text), fuzzy));
      }
      case "regexp": {
        checkRegexpLength(planner, term.text);
        // Unlike other patterns, it is normalized only by an analyzer that the query names.
        const { analyzer } = this.#options;
        const value = analyzer === undefined ? term.text : planner.analyzer(analyzer).normalize(term.text);
        const regexp = { ...query, value, operators: REGEXP_OPERATORS, caseInsensitive: false };
        return this.#eachField(name, (field) => planRegexp(planner, field, regexp));
      }
    }
  }

  #text(name: string | undefined, text: string): Clauses {
    if (name === "_exists_") return [planExists(this.planner, text)];
    const comparison = name === undefined ? null : COMPARISON.exec(text);
    if (comparison) {
      const [, sign, orEqual, value] = comparison;
      const bounds = { [sign === ">" ? "from" : "to"]: value, includeFrom: orEqual !== "", includeTo: orEqual !== "" };
      return this.#range(name, bounds);
    }
    const field = name === undefined ? undefined : this.planner.mapping.field(name);
    if (this.query.timeZone !== undefined && field?.storage === "number" && field.family === "date") {
      return this.#range(name, { from: text, to: text, includeFrom: true, includeTo: true });
    }
    return multiFieldClauses(this.planner, this.#fields(name), text, { ...this.query, options: this.#options });
  }

  #phrase(name: string | undefined, text: string, amount: string): Clauses {
    if (name === "_exists_") return [planExists(this.planner, text)];
    const { quoteAnalyzer, quoteFieldSuffix, tieBreaker, phraseTieBreaker = tieBreaker } = this.query;
    const slop = /^\d/.test(amount) ? parseInt(amount) : this.#options.slop;
    const analyzer = quoteAnalyzer ?? this.#options.analyzer;
    const options: TextOptions = { ...this.#options, mode: "phrase", slop, analyzer };
    return multiFieldClauses(this.planner, this.#fields(name, quoteFieldSuffix), text, {
      type: "phrase",
      tieBreaker: phraseTieBreaker,
      options,
    });
  }

  #range(name: string | undefined, bounds: RangeBounds): Clauses {
    return this.#eachField(name, (field) => {
      const [from, to] = [bounds.from, bounds.to].map((bound) => bound && this.#normalize(field, String(bound)));
      const { includeFrom, includeTo } = bounds;
      return planRange(this.planner, field, {
        bounds: { from, to, includeFrom, includeTo },
        timeZone: this.query.timeZone,
      });
    });
  }

  #wildcard(name: string | undefined, pattern: string): Clauses {
    const { planner, query } = this;
    if (pattern === "*" && name !== undefined) return [name === "*" ? ALL : planExists(planner, name)];
    if (pattern === "*") return this.#eachField(name, (field) => planExists(planner, field.path));
    if (!query.allowLeadingWildcard && /^[*?]/.test(pattern)) {
      throw illegalArgument("'*' or '?' not allowed as first character in WildcardQuery");
    }
    return this.#eachField(name, (field) => {
      const normalized = normalizeLiterals(pattern, (text) => this.#normalize(field, text));
      return planWildcard(planner, field, normalized, query.rewrite);
    });
  }

  #prefix(field: QueryField, text: string): Plan | undefined {
    const { planner, query } = this;
    if (!query.analyzeWildcard || field.storage !== "text") {
      return planPrefix(planner, field, this.#normalize(field, text), query.rewrite);
    }
    const slots = slotsOf(tokensOf(searchAnalyzer(planner, field, this.#options), text));
    const last = slots.pop();
    if (!last) return undefined;
    const prefixes = anyOf(last.terms.map((term) => planPrefix(planner, field, term, query.rewrite)));
    return joinClauses([...slots.map(({ terms }) => synonyms(planner, field, terms)), prefixes], this.#options);
  }

  #eachField(name: string | undefined, planField: (field: QueryField) => Plan | undefined): Clauses {
    const fields = this.#fields(name);
    const plans = fields.flatMap(({ field, boost }) => {
      const plan = this.planner.leniently(this.#options.lenient, NONE, () => planField(field));
      return plan ? boosted(plan, boost) : [];
    });
    return fields.length > 0 && plans.length === 0 ? [] : [disMax(plans, this.query.tieBreaker)];
  }

  #fields(name: string | undefined, suffix = ""): BoostedField[] {
    const key = JSON.stringify([name, suffix]);
    let fields = this.#resolved.get(key);
    if (!fields) {
      const patterns = name === undefined ? this.#defaults : [{ pattern: name, boost: 1 }];
      fields = this.planner.leniently(this.#options.lenient, [], () => resolveFields(this.planner, patterns, suffix));
      this.#resolved.set(key, fields);
    }
    return fields;
  }

  #normalize(field: QueryField, text: string): string {
    return searchAnalyzer(this.planner, field, this.#options)?.normalize(text) ?? text;
  }
}
