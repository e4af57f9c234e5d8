// The requests of Grafana's Elasticsearch data source, written from its sources.
import { ok, startSecuredNode, type Requester } from "../support/secured-node.js";
import { bulkOf, expectCreated, LINES, START } from "../support/shipped-logs.js";
import type { Reply } from "../support/start-node.js";

const TIME = "@timestamp";
const INDEX = "logs-*";
const END = START + 39_999;
const BYTES = { field: "bytes" };

let grafana: Requester;
const get = (path: string): Promise<Reply["body"]> => ok(grafana("GET", path));

async function query(text: string, rest: object): Promise<Reply["body"]> {
  const filter = [
    { range: { [TIME]: { gte: START, lte: END, format: "epoch_millis" } } },
    { query_string: { analyze_wildcard: true, query: text } },
  ];
  const header = { ignore_unavailable: true, index: `${INDEX},logs-absent`, search_type: "query_then_fetch" };
  const lines = [header, { size: 0, query: { bool: { filter } }, ...rest }];
  const { responses } = await ok(grafana("POST", "/_msearch?max_concurrent_shard_requests=5", lines));
  expect(responses[0].error).toBeUndefined();
  return responses[0];
}

function overTime(aggs: object, interval: object = { fixed_interval: "10s" }): object {
  const bounds = { extended_bounds: { min: START, max: END }, format: "epoch_millis" };
  return { 2: { date_histogram: { field: TIME, min_doc_count: 0, ...bounds, ...interval }, aggs } };
}

const bucketsOf = async (aggs: object): Promise<Reply["body"]> => (await query("*", { aggs })).aggregations[2].buckets;

beforeAll(async () => {
  const { admin, newKey } = await startSecuredNode();
  const indices = [{ names: [INDEX], privileges: ["read", "view_index_metadata"] }];
  grafana = await newKey({ cluster: ["monitor"], indices });
  const mappings = { properties: { client: { properties: { location: { type: "geo_point" } } } } };
  await ok(admin("PUT", "/_component_template/logs@custom", { template: { mappings } }));
  const lines = bulkOf({ create: {} }, ({ time, text, labels }, n) => ({
    [TIME]: time,
    message: text,
    kubernetes: { labels },
    bytes: n,
    client: { location: { lat: 57.6, lon: 10.4 } },
  }));
  expectCreated(await admin("POST", "/logs-shop-default/_bulk?refresh", lines));
});

test("the data source is healthy, and lists indices and fields", async () => {
  expect((await get("/")).version.number).toMatch(/^8\./);
  expect((await get("/_cluster/health?wait_for_status=yellow")).timed_out).toBe(false);
  const { fields } = await get(`/${INDEX}/_field_caps?fields=${TIME}`);
  expect(Object.keys(fields[TIME])).toEqual(["date"]);
  expect((await get(`/${INDEX}/_field_caps?fields=*`)).fields).toMatchObject({
    "kubernetes.labels.app": { keyword: { aggregatable: true } },
    "kubernetes.labels.app.kubernetes.io/name": { keyword: { aggregatable: true } },
  });
  expect((await get("/_resolve/index/*")).data_streams).toMatchObject([{ name: "logs-shop-default" }]);
});

test("the logs panel pages through highlighted lines", async () => {
  const page = (after?: unknown): Promise<Reply["body"]> =>
    query("serv* AND NOT josé", {
      size: 10,
      sort: { [TIME]: { order: "desc", unmapped_type: "boolean" }, _doc: { order: "desc" } },
      docvalue_fields: [TIME],
      script_fields: {},
      fields: [{ field: TIME, format: "strict_date_optional_time_nanos" }],
      highlight: {
        fields: { "*": {} },
        pre_tags: ["@HIGHLIGHT@"],
        post_tags: ["@/HIGHLIGHT@"],
        fragment_size: 2147483647,
      },
      aggs: overTime({}),
      search_after: after,
    });
  const first = await page();
  const second = await page(first.hits.hits.at(-1).sort);
  const hits = [...first.hits.hits, ...second.hits.hits];
  const expected = LINES.filter(({ text }) => text.endsWith("Ann")).reverse();
  expect(first.hits.total).toEqual({ value: 15, relation: "eq" });
  expect(hits.map(({ _source }) => _source.message)).toEqual(expected.map(({ text }) => text));
  expect(hits[0].fields[TIME][0]).toBe(expected[0].time);
  expect(hits[0].highlight.message).toEqual(["@HIGHLIGHT@Served@/HIGHLIGHT@ request r28 for Ann"]);
  expect(first.aggregations[2].buckets).toMatchObject([5, 5, 5, 0].map((doc_count) => ({ doc_count })));
});

