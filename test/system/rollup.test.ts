import { eventually } from "../support/eventually.js";
import { Random } from "../support/random.js";
import { ok, startSecuredNode, type Requester, type SecuredNode } from "../support/secured-node.js";
import type { Reply } from "../support/start-node.js";

type Body = Reply["body"];
type Sample = Record<string, unknown> & { "@timestamp": number };

const [MINUTE, HOUR] = [60_000, 3_600_000];
const START = Date.parse("2020-01-01T00:00:00Z");
const dimension = (type: string): object => ({ type, time_series_dimension: true });
const metric = (type: string, kind: string): object => ({ type, time_series_metric: kind });
const PROPERTIES = {
  "host.name": dimension("keyword"),
  core: dimension("long"),
  "cpu.load": metric("double", "gauge"),
  queue: metric("integer", "gauge"),
  sent: metric("long", "counter"),
  build: { type: "keyword" },
};
const SETTINGS = { mode: "time_series", routing_path: ["host.*"], number_of_replicas: 0 };

let secured: SecuredNode;
let admin: Requester;

const create = (name: string, settings = {}, properties: object = PROPERTIES): Promise<unknown> =>
  ok(admin("PUT", `/${name}`, { settings: { ...SETTINGS, ...settings }, mappings: { properties } }));
const search = (name: string, body: object): Promise<Body> => ok(admin("POST", `/${name}/_search`, body));
const refusal = async (reply: Promise<Reply>): Promise<string> => {
  const { status, text } = await reply;
  expect([status, text]).toEqual([400, text]);
  return text;
};

async function load(name: string, documents: readonly object[]): Promise<void> {
  const { items } = await ok(
    admin(
      "POST",
      `/${name}/_bulk?refresh`,
      documents.flatMap((each) => [{ create: {} }, each]),
    ),
  );
  expect((items as Body[]).filter((item) => item.create.status !== 201)).toEqual([]);
}

async function downsample(source: string, target: string, interval: string): Promise<void> {
  await ok(admin("PUT", `/${source}/_block/write`));
  await ok(admin("POST", `/${source}/_downsample/${target}`, { fixed_interval: interval }));
}

/** Eighths add up exactly, in any order. Fields come and go, and paths are spelt both ways. */
function samples(random: Random, count: number, start = START): Sample[] {
  const sometimes = <T>(value: T): T | undefined => (random.chance(0.7) ? value : undefined);
  const load = (): number => random.int(-800, 800) / 8;
  return Array.from({ length: count }, (_, i) => {
    const name = `h${random.int(0, 3)}`;
    return {
      "@timestamp": start + ((i * 7919) % count) * Math.floor((3 * HOUR) / count),
      ...(random.chance(0.5) ? { host: { name } } : { "host.name": name }),
      core: sometimes(random.int(0, 1)),
      cpu: sometimes({ load: random.chance(0.1) ? [load(), load()] : load() }),
      queue: random.chance(0.05) ? random.int(0, 9) : undefined,
      sent: sometimes(random.int(0, 1e6)),
      build: sometimes(`b${random.int(0, 99)}`),
    };
  });
}

async function answers(name: string, interval: string): Promise<unknown> {
  const metrics = Object.fromEntries(
    ["min", "max", "sum", "avg", "value_count", "stats"].flatMap((type) => [
      [`${type}_load`, { [type]: { field: "cpu.load" } }],
      [`${type}_queue`, { [type]: { field: "queue" } }],
    ]),
  );
  const times = { date_histogram: { field: "@timestamp", fixed_interval: interval }, aggs: metrics };
  const cores = { terms: { field: "core", missing: -1 }, aggs: { times } };
  const aggs = {
    ...metrics,
    times,
    series: { terms: { field: "_tsid", size: 99 } },
    hosts: { terms: { field: "host.name" }, aggs: { cores } },
  };
  return (await search(name, { size: 0, aggs })).aggregations;
}

