import { randomAggregations } from "./aggregations.js";
import { NESTED, type Corpus } from "./corpus.js";
import { Dice } from "./dice.js";
import { Scope } from "./fields.js";
import type { Json } from "./json.js";
import { randomQuery } from "./queries.js";

function sortKey(scope: Scope): Json {
  const { dice } = scope;
  if (dice.chance(0.1)) return "_score";
  if (dice.chance(0.03)) return { _id: dice.pick(["asc", "desc"]) };
  const nested = dice.chance(0.15) ? scope.nested : undefined;
  const field = (nested ?? scope).column();
  const isNumber = field.family === "whole" || field.family === "fraction";
  const order = dice.pick(["asc", "desc"]);
  return {
    [field.name]: {
      order,
      ...dice.options({
        mode: isNumber && !field.extreme ? ["min", "max", "sum", "avg", "median"] : ["min", "max"],
        missing: ["_first", "_last", ...(isNumber || field.family === "keyword" ? [scope.value(field)] : [])],
      }),
      // OpenSearch may never answer where a missing date_nanos sorts lowest.
      ...(field.mapping.type === "date_nanos" && { missing: order === "asc" ? "_last" : "_first" }),
      ...(nested && { nested: { path: NESTED, ...dice.options({ filter: [randomQuery(nested, 0)] }) } }),
    },
  };
}

function searchAfter(scope: Scope): Json {
  const field = scope.column();
  // As above.
  if (field.mapping.type === "date_nanos") return searchAfter(scope);
  const value = field.family === "boolean" ? scope.dice.int(0, 1) : scope.value(field);
  return {
    sort: [{ [field.name]: scope.dice.pick(["asc", "desc"]) }, "id"],
    search_after: [value, scope.dice.int(0, 20)],
  };
}

function hitOptions(scope: Scope): Json {
  const { dice } = scope;
  const sort = dice.several(1, 2, () => sortKey(scope));
  const fetched = {
    fields: [[scope.any().name, scope.any().name]],
    docvalue_fields: [[scope.column().name]],
    _source: [["user.*", "tag"], { includes: [NESTED], excludes: ["*.title"] }],
    version: [true],
  };
  return {
    size: dice.pick([1, 3, 10, 10, 30]),
    ...dice.options(fetched, 0.12),
    ...dice.pick([
      {},
      {},
      { from: dice.int(1, 5) },
      { sort, ...dice.options({ from: [2], track_scores: [true] }) },
      { sort: [...sort, "id"] },
      searchAfter(scope),
      { collapse: { field: "group" }, sort: [...sort.filter((key) => key !== "_score"), "id"] },
    ]),
  };
}

export function randomRequest(corpus: Corpus, seed: number): Json {
  const dice = new Dice(seed);
  const scope = new Scope(dice, corpus.fields, new Scope(dice, corpus.nestedFields));
  if (dice.chance(0.4)) {
    return { size: 0, ...dice.options({ query: [randomQuery(scope, 1)] }, 0.5), aggs: randomAggregations(scope, 2) };
  }
  return {
    _source: false,
    ...dice.options({ query: [randomQuery(scope, dice.int(0, 3))] }, 0.9),
    ...hitOptions(scope),
    ...dice.options({ post_filter: [randomQuery(scope, 0)], aggs: [randomAggregations(scope, 1)] }, 0.05),
  };
}
