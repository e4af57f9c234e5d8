// The requests of shippers that are not installed here, written from their sources and manuals.
import { gzipSync } from "node:zlib";
import { ADMIN_PASSWORD, basic, ok, startSecuredNode } from "../support/secured-node.js";
import { bulkOf, expectCreated, expectSearchable, LINES, START, type Line } from "../support/shipped-logs.js";
import { encode, type Reply, type TestNode } from "../support/start-node.js";

const NDJSON = { "content-type": "application/x-ndjson" };
const BEATS_FILTER = "filter_path=errors,items.*.error,items.*.status";
const ROLLOVER = { rollover: { max_primary_shard_size: "50gb", max_age: "30d" } };
const POLICY = { policy: { phases: { hot: { actions: ROLLOVER } } } };
const KEYWORD = { type: "keyword", ignore_above: 1024 };
const POD_FIELDS = { text: "message", labels: "kubernetes.labels" };

const ROLES = {
  writer: { cluster: ["monitor"], indices: [{ names: ["*"], privileges: ["create_doc", "auto_configure"] }] },
  installer: {
    cluster: ["monitor", "manage_index_templates", "manage_ilm"],
    indices: [{ names: ["*"], privileges: ["create_doc", "manage"] }],
  },
};

type Connection = Pick<TestNode, "request">;

let admin: Connection;
const shippers: Record<string, Connection> = {};
/** As the shipper of the test at hand. */
let node: Connection;
const asAdmin = (method: string, path: string, body?: unknown): Promise<Reply["body"]> =>
  ok(admin.request(method, path, body));
const call = (method: string, path: string, body?: unknown): Promise<Reply["body"]> =>
  ok(node.request(method, path, body));
const statusOf = async (method: string, path: string): Promise<number> => (await node.request(method, path)).status;
const sendGzipped = (path: string, lines: object[], type = "application/json"): Promise<Reply> =>
  node.request("POST", path, gzipSync(encode(lines)), { "content-type": type, "content-encoding": "gzip" });
const count = async (index: string, query: object): Promise<number> =>
  (await asAdmin("POST", `/${index}/_count`, { query })).count;
const podEvent = ({ time, text, labels }: Line): object => ({
  "@timestamp": time,
  message: text,
  kubernetes: { namespace: "shop", labels },
});

async function elasticHandshake(): Promise<void> {
  const { headers, body } = await node.request("GET", "/");
  expect(headers["x-elastic-product"]).toBe("Elasticsearch");
  expect(body.version).toMatchObject({ number: expect.stringMatching(/^8\.\d+\.\d+$/), build_flavor: "default" });
  expect((await call("GET", "/_license?human=false")).license).toMatchObject({ type: "basic", status: "active" });
}

async function putIfMissing(probe: string, path: string, body?: object): Promise<void> {
  expect(await statusOf(probe, path)).toBe(404);
  await call("PUT", path, body);
  expect(await statusOf(probe, path)).toBe(200);
}

beforeAll(async () => {
  const secured = await startSecuredNode();
  const connect = (credentials: object): Connection => ({
    request: (method, path, body, headers) => secured.node.request(method, path, body, { ...headers, ...credentials }),
  });
  admin = connect(basic("admin", ADMIN_PASSWORD));
  for (const [name, role] of Object.entries(ROLES)) {
    const { encoded } = await asAdmin("POST", "/_security/api_key", { name, role_descriptors: { role } });
    shippers[name] = connect({ authorization: `ApiKey ${encoded}` });
  }
});

beforeEach(() => {
  node = shippers.writer;
});