beforeAll(async () => {
  secured = await startSecuredNode({ "indices.lifecycle.poll_interval": "100ms" });
  ({ admin } = secured);
});

test.each([1, 2, 3])("rolled-up answers equal the raw ones, with seed %i", async (seed) => {
  const random = new Random(seed);
  const [raw, fine, coarse] = ["raw", "fine", "coarse"].map((name) => `${name}${seed}`);
  const minutes = random.pick([5, 10, 30]);
  const documents = samples(random, 300);
  await create(raw, { number_of_shards: seed });
  await load(raw, documents);
  await downsample(raw, fine, `${minutes}m`);
  await downsample(fine, coarse, "1h");
  expect(await answers(fine, `${minutes}m`)).toEqual(await answers(raw, `${minutes}m`));
  expect(await answers(coarse, "1h")).toEqual(await answers(raw, "1h"));

  const expected = new Map<string, object>();
  for (const { "@timestamp": time, ...sample } of documents.sort(
    (a, b) => a["@timestamp"] - b["@timestamp"],
  ) as Body[]) {
    const key = [sample.host?.name ?? sample["host.name"], sample.core, time - (time % HOUR)].join();
    const last: Body = expected.get(key);
    expected.set(key, { sent: sample.sent ?? last?.sent, build: sample.build ?? last?.build });
  }
  const rows = ((await search(coarse, { size: 999 })).hits.hits as Body[]).map(({ _source: row }) => [
    [row.host.name, row.core, Date.parse(row["@timestamp"])].join(),
    { sent: row.sent, build: row.build },
  ]);
  expect(Object.fromEntries(rows)).toEqual(Object.fromEntries(expected));
});

test("a shard of many pages, which shrink to fit a limit, loses no row", async () => {
  await create("paged");
  await load("paged", samples(new Random(4), 150));
  await ok(admin("PUT", "/_cluster/settings", { transient: { "search.max_buckets": 20 } }));
  await downsample("paged", "paged-rows", "1s");
  await ok(admin("PUT", "/_cluster/settings", { transient: { "search.max_buckets": null } }));
  expect((await ok(admin("GET", "/paged-rows/_count"))).count).toBe(150);
  expect(await answers("paged-rows", "1h")).toEqual(await answers("paged", "1h"));
});

test("a series stays in one shard, where its ids find it, also after a split", async () => {
  await create("routed", {
    number_of_shards: 2,
    "time_series.start_time": "2020-01-01",
    "time_series.end_time": "2020-01-02",
  });
  await load("routed", samples(new Random(5), 60));
  const sample = { "@timestamp": START + 1, host: { name: "h9" }, core: 1, sent: 1 };
  const { _id: id } = await ok(admin("POST", "/routed/_doc", sample));
  expect(
    (await admin("POST", "/routed/_doc", { core: "1", "host.name": "h9", "@timestamp": "2020-01-01T00:00:00.001Z" }))
      .status,
  ).toBe(409);
  expect(await ok(admin("PUT", `/routed/_doc/${id}`, { ...sample, sent: 2 }))).toMatchObject({ result: "updated" });
  expect((await ok(admin("GET", `/routed/_doc/${id}`)))._source.sent).toBe(2);
  expect(await refusal(admin("PUT", "/routed/_doc/mine", sample))).toContain("_id must be unset");
  expect(await refusal(admin("POST", "/routed/_doc?routing=a", sample))).toContain("specifying routing");
  expect(await refusal(admin("GET", "/routed/_search?routing=a"))).toContain("specified routing");
  expect(await refusal(admin("POST", `/routed/_update/${id}`, { doc: {} }))).toContain("update is not supported");
  expect(await refusal(admin("POST", "/routed/_doc", { ...sample, host: {} }))).toContain("any routing fields");
  expect(await refusal(admin("POST", "/routed/_doc", { ...sample, host: { os: "a" } }))).toContain(
    "was not a dimension",
  );
  expect(await refusal(admin("POST", "/routed/_doc", { ...sample, "@timestamp": "2020-01-02" }))).toContain(
    "must be smaller",
  );
  expect(
    await refusal(admin("PUT", "/routed/_settings", { "time_series.end_time": "2020-01-01T12:00:00Z" })),
  ).toContain("current value");
  expect(await ok(admin("DELETE", `/routed/_doc/${id}?refresh`))).toMatchObject({ result: "deleted" });

  await ok(admin("PUT", "/routed/_block/write"));
  await ok(admin("POST", "/routed/_split/split", { settings: { number_of_shards: 4, number_of_replicas: 0 } }));
  const hosts = [];
  for (let shard = 0; shard < 4; shard++) {
    const body = { size: 0, aggs: { hosts: { terms: { field: "host.name" } } } };
    const { aggregations } = await ok(admin("POST", `/split/_search?preference=_shards:${shard}`, body));
    hosts.push(...(aggregations.hosts.buckets as Body[]).map(({ key }) => key as string));
  }
  expect(hosts.sort()).toEqual(["h0", "h1", "h2", "h3"]);
  const ids = ((await search("routed", { size: 99 })).hits.hits as Body[]).map(({ _id }) => _id as string);
  expect(((await ok(admin("POST", "/split/_mget", { ids }))).docs as Body[]).filter(({ found }) => found)).toHaveLength(
    60,
  );
});

