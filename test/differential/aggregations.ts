import { NESTED } from "./corpus.js";
import type { Field, Scope } from "./fields.js";
import type { Json } from "./json.js";
import { randomQuery, ZONES } from "./queries.js";

/** More than any index has terms, so that counts over several shards are exact. */
export const EVERY_TERM = 2000;

function source(scope: Scope, field: Field): Json {
  return { field: field.name, ...scope.dice.options({ missing: field.extreme ? [] : field.values }, 0.15) };
}

const summable = (scope: Scope): Json => source(scope, scope.modest());
const comparable = (scope: Scope): Json => source(scope, scope.of("whole", "fraction", "date"));

function ranges(scope: Scope, field: Field): Json {
  const range = (): Json => {
    const [from, to] = scope.bounds(field);
    return scope.dice.pick([{ from }, { to }, { from, to }]);
  };
  const distinct = new Map(scope.dice.several(1, 3, range).map((one) => [JSON.stringify(one), one]));
  return { field: field.name, ranges: [...distinct.values()], ...scope.dice.options({ keyed: [true] }) };
}

function dateInterval({ dice }: Scope): Json {
  return {
    ...dice.pick([
      { calendar_interval: dice.pick(["week", "month", "quarter", "year"]) },
      { fixed_interval: dice.pick(["10d", "500h"]) },
    ]),
    ...dice.options({ time_zone: ZONES, format: ["yyyy-MM-dd HH:mm", "epoch_millis"] }),
  };
}

const METRICS: Record<string, (scope: Scope) => Json> = {
  min: comparable,
  max: comparable,
  sum: summable,
  avg: summable,
  stats: summable,
  extended_stats: summable,
  value_count: (scope) => source(scope, scope.column()),
  cardinality: (scope) => source(scope, scope.column()),
  percentiles: (scope) => ({ ...summable(scope), percents: [0, 100] }),
  weighted_avg: (scope) => ({ value: summable(scope), weight: { field: "id", missing: 2 } }),
  top_hits: (scope) => ({
    size: scope.dice.int(1, 3),
    _source: false,
    sort: [{ [scope.modest().name]: scope.dice.pick(["asc", "desc"]) }],
  }),
};

const BUCKETS: Record<string, (scope: Scope) => Json> = {
  terms(scope) {
    const field = scope.column();
    const filters = field.family === "keyword" ? ["a.*", ["a", "b", "red"]] : [];
    return {
      ...source(scope, field),
      shard_size: EVERY_TERM,
      ...scope.dice.options({
        size: [1, 3, 50],
        order: [{ _key: "asc" }, { _key: "desc" }, { _count: "asc" }],
        min_doc_count: [2],
        [scope.dice.pick(["include", "exclude"])]: filters,
        collect_mode: ["breadth_first", "depth_first"],
      }),
    };
  },
  multi_terms: (scope) => ({
    terms: [{ field: scope.of("keyword").name }, { field: scope.modest().name }],
    shard_size: EVERY_TERM,
    ...scope.dice.options({ size: [3] }),
  }),
  rare_terms: (scope) => ({ field: scope.of("keyword").name, ...scope.dice.options({ max_doc_count: [2, 5] }) }),
  histogram: (scope) => ({
    ...summable(scope),
    interval: scope.dice.pick([12.5, 25, 100]),
    ...scope.dice.options({
      offset: [1, -3.5],
      min_doc_count: [1, 2],
      keyed: [true],
      order: [{ _key: "desc" }, { _count: "desc" }],
      ...scope.dice.pick([{ extended_bounds: [{ min: -130, max: 60 }] }, { hard_bounds: [{ min: -10, max: 50 }] }]),
    }),
  }),
  date_histogram: (scope) => ({
    ...source(scope, scope.of("date")),
    ...scope.dice.pick([
      dateInterval(scope),
      dateInterval(scope),
      { calendar_interval: scope.dice.pick(["hour", "day"]), min_doc_count: 1, time_zone: scope.dice.pick(ZONES) },
    ]),
    ...scope.dice.options({ offset: ["+6h", "-1d"], min_doc_count: [1], order: [{ _key: "desc" }] }, 0.15),
  }),
  range: (scope) => ranges(scope, scope.modest()),
  date_range: (scope) => ({ ...ranges(scope, scope.of("date")), ...scope.dice.options({ time_zone: ZONES }) }),
  filter: (scope) => randomQuery(scope, 1),
  filters: (scope) => ({
    filters: { one: randomQuery(scope, 0), two: randomQuery(scope, 1) },
    ...scope.dice.options({ other_bucket: [true] }),
  }),
  adjacency_matrix: (scope) => ({ filters: { one: randomQuery(scope, 0), two: randomQuery(scope, 0) } }),
  missing: (scope) => ({ field: scope.column().name }),
};

