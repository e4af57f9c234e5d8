import { NESTED } from "./corpus.js";
import { WORDS, type Scope } from "./fields.js";
import type { Json } from "./json.js";

export const ZONES = ["Europe/Paris", "America/New_York", "+05:30", "Australia/Lord_Howe"];
const SHOULD_MATCH = [1, 2, -1, "50%", "-25%", "2<75%"];
const OPERATORS = ["and", "or"];

const words = ({ dice }: Scope, most = 3): string => dice.several(1, most, () => dice.pick(WORDS)).join(" ");
const textual = (scope: Scope): string => scope.of("text", "keyword").name;
const plainWord = ({ dice }: Scope): string => dice.pick(WORDS.slice(0, 12));

function textFields(scope: Scope): string[] {
  const names = new Set(scope.dice.several(1, 3, () => scope.of("text").name));
  return [...names].map((name) => name + scope.dice.pick(["", "", "^2"]));
}

function range(scope: Scope): Json {
  const { dice } = scope;
  const field = scope.column();
  let [from, to] = scope.bounds(field);
  if (field.family === "whole" && !field.extreme && dice.chance(0.3)) [from, to] = [from - 0.5, to + 0.5];
  if (field.family === "date" && dice.chance(0.5)) {
    const math = (): string => dice.pick(["||/d", "||/M", "||+1M/w", "||-1d", "||/y", "||+1h/h"]);
    [from, to] = [from, to].map((date) => (typeof date === "string" ? date + math() : date));
  }
  return {
    [field.name]: {
      ...dice.options({ [dice.pick(["gt", "gte"])]: [from], [dice.pick(["lt", "lte"])]: [to] }, 0.8),
      ...dice.options({ time_zone: field.family === "date" ? ZONES : [] }),
    },
  };
}

function queryString(scope: Scope, depth: number): string {
  const { dice } = scope;
  const number = scope.modest();
  const clause = (): string =>
    dice.pick(["", "", "", "+", "-", "NOT "]) +
    dice.pick([
      () => plainWord(scope),
      () => `${textual(scope)}:${plainWord(scope)}${dice.pick(["", "*", "^2", "~1"])}`,
      () => `"${words(scope)}"${dice.pick(["", "~2"])}`,
      () => `${number.name}:${dice.pick(["[", "{"])}${scope.bounds(number).join(" TO ")}${dice.pick(["]", "}"])}`,
      () => `_exists_:${scope.any().name}`,
      () => (depth > 0 ? `(${queryString(scope, depth - 1)})` : plainWord(scope)),
    ])();
  return dice.several(1, 3, (position) => (position ? dice.pick([" ", " AND ", " OR "]) : "") + clause()).join("");
}

function span(scope: Scope, field: string, depth: number): Json {
  const { dice } = scope;
  if (depth === 0) return { span_term: { [field]: plainWord(scope) } };
  const inner = (): Json => span(scope, field, depth - 1);
  return dice.pick([
    () => ({ span_near: { clauses: dice.several(2, 2, inner), slop: dice.int(0, 4), in_order: dice.chance(0.5) } }),
    () => ({ span_or: { clauses: dice.several(1, 3, inner) } }),
    () => ({ span_first: { match: inner(), end: dice.int(1, 4) } }),
    () => ({ span_not: { include: inner(), exclude: inner(), dist: dice.int(0, 2) } }),
  ])();
}

function scoreFunction(scope: Scope): Json {
  const { dice } = scope;
  const field = scope.modest().name;
  const decay = {
    origin: dice.int(0, 10),
    scale: dice.pick([60, 200]),
    ...dice.options({ offset: [2], decay: [0.3] }),
  };
  return {
    ...dice.options({ filter: [randomQuery(scope, 0)], weight: [0.5, 3] }, 0.4),
    ...dice.pick([
      { weight: 2 },
      { field_value_factor: { field, missing: 1, modifier: "square", ...dice.options({ factor: [1.5] }) } },
      { [dice.pick(["gauss", "exp", "linear"])]: { [field]: decay } },
    ]),
  };
}