test("labels of any type keep their last value, and nanoseconds keep samples apart", async () => {
  const labels = {
    note: [{ type: "text", copy_to: "all", fields: { raw: { type: "keyword" } } }, "a note"],
    kept: [{ type: "keyword", index: false, doc_values: false }, "unindexed"],
    place: [{ type: "geo_point" }, [13.4, 52.5]],
    tags: [{ type: "flattened" }, { a: { b: "c" } }],
    blob: [{ type: "binary", doc_values: true }, "AAEC"],
    spread: [{ type: "histogram" }, { values: [1], counts: [2] }],
    topics: [{ type: "rank_features" }, { sport: 2 }],
    address: [{ type: "ip" }, ["::1", "10.0.0.1"]],
  };
  const [types, values] = [0, 1].map((i) =>
    Object.fromEntries(Object.entries(labels).map(([name, pair]) => [name, pair[i]])),
  );
  const others = {
    "@timestamp": { type: "date_nanos" },
    all: { type: "text" },
    depth: { type: "alias", path: "queue" },
  };
  await create("labels", {}, { ...PROPERTIES, ...types, ...others });
  const at = (nanos: number): object => ({
    "@timestamp": `2020-01-01T00:30:00.00000000${nanos}Z`,
    "host.name": "h",
    queue: nanos,
  });
  await load("labels", [
    { ...at(2), ...values },
    { ...at(1), note: "older" },
    { ...at(3), kept: values.kept },
  ]);
  await downsample("labels", "labels-rows", "1h");
  const { hits, aggregations } = await search("labels-rows", { aggs: { depth: { sum: { field: "depth" } } } });
  const queue = { min: 1, max: 3, sum: 6, value_count: 3 };
  const row = { "@timestamp": "2020-01-01T00:00:00.000Z", host: { name: "h" }, queue, _doc_count: 3, ...values };
  expect([(hits.hits as Body[]).map(({ _source }) => _source as object), aggregations.depth.value]).toEqual([[row], 6]);
});

test("dimensions that a dynamic template makes keep their series apart", async () => {
  const mappings = {
    dynamic_templates: [{ tags: { path_match: "tag.*", mapping: dimension("keyword") } }],
    properties: PROPERTIES,
  };
  await ok(admin("PUT", "/tagged", { settings: SETTINGS, mappings }));
  await load(
    "tagged",
    ["a", "b"].map((disk) => ({ "@timestamp": START, "host.name": "h", tag: { disk }, queue: 1 })),
  );
  await downsample("tagged", "tagged-rows", "1h");
  expect((await ok(admin("GET", "/tagged-rows/_count"))).count).toBe(2);
});

