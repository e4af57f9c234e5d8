/** Random documents, and random aggregations over them whose answers are exact. */
import type { Random } from "./random.js";

const HOUR = 3_600_000;
/** A week before the clocks of Europe go back. */
export const START = Date.UTC(2023, 9, 22);
const typed = (type) => ({ type });

export const MAPPING = {
  properties: {
    serial: typed("long"),
    time: typed("date"),
    visits: typed("date"),
    nanos: typed("date_nanos"),
    phase: typed("keyword"),
    level: typed("keyword"),
    tags: typed("keyword"),
    user: typed("keyword"),
    rare: typed("keyword"),
    status: typed("integer"),
    sizes: typed("long"),
    price: typed("double"),
    huge: typed("long"),
    flag: typed("boolean"),
    parts: { type: "nested", properties: { name: typed("keyword"), weight: typed("integer") } },
  },
};

const WORDS = ["", "a", "ab", "b", "z", "é", "\uffee", "😀", "__proto__", "constructor"];
const several = (random: Random, most: number, make) => Array.from({ length: random.int(0, most) }, make);

export function randomDocument(random: Random, serial: number, nested: boolean) {
  return {
    serial,
    time: START + serial * 90_000 - random.int(0, random.chance(0.05) ? 5 * HOUR : 1000),
    visits: several(random, 3, () => START + random.int(0, 400) * HOUR),
    nanos: new Date(START + random.int(0, 200) * HOUR - random.int(0, 1)).toISOString().replace("Z", "999999Z"),
    phase: `p${Math.floor(serial / 9000)}`,
    level: random.pick(["info", "info", "info", "warn", "error"]),
    tags: several(random, 3, () => random.pick(WORDS)),
    user: `u${random.int(0, random.int(0, 3000))}`,
    rare: serial % 5000 < 40 ? random.pick(WORDS) : null,
    status: random.chance(0.9) ? random.pick([200, 200, 304, 404, -1]) : null,
    sizes: several(random, 3, () => random.int(-3, 9) * random.pick([1, 1, 100_000])),
    price: random.int(-40, 160) / 8,
    huge: random.chance(0.7) ? BigInt(random.pick([-1, 1])) * (2n ** 62n + BigInt(random.int(0, 3))) : random.int(0, 2),
    flag: random.chance(0.8) ? random.chance(0.5) : null,
    parts: nested ? several(random, 3, () => ({ name: random.pick(WORDS), weight: random.int(1, 5) })) : [],
  };
}

export function randomQuery(random: Random) {
  const from = random.int(0, 9000);
  return random.pick([
    { match_all: {} },
    { match_all: {} },
    { term: { level: random.pick(["info", "error", "none"]) } },
    { term: { tags: random.pick(WORDS) } },
    { range: { serial: { gte: from, lt: from + random.pick([3, 300, 9000]) } } },
  ]);
}

export function randomAggregations(random: Random, depth: number, level = "top") {
  const names = ["one", "two"].slice(0, random.int(1, 2));
  return Object.fromEntries(names.map((name) => [name, randomAggregation(random, depth, level)]));
}

