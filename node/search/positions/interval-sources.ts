/** Resolves the rules of an `intervals` query against one shard. */
import { DEFAULT_MAX_STATES } from "../../analysis/automata/lazy-automaton.js";
import type { Token } from "../../analysis/analyzer.js";
import { illegalArgument } from "../../base/errors.js";
import { stringifyJson } from "../../base/json.js";
import type { TextFieldType } from "../../mapping/field-type.js";
import { compileScript, type ScriptContext } from "../../script/compile-script.js";
import { JavaMap } from "../../script/values.js";
import type { Plan } from "../plan.js";
import { currentBudget } from "../query-budget.js";
import { planFuzzy } from "../query/kinds/fuzzy.js";
import { planPrefix } from "../query/kinds/prefix.js";
import { checkRegexpLength, planRegexp } from "../query/kinds/regexp.js";
import { normalizeLiterals, planWildcard } from "../query/kinds/wildcard.js";
import { CONSTANT_SCORE } from "../query/parse-options.js";
import type { Planner } from "../query/planner.js";
import { termBytes } from "../query/terms/term-bytes.js";
import { slotsOf, tokensOf, type Slot } from "../query/text/analyzed-text.js";
import { isGraph, stretchesOf } from "../query/text/token-graph.js";
import { expandedTerms, positionalField } from "./expanded-terms.js";
import type { Arrangement, IntervalFilter, IntervalRule, TermRule } from "./rules.js";
import { describeSource, leastWidth, leavesOf, withMaxGaps, type Source } from "./source.js";

const NOTHING: Source = { kind: "any", sources: [] };
const PHRASE: Arrangement = { ordered: true, maxGaps: 0, overlaps: true };
const FUZZY_EXPANSIONS = 128;
const FILTER_CONTEXT: ScriptContext = { name: "interval", variables: ["interval"], returns: "boolean" };

export class IntervalSources {
  constructor(
    private readonly planner: Planner,
    private readonly field: string,
  ) {}