test.each([
  [{ routing_path: [] }, PROPERTIES, "non-empty [index.routing_path]"],
  [{ mode: "standard" }, PROPERTIES, "requires [index.mode=time_series]"],
  [{ routing_path: "build" }, PROPERTIES, "[build] was not a dimension"],
  [{ "time_series.start_time": "soon" }, PROPERTIES, "as a date"],
  [{}, { parts: { type: "nested" } }, "nested fields"],
  [{}, { n: { ...dimension("long"), time_series_metric: "gauge" } }, "cannot have both"],
  [{}, { n: { type: "aggregate_metric_double", metrics: ["min", "max"] } }, "[default_metric] is required"],
])("an index with %j and its fields is refused", async (settings, properties, reason) => {
  const body = { settings: { ...SETTINGS, ...settings }, mappings: { properties } };
  expect(await refusal(admin("PUT", "/bad", body))).toContain(reason);
});

test("queries and sorts use the default metric of a summary", async () => {
  const properties = { n: { type: "aggregate_metric_double", metrics: ["min", "max", "sum"], default_metric: "min" } };
  await ok(admin("PUT", "/summaries", { mappings: { properties } }));
  const summaries = [
    { min: 2, max: 3, sum: 5 },
    { min: 1, max: 9, sum: 10 },
  ];
  await load("summaries", [...summaries.map((n) => ({ n })), {}]);
  const aggs = { most: { max: { field: "n" } }, all: { sum: { field: "n", missing: 100 } } };
  expect(await search("summaries", { sort: "n", fields: ["*"], size: 2, aggs })).toMatchObject({
    hits: { hits: [{ sort: [1], fields: { n: [summaries[1]] } }, { sort: [2] }] },
    aggregations: { most: { value: 9 }, all: { value: 115 } },
  });
  expect((await search("summaries", { query: { range: { n: { gte: 2 } } } })).hits.hits).toMatchObject([
    { _source: { n: summaries[0] } },
  ]);
  const ask = (type: string): Promise<string> =>
    refusal(admin("POST", "/summaries/_search", { aggs: { a: { [type]: { field: "n" } } } }));
  expect(await ask("avg")).toContain("no metric [value_count]");
  expect(await ask("percentiles")).toContain("not supported for aggregation [percentiles]");
  expect(await refusal(admin("POST", "/summaries/_doc", { n: { min: 1 } }))).toContain("must contain all metrics");
});

test("a rollup says what it waits for, fails if its source may change, and can be asked for again", async () => {
  await create("waits");
  await load("waits", samples(new Random(6), 20));
  const ask = (as = admin, query = "", interval = "1h"): Promise<Reply> =>
    as("POST", `/waits/_downsample/waits-rows${query}`, { fixed_interval: interval });
  const shows = (progress: object): Promise<void> =>
    eventually(
      async () =>
        expect((await ok(admin("GET", "/waits-rows/_downsample"))).indices["waits-rows"]).toMatchObject(progress),
      20,
    );
  expect(await refusal(ask())).toContain("index.blocks.write = true");
  await ok(admin("PUT", "/waits/_settings", { "blocks.write": true, "routing.allocation.require._name": "none" }));
  expect(await refusal(ask(admin, "", "1M"))).toContain("[fixed_interval] must be");
  const indices = [
    { names: ["waits"], privileges: ["manage"] },
    { names: ["waits-rows"], privileges: ["all"] },
  ];
  expect((await ask(await secured.newKey({ indices }))).status).toBe(403);
  expect((await ask(admin, "?wait_timeout=1ms")).status).toBe(408);
  await shows({ status: "started", waiting_for: expect.stringContaining("has not started") });
  await ok(admin("PUT", "/waits/_settings", { "blocks.write": false, "routing.allocation.require._name": null }));
  await shows({ status: "failed", failure: { reason: expect.stringContaining("index.blocks.write") } });
  await downsample("waits", "waits-rows", "1h");
  await ok(ask());
  await shows({ status: "success", source: "waits" });
  expect((await admin("POST", "/waits-rows/_doc", samples(new Random(6), 1)[0])).status).toBe(403);
  expect(await refusal(admin("POST", "/waits-rows/_downsample/odd", { fixed_interval: "90m" }))).toContain(
    "a multiple of",
  );
});