test.each([
  ['kubernetes.labels.app:"web"', 20],
  ['kubernetes.labels.app.kubernetes.io\\/name:"db" AND -kubernetes.labels.app:web', 10],
  ["_exists_:kubernetes.labels", 30],
  ['bytes:[10 TO 19] OR "request r3"', 11],
])("the filter %s", async (text, count) => expect((await query(text, {})).hits.total.value).toBe(count));

test("a graph shows each metric and pipeline", async () => {
  const path = { buckets_path: "sum" };
  const buckets = await bucketsOf(
    overTime({
      ...Object.fromEntries(["avg", "sum", "min", "max", "cardinality"].map((kind) => [kind, { [kind]: BYTES }])),
      percentiles: { percentiles: { ...BYTES, percents: ["50"] } },
      stats: { extended_stats: { ...BYTES, sigma: 3 } },
      top: { top_metrics: { metrics: [BYTES], size: 1, sort: [{ [TIME]: "desc" }] } },
      rate: { rate: { ...BYTES, unit: "second", mode: "sum" } },
      scripted: { max: { ...BYTES, script: "_value * 8", missing: "0" } },
      derivative: { derivative: { ...path, unit: "1s" } },
      total: { cumulative_sum: path },
      difference: { serial_diff: { ...path, lag: 1 } },
      moving: { moving_fn: { ...path, window: 2, script: "MovingFunctions.unweightedAvg(values)" } },
      ratio: { bucket_script: { buckets_path: { var1: "sum", var2: "_count" }, script: "params.var1 / params.var2" } },
    }),
  );
  const values = {
    ...{ avg: 24.5, sum: 245, min: 20, max: 29, cardinality: 10, rate: 24.5, scripted: 232 },
    ...{ total: 435, difference: 100, moving: 95, ratio: 24.5 },
  };
  expect(buckets).toHaveLength(4);
  expect(buckets[2]).toMatchObject({
    ...Object.fromEntries(Object.entries(values).map(([name, value]) => [name, { value }])),
    key: START + 20_000,
    percentiles: { values: { "50.0": 24.5 } },
    stats: { count: 10, variance: 8.25 },
    top: { top: [{ metrics: { bytes: 29 } }] },
    derivative: { value: 100, normalized_value: 10 },
  });
});

test("a table groups in each way", async () => {
  const keysAndCounts = async (agg: object, aggs = {}): Promise<unknown> =>
    (await bucketsOf({ 2: { ...agg, aggs } })).map((bucket: Reply["body"]) => `${bucket.key}:${bucket.doc_count}`);
  const byApp = (order: object): object => ({
    terms: { field: "kubernetes.labels.app", size: 10, min_doc_count: 1, missing: "none", order },
  });
  expect(await keysAndCounts(byApp({ _key: "asc" }))).toEqual(["none:10", "web:20"]);
  expect(await keysAndCounts(byApp({ _count: "desc" }))).toEqual(["web:20", "none:10"]);
  expect(await keysAndCounts(byApp({ 1: "asc" }), { 1: { max: BYTES } })).toEqual(["none:10", "web:20"]);
  expect(await keysAndCounts({ histogram: { ...BYTES, interval: 20, min_doc_count: 1 } })).toEqual(["0:20", "20:10"]);
  expect(await keysAndCounts({ geohash_grid: { field: "client.location", precision: 3 } })).toEqual(["u4p:30"]);
  const filters = { ann: { query_string: { query: "Ann", analyze_wildcard: true } } };
  expect(await bucketsOf({ 2: { filters: { filters } } })).toEqual({ ann: { doc_count: 15 } });
  expect(
    await bucketsOf(overTime({}, { calendar_interval: "1M", time_zone: "Asia/Tokyo", offset: "1h" })),
  ).toMatchObject([{ key: Date.UTC(2029, 11, 31, 16), doc_count: 30 }]);
  const siblings = ["sum", "min", "max", "avg"].map((kind) => [
    kind,
    { [`${kind}_bucket`]: { buckets_path: "2>_count" } },
  ]);
  const { aggregations } = await query("*", { aggs: { ...overTime({}), ...Object.fromEntries(siblings) } });
  expect(aggregations).toMatchObject({ sum: { value: 30 }, max: { value: 10 } });
});