function randomAggregation(random: Random, depth: number, level: string) {
  const maybe = (options) => (random.chance(0.3) ? options : {});
  const inParts = level === "nested";
  const keyword = () => (inParts ? "parts.name" : random.pick(["phase", "level", "tags", "rare", "unmapped"]));
  const number = () => (inParts ? "parts.weight" : random.pick(["status", "sizes", "price"]));
  const scripted = () => (random.chance(0.15) ? { script: "_value" } : {});
  const keywordValues = () => ({
    field: keyword(),
    ...scripted(),
    ...maybe({ missing: random.pick(["a", "aa", "warn", "~"]) }),
  });
  const numberValues = () => ({ field: number(), ...scripted(), ...maybe({ missing: random.pick([2, 250]) }) });
  const other = (...fields) => (inParts ? numberValues() : { field: random.pick(fields) });
  const anyValues = () =>
    random.pick([keywordValues(), keywordValues(), numberValues(), other("huge", "flag", "user")]);
  const query = () => (inParts ? { term: { "parts.weight": random.int(1, 5) } } : randomQuery(random));
  const direction = () => random.pick(["asc", "desc"]);
  const dates = () => ({
    field: random.pick(["time", "time", "visits", "nanos"]),
    ...random.pick([{ calendar_interval: "day" }, { calendar_interval: "month" }, { fixed_interval: "72h" }]),
    ...maybe({ offset: "+3h" }),
  });
  const intervals = () => {
    const field = number();
    const interval = { sizes: 250_000, status: 150 }[field] ?? random.pick([2.5, 8]);
    return { field, interval, ...scripted(), ...maybe({ offset: 0.5 }) };
  };

  const metrics = [
    () => ({ [random.pick(["min", "max", "sum", "avg", "stats"])]: numberValues() }),
    () => ({ [random.pick(["value_count", "cardinality"])]: anyValues() }),
    () => ({ weighted_avg: { value: numberValues(), weight: { field: inParts ? "parts.weight" : "price" } } }),
    ...(inParts ? [] : [() => ({ top_hits: { size: 2, sort: [{ price: direction() }, { serial: "asc" }] } })]),
  ];
  if (depth === 0 || random.chance(0.15)) return random.pick(metrics)();

  const terms = () => {
    const values = anyValues();
    const order = random.pick([
      undefined,
      undefined,
      { _key: direction() },
      { _count: "asc" },
      { "only>by.sum": direction() },
    ]);
    const mode = maybe({ collect_mode: random.pick(["breadth_first", "depth_first"]) });
    const selection = values.field === "tags" ? random.pick([{}, { include: "a.*|é" }, { exclude: ["b", "😀"] }]) : {};
    const least = maybe({ min_doc_count: random.pick([0, 3]) });
    const body = { ...values, size: random.int(1, 6), shard_size: 5000, order, ...mode, ...selection, ...least };
    const only = { filter: query(), aggs: { by: { stats: numberValues() } } };
    return { terms: body, aggs: order && "only>by.sum" in order ? { only } : {} };
  };
  const source = (name) => {
    const [kind, body] = random.pick([
      ["terms", { field: anyValues().field }],
      ["terms", { ...anyValues(), missing: undefined }],
      ["histogram", { ...intervals(), offset: undefined }],
      ["date_histogram", dates()],
    ]);
    const missing = maybe({ missing_bucket: true, ...maybe({ missing_order: random.pick(["first", "last"]) }) });
    return { [name]: { [kind]: { ...body, order: direction(), ...missing } } };
  };
  const buckets = [
    terms,
    terms,
    terms,
    () => ({ histogram: { ...intervals(), ...maybe({ min_doc_count: 1, order: { _count: direction() } }) } }),
    () => ({ range: { ...numberValues(), ranges: [{ to: 2.5 }, { from: 0, to: 304 }, { from: 2 }] } }),
    () => ({ filter: query() }),
    () => ({ filters: { filters: { x: query(), y: query() }, ...maybe({ other_bucket: true }) } }),
    () => ({ missing: { ...anyValues(), missing: undefined } }),
    () => ({
      rare_terms: { ...random.pick([keywordValues(), numberValues()]), max_doc_count: random.pick([1, 4, 100]) },
    }),
    () => ({
      multi_terms: {
        terms: [keywordValues(), { field: inParts ? "parts.weight" : random.pick(["status", "sizes"]) }],
        size: random.int(1, 6),
        shard_size: 5000,
        order: { [random.pick(["_count", "_key"])]: direction() },
      },
    }),
    () => ({ adjacency_matrix: { filters: { x: query(), y: query() } } }),
    () => ({ sampler: { shard_size: 100_000 } }),
    ...(inParts ? [] : [() => ({ date_histogram: dates() }), () => ({ nested: { path: "parts" } })]),
  ];
  const composite = () => ({
    composite: { size: random.int(1, 12), sources: ["a", "b", "c"].slice(0, random.int(1, 3)).map(source) },
  });
  const chosen = random.pick(
    level === "top" ? [...buckets, composite, composite, composite, () => ({ global: {} })] : buckets,
  )();
  const inner = inParts || chosen.nested ? "nested" : "inner";
  const children = random.chance(0.8) ? randomAggregations(random, depth - 1, inner) : {};
  return JSON.parse(JSON.stringify({ ...chosen, aggs: { ...chosen.aggs, ...children } }));
}