/** Each gives the options of its kind. */
const LEAVES: Record<string, (scope: Scope) => Json> = {
  match_all: () => ({}),
  ids: ({ dice }) => ({ values: dice.several(0, 8, () => String(dice.int(0, 30))) }),
  exists: (scope) => ({ field: scope.dice.pick([scope.any().name, scope.any().name, "user", "unmapped"]) }),
  range,
  term(scope) {
    const field = scope.any();
    const value = field.family === "ip" && scope.dice.chance(0.4) ? "10.0.0.0/24" : scope.value(field);
    return { [field.name]: { value, ...scope.dice.options({ boost: [2] }) } };
  },
  terms(scope) {
    const field = scope.any();
    return { [field.name]: scope.dice.several(0, 5, () => scope.value(field)) };
  },
  prefix: (scope) => ({
    [textual(scope)]: {
      value: scope.dice.pick(["a", "A", "qu", "fox", "caf", "東", "j"]),
      ...scope.dice.options({ case_insensitive: [true] }),
    },
  }),
  wildcard: (scope) => ({
    [textual(scope)]: {
      value: scope.dice.pick(["*", "?", "a*", "*o*", "qu?ck", "??", "F*s", "*é", "a\\*"]),
      ...scope.dice.options({ case_insensitive: [true] }),
    },
  }),
  regexp: (scope) => ({
    [textual(scope)]: {
      value: scope.dice.pick(["a.*", "[a-f]+", "(fox|dog)s?", ".", ".{2,3}", "[^a]*", "<1-50>", ".*o.*&.*g", "\\d+"]),
      ...scope.dice.options({ case_insensitive: [true] }),
    },
  }),
  fuzzy: (scope) => ({
    [textual(scope)]: {
      value: scope.dice.pick(["quikc", "fxo", "dog", "abc", "jumpz", "cafe"]),
      ...scope.dice.options({ fuzziness: [0, 1, 2], prefix_length: [1], transpositions: [false] }),
    },
  }),
  match(scope) {
    const field = scope.dice.chance(0.8) ? scope.of("text") : scope.any();
    if (field.family !== "text") return { [field.name]: scope.value(field) };
    const options = { operator: OPERATORS, minimum_should_match: SHOULD_MATCH, zero_terms_query: ["all"], boost: [3] };
    const fuzziness = scope.dice.options({ fuzziness: ["AUTO"] }, 0.1);
    return { [field.name]: { query: words(scope, 4), ...scope.dice.options(options), ...fuzziness } };
  },
  match_phrase: (scope) => ({
    [scope.of("text").name]: { query: words(scope), ...scope.dice.options({ slop: [1, 2, 5] }, 0.6) },
  }),
  match_phrase_prefix: (scope) => ({
    [scope.of("text").name]: `${words(scope, 1)} ${scope.dice.pick(["qu", "fo", "d", "j"])}`,
  }),
  match_bool_prefix: (scope) => ({
    [scope.of("text").name]: { query: `${words(scope, 2)} fo`, ...scope.dice.options({ operator: OPERATORS }) },
  }),
  multi_match: (scope) => ({
    query: words(scope),
    fields: textFields(scope),
    type: scope.dice.pick(["best_fields", "most_fields", "cross_fields", "phrase", "bool_prefix"]),
    ...scope.dice.options({ operator: OPERATORS, tie_breaker: [0.3], minimum_should_match: SHOULD_MATCH }),
  }),
  query_string: (scope) => ({
    query: queryString(scope, 1),
    fields: textFields(scope),
    ...scope.dice.options({ default_operator: OPERATORS }),
  }),
  simple_query_string(scope) {
    const { dice } = scope;
    const word = (): string => plainWord(scope);
    const clause = (): string => dice.pick([word(), `-${word()}`, `${word()}*`, `"${word()} ${word()}"~1`]);
    return {
      query: dice.several(1, 3, (position) => (position ? dice.pick([" ", " + ", " | "]) : "") + clause()).join(""),
      fields: textFields(scope),
      ...dice.options({ default_operator: OPERATORS }),
    };
  },
  intervals: (scope) => ({
    [scope.of("text").name]: {
      match: { query: words(scope), ...scope.dice.options({ max_gaps: [0, 3], ordered: [true] }, 0.5) },
    },
  }),
  span_or: (scope) => ({ clauses: [span(scope, scope.of("text").name, 1)] }),
};

function bool(scope: Scope, inner: () => Json): Json {
  const occurs = ["must", "filter", "should", "should", "must_not"].filter(() => scope.dice.chance(0.35));
  return {
    ...Object.fromEntries(occurs.map((name) => [name, scope.dice.several(1, name === "should" ? 4 : 2, inner)])),
    ...scope.dice.options({ minimum_should_match: occurs.includes("should") ? SHOULD_MATCH : [], boost: [0.5] }),
  };
}

const COMPOUNDS: Record<string, (scope: Scope, inner: () => Json) => Json> = {
  constant_score: ({ dice }, inner) => ({ filter: inner(), ...dice.options({ boost: [0, 2.5] }) }),
  dis_max: ({ dice }, inner) => ({
    queries: dice.several(1, 3, inner),
    ...dice.options({ tie_breaker: [0.4, 1] }, 0.5),
  }),
  boosting: (_, inner) => ({ positive: inner(), negative: inner(), negative_boost: 0.25 }),
  function_score: (scope, inner) => ({
    query: inner(),
    functions: scope.dice.several(1, 3, () => scoreFunction(scope)),
    ...scope.dice.options({
      score_mode: ["sum", "avg", "first", "max", "min"],
      boost_mode: ["replace", "sum", "avg", "max", "min"],
      max_boost: [4],
    }),
  }),
};

export function randomQuery(scope: Scope, depth: number): Json {
  const { dice } = scope;
  if (depth === 0 || dice.chance(0.25)) {
    const kind = dice.pick([...Object.keys(LEAVES), "range", "range", "term", "match", "match"]);
    return kind === "ids" && !scope.nested ? { match_none: {} } : { [kind]: LEAVES[kind](scope) };
  }
  if (scope.nested && dice.chance(0.2)) {
    const options = dice.options({ score_mode: ["avg", "sum", "min", "max", "none"] }, 0.7);
    return { nested: { path: NESTED, query: randomQuery(scope.nested, depth - 1), ...options } };
  }
  const inner = (): Json => randomQuery(scope, depth - 1);
  if (dice.chance(0.6)) return { bool: bool(scope, inner) };
  const kind = dice.pick(Object.keys(COMPOUNDS));
  return { [kind]: COMPOUNDS[kind](scope, inner) };
}
