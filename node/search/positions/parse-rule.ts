import { REGEXP_OPERATORS } from "../../analysis/automata/parse-regexp.js";
import { parsingError } from "../../base/errors.js";
import { JsonFields } from "../../base/json-fields.js";
import type { Json } from "../../base/json.js";
import { parseScript } from "../../script/script.js";
import { checkText, countOption, flagsOption, parseFuzziness } from "../query/parse-options.js";
import type { Arrangement, IntervalFilter, IntervalRule } from "./rules.js";
import { RELATIONS } from "./source.js";

const RULE_NAMES = ["match", "any_of", "all_of", "prefix", "wildcard", "regexp", "fuzzy", "range"] as const;

/** Reads the one rule of an object, and leaves its other keys to the caller. */
export function parseRule(holder: JsonFields): IntervalRule {
  const [name, another] = RULE_NAMES.filter((each) => holder.any(each) !== undefined);
  if (another) throw parsingError(`Only one interval rule can be specified, found [${name}] and [${another}]`);
  if (!name) {
    const unknown = Object.keys(holder.source).find((key) => key !== "boost" && key !== "_name");
    if (unknown === undefined) throw parsingError("Missing intervals from interval query definition");
    throw parsingError(`Unknown interval type [${unknown}], expecting one of [${RULE_NAMES.join(", ")}]`);
  }
  const fields = new JsonFields(holder.any(name), name);
  const rule = { ...parseOptions(name, fields), filter: parseFilter(fields.any("filter")) };
  fields.finish();
  return rule;
}

function parseInner(json: Json | undefined): IntervalRule {
  const holder = new JsonFields(json, "intervals");
  const rule = parseRule(holder);
  holder.finish();
  return rule;
}

function parseOptions(rule: (typeof RULE_NAMES)[number], fields: JsonFields): IntervalRule {
  if (rule === "all_of" || rule === "any_of") {
    const rules = fields.list("intervals")?.map(parseInner) ?? [];
    if (rules.length === 0) fields.missing("intervals");
    return rule === "any_of" ? { rule, rules } : { rule, rules, ...parseArrangement(fields) };
  }
  const common = { analyzer: fields.string("analyzer"), useField: fields.string("use_field") };
  const text = (key: string): string => checkText(fields.string(key) ?? fields.missing(key));
  const maxExpansions = (): number => countOption(fields, "max_expansions", 0) || Infinity;
  switch (rule) {
    case "match":
      return { rule, ...common, text: text("query"), ...parseArrangement(fields) };
    case "prefix":
      return { rule, ...common, text: text("prefix") };
    case "wildcard":
      return { rule, ...common, text: text("pattern"), maxExpansions: maxExpansions() };
    case "regexp":
      return {
        rule,
        ...common,
        text: text("pattern"),
        maxExpansions: maxExpansions(),
        operators: flagsOption(fields, REGEXP_OPERATORS),
        caseInsensitive: fields.boolean("case_insensitive") ?? false,
      };
    case "fuzzy":
      return {
        rule,
        ...common,
        text: text("term"),
        fuzziness: parseFuzziness(fields.string("fuzziness") ?? "AUTO"),
        prefixLength: countOption(fields, "prefix_length", 0),
        transpositions: fields.boolean("transpositions") ?? true,
      };
    case "range": {
      const [includeFrom, includeTo] = [fields.any("gt") === undefined, fields.any("lt") === undefined];
      const [from, to] = [text(includeFrom ? "gte" : "gt"), text(includeTo ? "lte" : "lt")];
      return { rule, ...common, from, to, includeFrom, includeTo };
    }
  }
}

/** `mode` is OpenSearch's. */
function parseArrangement(fields: JsonFields): Arrangement {
  const mode = fields.choice("mode", ["ordered", "unordered", "unordered_no_overlap"]);
  return {
    ordered: fields.boolean("ordered") ?? mode === "ordered",
    maxGaps: countOption(fields, "max_gaps", -1, -1),
    overlaps: mode !== "unordered_no_overlap",
  };
}

function parseFilter(json: Json | undefined): IntervalFilter | undefined {
  if (json === undefined) return undefined;
  const fields = new JsonFields(json, "filter");
  const [name, another] = Object.keys(fields.source);
  if (name === undefined || another !== undefined) throw parsingError("An interval [filter] must have exactly one key");
  if (name === "script") return { script: parseScript(fields.any(name) ?? fields.missing(name)) };
  const relation = RELATIONS.find((each) => each === name);
  if (!relation) throw parsingError(`Unknown filter type [${name}]`);
  return { relation, rule: parseInner(fields.any(name)) };
}
