/** Aggregations done the slow, obvious way, over the documents of `aggregation-corpus.ts` as plain objects. */
const DAY = 86_400_000;

const compare = (a, b) =>
  typeof a === "string" ? Buffer.compare(Buffer.from(a), Buffer.from(b)) : a < b ? -1 : +(a > b);
const signed = (direction, order) => (direction === "desc" ? -order : order);
const total = (numbers) => numbers.reduce((sum, number) => sum + number, 0);
const distinct = (values) => [...new Set(values)];

function valuesOf(document, { field, missing }) {
  const given = [document[field] ?? []].flat();
  let values = given.map((value) => (field === "nanos" ? Date.parse(value) : field === "flag" ? Number(value) : value));
  if (typeof values[0] === "string") values = distinct(values);
  return values.length > 0 || missing === undefined ? values : [missing];
}

export function matches(document, query) {
  if (query.match_all) return true;
  const [[field, wanted]] = Object.entries(query.term ?? query.range);
  return valuesOf(document, { field }).some((value) =>
    query.term ? value === wanted : value >= wanted.gte && value < wanted.lt,
  );
}

function roundingOf({ interval, calendar_interval: unit, fixed_interval: fixed, offset = 0 }) {
  const shift = offset === "+3h" ? DAY / 8 : offset;
  const width = interval ?? (fixed ? 3 * DAY : DAY);
  const month = (time, ahead) =>
    Date.UTC(new Date(time - shift).getUTCFullYear(), new Date(time - shift).getUTCMonth() + ahead) + shift;
  if (unit === "month") return { round: (time) => month(time, 0), next: (start) => month(start, 1) };
  return { round: (value) => Math.floor((value - shift) / width) * width + shift + 0, next: (start) => start + width };
}

function group(documents, keysOf) {
  const groups = new Map();
  for (const document of documents) {
    for (const key of distinct(keysOf(document))) (groups.get(key) ?? groups.set(key, []).get(key)).push(document);
  }
  return groups;
}

function stats(documents, body) {
  const values = documents.flatMap((document) => valuesOf(document, body)).sort(compare);
  const [count, sum] = [values.length, total(values)];
  return { count, min: values[0] ?? null, max: values.at(-1) ?? null, avg: count > 0 ? sum / count : null, sum };
}

function terms(documents, body, bucket, everything) {
  const { include, exclude = [], min_doc_count: least = 1, order = { _count: "desc" }, size } = body;
  const groups = group(documents, (document) => valuesOf(document, body));
  if (least === 0)
    for (const key of group(everything, (each) => valuesOf(each, body)).keys()) groups.set(key, groups.get(key) ?? []);
  const [[by, direction]] = Object.entries(order);
  const measure = ([key, members]) =>
    by === "_key" ? key : by === "_count" ? members.length : bucket(members, "only").only.by.sum;
  const ranked = [...groups]
    .filter(
      ([key, { length }]) =>
        length >= least && !exclude.includes(key) && (!include || new RegExp(`^(${include})$`).test(key)),
    )
    .map((entry) => [...entry, measure(entry)])
    .sort((a, b) => signed(direction, compare(a[2], b[2])) || compare(a[0], b[0]));
  return {
    doc_count_error_upper_bound: 0,
    sum_other_doc_count: total(ranked.slice(size).map(([, members]) => members.length)),
    buckets: ranked.slice(0, size).map(([key, members]) => ({
      key,
      ...(body.field === "flag" && { key_as_string: String(key === 1) }),
      ...bucket(members),
    })),
  };
}

function histogram(documents, body, bucket) {
  const { round, next } = roundingOf(body);
  const groups = group(documents, (document) => valuesOf(document, body).map(round));
  const present = [...groups.keys()].sort(compare);
  const keys = body.min_doc_count ? present : [];
  if (!body.min_doc_count) for (let key = present[0]; key <= present.at(-1); key = next(key)) keys.push(key);
  if (body.order) keys.sort((a, b) => signed(body.order._count, groups.get(a).length - groups.get(b).length));
  const text = (key) => (body.interval ? {} : { key_as_string: new Date(key).toISOString() });
  return { buckets: keys.map((key) => ({ key, ...text(key), ...bucket(groups.get(key) ?? []) })) };
}

function composite(documents, { sources, size, after }, bucket) {
  const parts = sources.map((source) => {
    const [[name, definition]] = Object.entries(source);
    const [[kind, body]] = Object.entries(definition);
    const round = kind !== "terms" ? roundingOf(body).round : body.field === "flag" ? Boolean : (value) => value;
    return {
      name,
      body,
      round,
      nullFirst: (body.missing_order ?? (body.order === "asc" ? "first" : "last")) === "first",
    };
  });
  const compareKeys = (a, b) =>
    parts.reduce((order, { name, body, nullFirst }) => {
      if (order !== 0 || a[name] === b[name]) return order;
      if (a[name] === null || b[name] === null) return (a[name] === null) === nullFirst ? -1 : 1;
      return signed(body.order, compare(a[name], b[name]));
    }, 0);
  const keys = new Map();
  const groups = group(documents, (document) => {
    let combinations = [{}];
    for (const { name, body, round } of parts) {
      const values = valuesOf(document, body).map((value) => round(value));
      const choices = values.length === 0 && body.missing_bucket ? [null] : values;
      combinations = combinations.flatMap((key) => choices.map((value) => ({ ...key, [name]: value })));
    }
    return combinations.map((key) => {
      const id = Object.values(key).map(String).join("|");
      keys.set(id, key);
      return id;
    });
  });
  const page = [...keys]
    .filter(([, key]) => !after || compareKeys(key, after) > 0)
    .sort((a, b) => compareKeys(a[1], b[1]));
  const buckets = page.slice(0, size).map(([id, key]) => ({ key, ...bucket(groups.get(id)) }));
  return { after_key: buckets.at(-1)?.key, buckets };
}