test("a policy rolls a stream's index up twice, and one query spans raw and rolled-up indices", async () => {
  const every = (interval: string): object => ({ actions: { downsample: { fixed_interval: interval } } });
  const putPolicy = (phases: object): Promise<Reply> => admin("PUT", "/_ilm/policy/ages", { policy: { phases } });
  expect(await refusal(putPolicy({ warm: every("1h"), cold: every("10m") }))).toContain("must be greater than");
  await ok(putPolicy({ warm: every("10m"), cold: every("1h") }));
  const template = { settings: { mode: "time_series", number_of_shards: 2 }, mappings: { properties: PROPERTIES } };
  await ok(admin("PUT", "/_index_template/cpu", { index_patterns: "cpu", data_stream: {}, template }));
  const random = new Random(7);
  await load("cpu", samples(random, 200));
  const { old_index: first } = await ok(admin("POST", "/cpu/_rollover"));
  await load("cpu", samples(random, 200, START + 2 * HOUR + MINUTE));
  const raw = await answers("cpu", "1h");
  await ok(admin("PUT", `/${first}/_settings`, { "lifecycle.name": "ages" }));
  const seen: unknown[] = [];
  await eventually(async () => {
    seen.push(await answers("cpu", "1h"));
    const { indices } = await ok(admin("GET", "/cpu/_ilm/explain?only_managed"));
    expect(indices).toEqual({
      [`downsample-1h-${first}`]: expect.objectContaining({ phase: "cold", step: "complete" }),
    });
  }, 50);
  for (const each of [...seen, await answers("cpu", "1h")]) expect(each).toEqual(raw);
  expect((await admin("HEAD", `/${first},downsample-10m-${first}`)).status).toBe(404);
});

test("a policy keeps a source that has changed since it was rolled up", async () => {
  await create("kept");
  await load("kept", samples(new Random(8), 20));
  await ok(
    admin("PUT", "/_ilm/policy/kept", {
      policy: { phases: { warm: { actions: { downsample: { fixed_interval: "1h" } } } } },
    }),
  );
  // The rollup inherits a filter that no node meets, and so waits until the policy has been stopped.
  await ok(admin("PUT", "/kept/_settings", { "routing.allocation.require._name": "none", "lifecycle.name": "kept" }));
  const reaches = (step: object): Promise<void> =>
    eventually(async () => expect((await ok(admin("GET", "/kept/_ilm/explain"))).indices.kept).toMatchObject(step), 20);
  await reaches({ step: "wait-for-downsample", step_info: { message: expect.stringContaining("has not started") } });
  await ok(admin("POST", "/_ilm/stop"));
  await ok(admin("PUT", "/downsample-1h-kept/_settings", { "routing.allocation.require._name": null }));
  await eventually(
    async () => expect((await admin("GET", "/downsample-1h-kept/_downsample")).text).toContain('"success"'),
    20,
  );
  await ok(admin("PUT", "/kept/_settings", { "blocks.write": false }));
  await load("kept", samples(new Random(9), 1, START + 9 * HOUR));
  await ok(admin("POST", "/_ilm/start"));
  await reaches({
    step: "ERROR",
    step_info: { reason: expect.stringContaining("is [20] in [downsample-1h-kept], but [21]") },
  });
});