function compositeSource(scope: Scope): Json {
  const options = scope.dice.options({ order: ["desc"], missing_bucket: [true] }, 0.4);
  return scope.dice.pick([
    { terms: { field: scope.column().name, ...options } },
    { terms: { field: scope.of("keyword").name, ...options } },
    { histogram: { field: scope.modest().name, interval: 5, ...options } },
    { date_histogram: { field: "at", ...dateInterval(scope), ...options } },
  ]);
}

const TOP_LEVEL: Record<string, (scope: Scope) => Json> = {
  global: () => ({}),
  ip_range: (scope) => ranges(scope, scope.of("ip")),
  auto_date_histogram: ({ dice }) => ({ field: "created", buckets: dice.int(2, 12) }),
  composite: (scope) => ({
    size: scope.dice.pick([2, 10]),
    sources: scope.dice.several(1, 3, (position) => ({ [`s${position}`]: compositeSource(scope) })),
  }),
};

const SIBLING_PIPELINES = [
  "sum_bucket",
  "min_bucket",
  "max_bucket",
  "avg_bucket",
  "stats_bucket",
  "percentiles_bucket",
];

/** Pipelines read `m`, a metric whose value does not depend on the order of additions. */
function addPipeline(scope: Scope, name: string, kind: string, siblings: Json): void {
  const { dice } = scope;
  const aggregation = siblings[name];
  const options = aggregation[kind];
  const children = (aggregation.aggs ??= {});
  children.m = { [dice.pick(["min", "max", "value_count"])]: { field: scope.modest().name } };
  const path = dice.pick(["m", "m", "_count"]);
  const gaps = dice.options({ gap_policy: ["insert_zeros"] });
  const pipelines: Json[] = [
    { bucket_script: { buckets_path: { v: path }, script: "params.v * 2 + 1", ...gaps } },
    { bucket_selector: { buckets_path: { v: path }, script: "params.v > 1", ...gaps } },
    { bucket_sort: { from: dice.int(0, 1), size: 3 } },
  ];
  if (kind.endsWith("histogram") && !options.min_doc_count) {
    pipelines.push(
      { derivative: { buckets_path: path, ...gaps } },
      { cumulative_sum: { buckets_path: path } },
      { serial_diff: { buckets_path: path, lag: dice.int(1, 2), ...gaps } },
      { moving_fn: { buckets_path: path, window: 3, script: "MovingFunctions.unweightedAvg(values)", ...gaps } },
    );
  }
  if (kind === "terms" && dice.chance(0.4)) options.order = { m: dice.pick(["asc", "desc"]) };
  if (dice.chance(0.6)) children.p = dice.pick(pipelines);
  else siblings[`${name}p`] = { [dice.pick(SIBLING_PIPELINES)]: { buckets_path: `${name}>${path}`, ...gaps } };
}

/** `root` is the scope of the root documents, which `reverse_nested` leads back to. */
export function randomAggregations(scope: Scope, depth: number, root?: Scope): Json {
  const { dice } = scope;
  const aggregations: Json = {};
  for (const name of ["a", "b"].slice(0, dice.pick([1, 1, 2]))) {
    const below = (inner: Scope): Json => randomAggregations(inner, depth - 1, root ?? scope);
    if (depth === 0 || dice.chance(0.2)) {
      const kind = dice.pick(Object.keys(METRICS));
      aggregations[name] = { [kind]: METRICS[kind](scope) };
    } else if (dice.chance(scope.nested ? 0.12 : 0.25)) {
      aggregations[name] = scope.nested
        ? { nested: { path: NESTED }, aggs: below(scope.nested) }
        : { reverse_nested: {}, aggs: below(root ?? scope) };
    } else {
      const kinds = root ? BUCKETS : { ...BUCKETS, ...TOP_LEVEL };
      const kind = dice.pick([...Object.keys(kinds), "terms", "terms", "date_histogram"]);
      aggregations[name] = { [kind]: kinds[kind](scope), ...(dice.chance(0.6) && { aggs: below(scope) }) };
      const takesPipelines = ["terms", "histogram", "date_histogram", "range"].includes(kind);
      if (takesPipelines && dice.chance(0.35)) addPipeline(scope, name, kind, aggregations);
    }
  }
  return aggregations;
}