const partsOf = (documents) =>
  documents.flatMap(({ parts }) => parts.map(({ name, weight }) => ({ "parts.name": name, "parts.weight": weight })));

const TYPES = {
  stats,
  ...Object.fromEntries(
    ["min", "max", "sum", "avg"].map((name) => [name, (...args) => ({ value: stats(...args)[name] })]),
  ),
  value_count: (documents, body) => ({ value: total(documents.map((document) => valuesOf(document, body).length)) }),
  cardinality: (documents, body) => ({
    value: distinct(documents.flatMap((document) => valuesOf(document, body))).length,
  }),
  top_hits: (documents, { size, sort }) => ({
    hits: {
      total: { value: documents.length, relation: "eq" },
      max_score: null,
      hits: documents
        .toSorted((a, b) => signed(sort[0].price, a.price - b.price) || a.serial - b.serial)
        .slice(0, size)
        .map(({ price, serial }) => ({ _id: String(serial), _score: null, sort: [price, serial] })),
    },
  }),
  weighted_avg(documents, { value, weight }) {
    const pairs = documents.flatMap((each) => valuesOf(each, value).map((one) => [one, valuesOf(each, weight)[0]]));
    const weights = total(pairs.map(([, weighs]) => weighs));
    return { value: weights === 0 ? null : total(pairs.map(([one, weighs]) => one * weighs)) / weights + 0 };
  },
  terms,
  rare_terms: (documents, body, bucket) => ({
    buckets: [...group(documents, (document) => valuesOf(document, body))]
      .filter(([, { length }]) => length <= body.max_doc_count)
      .sort((a, b) => a[1].length - b[1].length || compare(a[0], b[0]))
      .map(([key, members]) => ({ key, ...bucket(members) })),
  }),
  multi_terms(documents, { terms: [first, second], size, order }, bucket) {
    const keysOf = (each) =>
      valuesOf(each, first).flatMap((a) => valuesOf(each, second).map((b) => JSON.stringify([a, b])));
    const ranked = [...group(documents, keysOf)]
      .map(([id, members]) => [JSON.parse(id), members])
      .sort(
        ([a, x], [b, y]) =>
          (order._count && signed(order._count, x.length - y.length)) ||
          signed(order._key, compare(a[0], b[0]) || a[1] - b[1]),
      );
    return {
      doc_count_error_upper_bound: 0,
      sum_other_doc_count: total(ranked.slice(size).map(([, members]) => members.length)),
      buckets: ranked
        .slice(0, size)
        .map(([key, members]) => ({ key, key_as_string: key.join("|"), ...bucket(members) })),
    };
  },
  adjacency_matrix: (documents, { filters }, bucket) => ({
    buckets: ["x", "x&y", "y"]
      .map((key) => [key, documents.filter((each) => key.split("&").every((name) => matches(each, filters[name])))])
      .filter(([, members]) => members.length > 0)
      .map(([key, members]) => ({ key, ...bucket(members) })),
  }),
  sampler: (documents, _, bucket) => bucket(documents),
  histogram,
  date_histogram: histogram,
  composite,
  range: (documents, body, bucket) => ({
    buckets: body.ranges.map(({ from, to }) => ({
      key: `${from?.toFixed(1) ?? "*"}-${to?.toFixed(1) ?? "*"}`,
      from,
      to,
      ...bucket(documents.filter((each) => valuesOf(each, body).some((value) => !(value < from) && !(value >= to)))),
    })),
  }),
  filter: (documents, query, bucket) => bucket(documents.filter((document) => matches(document, query))),
  filters(documents, { filters, other_bucket: withOther }, bucket) {
    const named = Object.entries(filters).map(([name, query]) => [name, TYPES.filter(documents, query, bucket)]);
    const rest = documents.filter((document) => !Object.values(filters).some((query) => matches(document, query)));
    return { buckets: Object.fromEntries(withOther ? [...named, ["_other_", bucket(rest)]] : named) };
  },
  missing: (documents, body, bucket) => bucket(documents.filter((document) => valuesOf(document, body).length === 0)),
  global: (_, __, bucket, everything) => bucket(everything),
  nested: (documents, _, bucket) => bucket(partsOf(documents)),
};

/** `everything` is every live document, whatever the query. */
export function modelAggregations(aggs, documents, everything) {
  const answers = Object.entries(aggs).map(([name, { aggs: children = {}, ...definition }]) => {
    const [[type, body]] = Object.entries(definition);
    const level = type === "nested" ? partsOf(everything) : everything;
    const bucket = (members, only) => ({
      doc_count: members.length,
      ...modelAggregations(only ? { [only]: children[only] } : children, members, level),
    });
    return [name, TYPES[type](documents, body, bucket, everything)];
  });
  return Object.fromEntries(answers);
}