test.each([
  ["fluent-bit", "/_bulk"],
  ["logstash-2030.01.31", "/_bulk/?pipeline=tag"],
  ["logs-fluent-default", "/_bulk"],
])("Fluent Bit ships to %s", async (index, path) => {
  await asAdmin("PUT", "/_ingest/pipeline/tag", { processors: [{ set: { field: "cluster", value: "eu" } }] });
  const lines = bulkOf({ create: { _index: index, _type: "_doc" } }, ({ time, text, labels }) => ({
    "@timestamp": time,
    log: text,
    stream: "stdout",
    _p: "F",
    kubernetes: { pod_name: "web-0", labels },
  }));
  const reply = await node.request("POST", path, lines, NDJSON);
  expectCreated(reply);
  expect(reply.text).toMatch(/^\{"took":\d+,(?:"ingest_took":\d+,)?"errors":false,"items":\[/);
  await expectSearchable(admin, index, { ...POD_FIELDS, text: "log" });
});

test.each([
  ["vector-2030.01.31", "index", "timestamp"],
  ["logs-vector-default", "create", "@timestamp"],
])("Vector ships to %s", async (index, action, timeField) => {
  expect((await call("GET", "/")).version.number).toMatch(/^8\./);
  expect(await statusOf("GET", "/_cluster/health")).toBe(200);
  const lines = bulkOf({ [action]: { _index: index } }, ({ time, text, labels }) => ({
    kubernetes: { pod_labels: labels, node_labels: { "kubernetes.io/os": "linux" } },
    message: text,
    source_type: "kubernetes_logs",
    [timeField]: time.replace("Z", "123456Z"),
  }));
  expectCreated(await node.request("POST", "/_bulk?timeout=60s", lines, NDJSON));
  await expectSearchable(admin, index, { ...POD_FIELDS, labels: "kubernetes.pod_labels" });
  const refused = await node.request("POST", "/_bulk", [{ [action]: { _index: index } }, { [timeField]: "never" }]);
  expect(refused.text).toContain('"errors":true');
});

test("Filebeat sets up its policy, template and stream, and ships", async () => {
  node = shippers.installer;
  const name = "filebeat-8.19.0";
  const labelsAsKeyword = (path: string): object => ({
    [path]: { path_match: `${path}.*`, match_mapping_type: "*", mapping: { type: "keyword" } },
  });
  const properties = {
    "@timestamp": { type: "date" },
    message: { type: "match_only_text" },
    data_stream: { properties: { type: { type: "constant_keyword" } } },
    error: { properties: { stack_trace: { type: "wildcard", fields: { text: { type: "match_only_text" } } } } },
    event: { properties: { original: { type: "keyword", index: false, doc_values: false, ignore_above: 1024 } } },
    source: { properties: { ip: { type: "ip" }, geo: { properties: { location: { type: "geo_point" } } } } },
    nginx: { properties: { remote_ip: { type: "alias", path: "source.ip" } } },
    host: { properties: { name: KEYWORD, cpu: { type: "scaled_float", scaling_factor: 1000 } } },
    risk: { type: "half_float" },
    latency: { type: "histogram" },
    threat: { type: "nested", properties: { matched: { type: "object" } } },
    exports: { type: "flattened" },
    kubernetes: { properties: { namespace: KEYWORD, labels: { properties: { "*": { type: "object" } } } } },
  };
  const index = {
    lifecycle: { name: "filebeat" },
    mapping: { total_fields: { limit: 10_000 } },
    max_docvalue_fields_search: 200,
    query: { default_field: ["message", "host.name", "fields.*"] },
    refresh_interval: "5s",
  };
  const mappings = {
    _meta: { beat: "filebeat", version: "8.19.0" },
    date_detection: false,
    dynamic_templates: [
      labelsAsKeyword("kubernetes.labels"),
      { strings_as_keyword: { match_mapping_type: "string", mapping: KEYWORD } },
    ],
    properties,
  };
  await elasticHandshake();
  await putIfMissing("GET", "/_ilm/policy/filebeat", POLICY);
  await putIfMissing("HEAD", `/_index_template/${name}`, {
    index_patterns: [name],
    data_stream: {},
    priority: 150,
    template: { settings: { index }, mappings },
  });
  await putIfMissing("GET", `/_data_stream/${name}`);
  await asAdmin("PUT", "/_ingest/pipeline/module", {
    processors: [{ set: { field: "source.ip", value: "10.0.0.1" } }],
  });
  const lines = bulkOf({ create: { _index: name, pipeline: "module" } }, (line) => ({
    ...podEvent(line),
    data_stream: { type: "logs" },
    log: { offset: 0, file: { path: "/var/log/containers/web.log" } },
  }));
  const type = "application/vnd.elasticsearch+json;compatible-with=8";
  expectCreated(await sendGzipped(`/_bulk?${BEATS_FILTER}`, lines, type));
  await expectSearchable(admin, name, POD_FIELDS);
  expect(await count(name, { query_string: { query: "r7 AND nginx.remote_ip:10.0.0.1" } })).toBe(1);
});

describe("Logstash", () => {
  const event = (line: Line): object => ({ "@version": "1", ...podEvent(line), event: { original: line.text } });

  test("ships to its default stream, without a template of its own", async () => {
    await elasticHandshake();
    const data_stream = { type: "logs", dataset: "generic", namespace: "default" };
    const action = { create: { _id: null, _index: "logs-generic-default", routing: null } };
    const lines = bulkOf(action, (line) => ({ ...event(line), data_stream }));
    expectCreated(await sendGzipped(`/_bulk?${BEATS_FILTER}`, lines));
    await expectSearchable(admin, "logs-generic-default", POD_FIELDS);
  });

  test("sets up an alias that rolls over, and ships to it", async () => {
    node = shippers.installer;
    const alias = "ecs-logstash";
    const settings = { "index.lifecycle.name": "logstash-policy", "index.lifecycle.rollover_alias": alias };
    await elasticHandshake();
    await putIfMissing("HEAD", `/_index_template/${alias}`, {
      index_patterns: `${alias}-*`,
      priority: 200,
      _meta: { description: "index template for logstash-output-elasticsearch" },
      template: {
        settings: { index: { refresh_interval: "5s" }, ...settings },
        mappings: {
          dynamic_templates: [{ strings: { match_mapping_type: "string", mapping: KEYWORD } }],
          properties: { "@timestamp": { type: "date" }, message: { type: "match_only_text" } },
        },
      },
    });
    expect(await statusOf("HEAD", `/${alias}`)).toBe(404);
    await call("PUT", `/${encodeURIComponent(`<${alias}-{now/d}-000001>`)}`, {
      aliases: { [alias]: { is_write_index: true } },
    });
    await putIfMissing("GET", "/_ilm/policy/logstash-policy", POLICY);
    const lines = bulkOf({ index: { _id: null, _index: alias, routing: null } }, event);
    expectCreated(await sendGzipped(`/_bulk?${BEATS_FILTER}`, lines));
    await expectSearchable(admin, alias, POD_FIELDS);
    expect((await call("POST", `/${alias}/_rollover`)).new_index).toMatch(/^ecs-logstash-\d{4}\.\d\d\.\d\d-000002$/);
  });
});

describe("the OpenTelemetry collector", () => {
  const shown = ["_index", "status", "failure_store", "error.type", "error.reason"].map((key) => `items.*.${key}`);
  const path = `/_bulk?require_data_stream=true&include_source_on_error=false&filter_path=${shown.join()}`;
  const record = (type: string, { time, labels }: Line): object => ({
    "@timestamp": `${Date.parse(time)}.123456`,
    data_stream: { type, dataset: "generic.otel", namespace: "default" },
    resource: { attributes: { "service.name": "shop", ...labels } },
    scope: {},
  });

  test("ships logs", async () => {
    const index = "logs-generic.otel-default";
    const lines = bulkOf({ create: { _index: index } }, (line) => ({
      ...record("logs", line),
      severity_text: "INFO",
      body: { text: line.text },
    }));
    expectCreated(await sendGzipped(path, lines));
    await expectSearchable(admin, index, { text: "body.text", labels: "resource.attributes" });
  });

  test("ships spans", async () => {
    const index = "traces-generic.otel-default";
    const lines = bulkOf({ create: { _index: index } }, (line, n) => ({
      ...record("traces", line),
      trace_id: "5b8aa5a2d2c872e8321cf37308d69df2",
      name: `r${n}`,
      duration: 1_000_000 * n,
      links: [],
      status: { code: "Ok" },
    }));
    expectCreated(await sendGzipped(path, lines));
    await expectSearchable(admin, index, { text: "name", labels: "resource.attributes" });
  });

  test("ships metrics, whose types it chooses by name", async () => {
    const index = "metrics-generic.otel-default";
    const kinds = { sent: "counter_long", "sent.time": "counter_double", open: "gauge_long", load: "gauge_double" };
    const chosen = Object.entries({ ...kinds, latency: "histogram", size: "summary" });
    const dynamic_templates = Object.fromEntries(chosen.map(([name, kind]) => [`metrics.${name}`, kind]));
    const lines = bulkOf({ create: { _index: index, dynamic_templates } }, (line, n) => ({
      ...record("metrics", line),
      _metric_names_hash: "a1b2",
      metrics: {
        ...{ sent: n, "sent.time": n / 2, open: 1, load: n / 4 },
        latency: { counts: [1, 3], values: [1, 5] },
        size: { sum: 10, value_count: 4 },
      },
    }));
    expectCreated(await sendGzipped(path, lines));
    await asAdmin("POST", `/${index}/_refresh`);
    const aggs = Object.fromEntries(chosen.map(([name]) => [name, { avg: { field: `metrics.${name}` } }]));
    const { aggregations } = await asAdmin("POST", `/${index}/_search`, { size: 0, aggs });
    expect(chosen.map(([name]) => aggregations[name].value)).toEqual([14.5, 7.25, 1, 3.625, 4, 2.5]);
  });
});

describe("Telegraf", () => {
  const index = "telegraf-2030.01.31";

  test("puts its template and ships metrics", async () => {
    node = shippers.installer;
    const number = (type: string): object => ({ match_mapping_type: type, mapping: { type: "float", index: false } });
    expect(await statusOf("HEAD", "/")).toBe(200);
    expect((await call("GET", "/")).version.number).toMatch(/^8\./);
    await putIfMissing("HEAD", "/_template/telegraf", {
      index_patterns: ["telegraf-*"],
      settings: {
        index: {
          refresh_interval: "10s",
          "mapping.total_fields.limit": 5000,
          auto_expand_replicas: "0-1",
          codec: "best_compression",
        },
      },
      mappings: {
        properties: { "@timestamp": { type: "date" }, measurement_name: { type: "keyword" } },
        dynamic_templates: [
          { tags: { match_mapping_type: "string", path_match: "tag.*", mapping: { ...KEYWORD, ignore_above: 512 } } },
          { metrics_long: number("long") },
          { metrics_double: number("double") },
          { text_fields: { match: "*", mapping: { norms: false } } },
        ],
      },
    });
    const lines = bulkOf({ index: { _index: index } }, ({ time, text, labels }, n) => ({
      "@timestamp": time,
      measurement_name: "tail",
      tag: labels,
      tail: { message: text, seconds: n / 2, cached: n % 2 === 0 },
    }));
    expectCreated(await node.request("POST", "/_bulk", lines, NDJSON));
    await expectSearchable(admin, index, { text: "tail.message", labels: "tag" });
    const { aggregations } = await asAdmin("POST", `/${index}/_search`, {
      aggs: { s: { max: { field: "tail.seconds" } } },
    });
    expect(aggregations.s.value).toBe(14.5);
  });

  test("reads statistics", async () => {
    node = shippers.installer;
    await asAdmin("PUT", "/measured/_doc/1?refresh", {});
    const [id] = Object.keys((await call("GET", "/_nodes/_local/name")).nodes);
    expect((await node.request("GET", "/_cat/master")).text.split(" ")[0]).toBe(id);
    for (const path of ["/_nodes/stats", "/_nodes/_local/stats"]) {
      expect(await call("GET", path)).toMatchObject({
        cluster_name: expect.any(String),
        nodes: { [id]: { name: expect.any(String), roles: expect.any(Array), indices: { docs: expect.anything() } } },
      });
    }
    const health = await call("GET", "/_cluster/health?level=indices");
    expect(health).toMatchObject({ number_of_nodes: 1, indices: { measured: { active_primary_shards: 1 } } });
    expect((await call("GET", "/_cluster/stats")).nodes.count.total).toBe(1);
    const { indices } = await call("GET", "/_all/_stats?level=shards");
    expect(indices.measured.shards[0][0]).toMatchObject({ routing: { primary: true, node: id }, docs: { count: 1 } });
  });
});

describe("the built-in template keeps an event", () => {
  const ship = async (index: string, events: object[]): Promise<void> => {
    const lines = events.flatMap((event) => [{ create: {} }, event]);
    expectCreated(await node.request("POST", `/${index}/_bulk?refresh`, lines), events.length);
  };

  test("without a time", async () => {
    const before = Date.now();
    await ship("logs-timeless-a", [{}, { "@timestamp": null }, { inner: { "@timestamp": 1 } }, { "@timestamp": 1 }]);
    await call("POST", "/logs-timeless-a/_doc?refresh", { message: "alone" });
    expect(await count("logs-timeless-a", { range: { "@timestamp": { gte: before, lte: Date.now() } } })).toBe(4);
  });

  test("whose field is now a value, now an object, now malformed", async () => {
    const events = [{ error: "a", code: 1 }, { error: { kind: "b" }, code: "x" }, { user: { id: "c" } }, { user: "d" }];
    await ship("logs-shapes-a", events);
    for (const term of [{ error: "a" }, { "error.kind": "b" }, { "user.id": "c" }, { user: "d" }, { _ignored: "code" }])
      expect(await count("logs-shapes-a", { term })).toBe(1);
  });

  test("searchable after a first message that is a number", async () => {
    await ship("logs-numeric-a", [{ message: 5 }, { message: "two words" }, { message: { inner: 1 } }]);
    expect(await count("logs-numeric-a", { match: { message: "5 words" } })).toBe(2);
  });

  test("with a nested object, once subobjects are allowed", async () => {
    const mappings = { subobjects: true, properties: { links: { type: "nested" } } };
    await asAdmin("PUT", "/_component_template/traces@custom", { template: { mappings } });
    await ship("traces-nested-a", [{ links: [{ id: "a" }, { id: "b" }] }]);
    expect(await count("traces-nested-a", { nested: { path: "links", query: { term: { "links.id": "b" } } } })).toBe(1);
  });

  test("with more fields than the mapping has room for, on every shard at once", async () => {
    await asAdmin("PUT", "/_component_template/logs@custom", { template: { settings: { number_of_shards: 3 } } });
    const keys = (n: number): object => Object.fromEntries(Array.from({ length: 50 }, (_, i) => [`k${n}_${i}`, i]));
    await ship("logs-wide-a", [{ "@timestamp": START, message: "first" }]);
    await ship(
      "logs-wide-a",
      LINES.map(({ text }, n) => ({ keys: keys(n), message: text })),
    );
    expect(await count("logs-wide-a", { match: { message: "served" } })).toBe(LINES.length);
    expect(await count("logs-wide-a", { exists: { field: "_ignored" } })).toBeGreaterThanOrEqual(10);
    const [{ mappings }] = Object.values<Reply["body"]>(await asAdmin("GET", "/logs-wide-a/_mapping"));
    expect(Object.keys(mappings.properties)).toHaveLength(1000);
  });
});