  of(rule: IntervalRule): Source {
    let source: Source;
    if (rule.rule === "any_of") source = anyOf(rule.rules.map((inner) => this.of(inner)));
    else if (rule.rule === "all_of")
      source = this.#arranged(
        rule.rules.map((inner) => this.of(inner)),
        rule,
      );
    else source = this.#terms(rule);
    return rule.filter ? this.#filtered(source, rule.filter) : source;
  }

  #terms(rule: TermRule): Source {
    const { planner } = this;
    const field = positionalField(planner, rule.useField ?? this.field, "interval");
    if (!field) return NOTHING;
    const analyzer = rule.analyzer === undefined ? field.searchAnalyzer : planner.analyzer(rule.analyzer);
    if (rule.rule === "match") return this.#text(field, tokensOf(analyzer, rule.text), rule);
    const leaf = expandedTerms(
      planner,
      field,
      planPattern(planner, field, rule, (text) => analyzer.normalize(text)),
    );
    if (!("maxExpansions" in rule) || leaf.terms.length <= rule.maxExpansions) return leaf;
    throw illegalArgument(`Automaton [${rule.text}] expanded to too many terms (limit ${rule.maxExpansions})`);
  }

  /** A removed word leaves a place that any word may take, and that is no gap. */
  #text(field: TextFieldType, tokens: readonly Token[], arrangement: Arrangement): Source {
    const widened = (source: Source, before: number): Source =>
      before > 0 ? { kind: "widened", source, before, after: 0 } : source;
    const words = (slots: readonly Slot[], leading = 0): Source[] =>
      slots.map(({ terms, position }, i) => {
        this.planner.addClauses(terms.length);
        const leaf: Source = { kind: "terms", field: field.path, terms: terms.map(termBytes) };
        return widened(leaf, i === 0 ? leading : position - slots[i - 1].position - 1);
      });
    if (tokens.length === 0) return NOTHING;
    const leading = tokens.length > 1 ? tokens[0].position : 0;
    if (!isGraph(tokens)) return this.#arranged(words(slotsOf(tokens), leading), arrangement);
    const stretches = stretchesOf(tokens).map(({ gap, paths }, i) =>
      widened(anyOf(paths.map((path) => this.#arranged(words(path), PHRASE))), i === 0 ? 0 : gap),
    );
    return this.#arranged(stretches, arrangement);
  }

  #arranged(parts: readonly Source[], { ordered, maxGaps, overlaps }: Arrangement): Source {
    if (parts.length === 1) return parts[0];
    if (ordered && maxGaps === 0) return anyOf(this.#alternatives({ kind: "adjacent", sources: parts }));
    let source: Source;
    if (ordered) source = { kind: "ordered", sources: parts };
    else if (overlaps) source = { kind: "unordered", sources: withRepeatsShared(parts) };
    else source = parts.reduce((a, b) => this.#eitherOrder(a, b));
    return maxGaps < 0 ? source : anyOf(this.#alternatives(source).map((each) => withMaxGaps(each, maxGaps)));
  }

  #eitherOrder(a: Source, b: Source): Source {
    this.planner.addClauses(clausesOf(a) + clausesOf(b));
    return anyOf([
      { kind: "ordered", sources: [a, b] },
      { kind: "ordered", sources: [b, a] },
    ]);
  }

  #filtered(source: Source, filter: IntervalFilter): Source {
    if ("script" in filter) {
      const script = compileScript(filter.script, FILTER_CONTEXT, (bytes) => currentBudget().expect(bytes));
      return {
        kind: "tested",
        source,
        name: `script${stringifyJson([filter.script.source, filter.script.params])}`,
        test: ({ start, end, gaps }) => script.run([new JavaMap(Object.entries({ start, end, gaps }))]) === true,
      };
    }
    const { relation } = filter;
    const reference = this.of(filter.rule);
    const whole = { kind: "related", source, relation, reference } as const;
    if (relation.endsWith("containing"))
      return anyOf(this.#split(source, reference).map((each) => ({ ...whole, source: each })));
    if (relation === "contained_by")
      return anyOf(this.#split(reference, source).map((each) => ({ ...whole, reference: each })));
    return whole;
  }

  /** The alternatives of `source`, each of which will stand beside `other`. */
  #split(source: Source, other: Source): Source[] {
    const alternatives = this.#alternatives(source);
    if (alternatives.length > 1) this.planner.addClauses((alternatives.length - 1) * clausesOf(other));
    return alternatives;
  }

  /**
   * Of `big` and `big bad`, only the first is minimal, so `the (big | big bad) wolf` would miss the big bad wolf.
   * Where width matters, the choices between longer alternatives are therefore made last.
   */
  #alternatives(source: Source): Source[] {
    if (source.kind === "any") {
      const all = source.sources.flatMap((inner) => this.#alternatives(inner));
      const words = all.filter((each) => leastWidth(each) === 1);
      return [...(words.length > 0 ? [anyOf(words)] : []), ...all.filter((each) => leastWidth(each) > 1)];
    }
    if (source.kind === "widened")
      return this.#alternatives(source.source).map((each) => ({ ...source, source: each }));
    if (!("sources" in source)) return [source];
    const choices = source.sources.map((inner) => this.#alternatives(inner));
    const count = choices.reduce((product, { length }) => product * length, 1);
    if (count === 0) return [];
    if (count === 1) return [source];
    this.planner.addClauses((count - 1) * clausesOf(source));
    return choices
      .reduce<Source[][]>((lists, options) => lists.flatMap((list) => options.map((each) => [...list, each])), [[]])
      .map((sources) => ({ kind: source.kind, sources }));
  }
}

function clausesOf(source: Source): number {
  return leavesOf(source).reduce((sum, { terms }) => sum + Math.max(1, terms.length), 0);
}

function anyOf(sources: readonly Source[]): Source {
  return sources.length === 1 ? sources[0] : { kind: "any", sources };
}

/** Equal sources become one object, which is how `unordered` knows that each needs an interval of its own. */
function withRepeatsShared(sources: readonly Source[]): Source[] {
  const first = new Map<string, Source>();
  return sources.map((source) => {
    const key = describeSource(source);
    if (!first.has(key)) first.set(key, source);
    return first.get(key)!;
  });
}

function planPattern(
  planner: Planner,
  field: TextFieldType,
  rule: Exclude<TermRule, { rule: "match" }>,
  normalize: (text: string) => string,
): Plan {
  switch (rule.rule) {
    case "prefix":
      return planPrefix(planner, { ...field, prefixes: undefined }, normalize(rule.text), CONSTANT_SCORE);
    case "wildcard":
      return planWildcard(planner, field, normalizeLiterals(rule.text, normalize), CONSTANT_SCORE);
    case "regexp":
      checkRegexpLength(planner, rule.text);
      return planRegexp(planner, field, {
        // Folding would change the meaning of a class such as [A-Z], so it must be asked for.
        value: rule.analyzer === undefined ? rule.text : normalizeLiterals(rule.text, normalize),
        operators: rule.operators,
        maxStates: DEFAULT_MAX_STATES,
        caseInsensitive: rule.caseInsensitive,
        rewrite: CONSTANT_SCORE,
      });
    case "fuzzy":
      return planFuzzy(planner, field, normalize(rule.text), {
        ...rule,
        rewrite: { method: "top_terms", size: FUZZY_EXPANSIONS },
      });
    case "range": {
      const [from, to] = [rule.from, rule.to].map((text) => termBytes(normalize(text)));
      return {
        kind: "term_range",
        field: field.path,
        from,
        to,
        includeFrom: rule.includeFrom,
        includeTo: rule.includeTo,
      };
    }
  }
}
