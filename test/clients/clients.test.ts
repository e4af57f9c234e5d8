// Each real client does its everyday job, knowing only the node's address and credentials.
import { once } from "node:events";
import { connect } from "node:net";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { reservePorts } from "../support/port-range.js";
import { ADMIN_PASSWORD, ok, startSecuredNode, type SecuredNode } from "../support/secured-node.js";
import { scratchDirectory, send, type Reply } from "../support/start-node.js";
import { requireClient, run, scratchFile, scratchPath, whileRunning } from "./programs.js";

const DOCUMENTS = Array.from({ length: 250 }, (_, n) => ({ n, fish: n % 5 === 0 ? "cod" : "herring" }));
const NUMBERS = DOCUMENTS.map(({ n }) => n);
const COD = { match: { fish: "cod" } };
const SETTINGS = { "path.repo": scratchDirectory() };

let secured: SecuredNode;
let ports: Awaited<ReturnType<typeof reservePorts>>;

const call = (method: string, path: string, body?: unknown): Promise<Reply["body"]> =>
  ok(secured.admin(method, path, body));
const urlWithPassword = (): string => secured.node.url.replace("//", `//admin:${ADMIN_PASSWORD}@`);
const loopback = (offset: number): string => `127.0.0.1:${ports.first + offset}`;
const callProgram = (offset: number, path: string, body?: string): Promise<Reply> =>
  send(`http://${loopback(offset)}`, body ? "POST" : "GET", path, body);

async function fill(index: string): Promise<void> {
  const lines = DOCUMENTS.flatMap((document) => [{ index: {} }, document]);
  expect((await call("POST", `/${index}/_bulk?refresh`, lines)).errors).toBe(false);
}

beforeAll(async () => {
  [secured, ports] = await Promise.all([startSecuredNode(SETTINGS), reservePorts()]);
  await call("PUT", "/_snapshot/backups", { type: "fs", settings: { location: SETTINGS["path.repo"] } });
});

afterAll(() => ports.release());

test.each([
  ["es7", true],
  ["es8", false],
  ["es9", false],
  ["@opensearch-project/opensearch", true],
])("the JavaScript client %s", async (name, wrapsBodies) => {
  const client = new (requireClient(name).Client)({ node: urlWithPassword() });
  const index = name.split("/").at(-1)!;
  const given = (body: object): object => (wrapsBodies ? { body } : body);
  const answer = async (reply: Promise<Reply["body"]>): Promise<Reply["body"]> =>
    wrapsBodies ? (await reply).body : reply;

  expect(await answer(client.ping())).toBe(true);
  await client.indices.create({ index, ...given({ settings: { number_of_shards: 2 } }) });
  const address = { index, id: "a/b" };
  await client.index({ ...address, [wrapsBodies ? "body" : "document"]: { fish: "ling" }, refresh: "wait_for" });
  await client.update({ ...address, ...given({ script: { source: "ctx._source.weight = 3" } }) });
  expect((await answer(client.get(address)))._source).toEqual({ fish: "ling", weight: 3 });
  await client.delete(address);
  await expect(client.get(address)).rejects.toMatchObject({ meta: { statusCode: 404 } });

  const onDocument = (): object => ({ index: { _index: index } });
  const stats = await client.helpers.bulk({ datasource: DOCUMENTS, onDocument, refreshOnCompletion: true });
  expect(stats).toMatchObject({ successful: 250, failed: 0 });
  const search = { query: COD, aggs: { last: { max: { field: "n" } } } };
  const expected = { hits: { total: { value: 50 } }, aggregations: { last: { value: 245 } } };
  expect(await answer(client.search({ index, ...given(search) }))).toMatchObject(expected);
  const several = await answer(client.msearch({ [wrapsBodies ? "body" : "searches"]: [{ index }, search] }));
  expect(several.responses).toMatchObject([expected]);

  const scrolled = [];
  for await (const { n } of client.helpers.scrollDocuments({ index, size: 60, ...given({ sort: "n" }) }))
    scrolled.push(n);
  expect(scrolled).toEqual(NUMBERS);

  const opening = { index, keep_alive: "1m" };
  const opened = await answer(client.createPit ? client.createPit(opening) : client.openPointInTime(opening));
  const id = opened.id ?? opened.pit_id;
  await client.deleteByQuery({ index, refresh: true, ...given({ query: COD }) });
  expect((await answer(client.count({ index }))).count).toBe(200);
  expect(await answer(client.search(given({ ...search, pit: { id } })))).toMatchObject(expected);
  await (client.deletePit ? client.deletePit(given({ pit_id: [id] })) : client.closePointInTime(given({ id })));
  await client.close();
});

test("the Python client", async () => {
  const printed = await run("python", join(import.meta.dirname, "everyday.py"), urlWithPassword());
  expect(JSON.parse(printed)).toEqual({
    updated: { fish: "łosoś" },
    written: 250,
    cod: 50,
    last: 245,
    copied: NUMBERS,
  });
});

test("elasticdump saves an index to files, and restores it", async () => {
  await call("PUT", "/dumped", {
    settings: { number_of_shards: 2, analysis: { analyzer: { whole: { tokenizer: "keyword" } } } },
    mappings: { properties: { fish: { type: "text", analyzer: "whole" } } },
    aliases: { catch: {} },
  });
  await fill("dumped");
  const contents = async (): Promise<unknown> => {
    const { settings, ...rest } = (await call("GET", "/dumped")).dumped;
    const { hits } = await call("POST", "/catch/_search", { size: 300, sort: "n" });
    return { ...rest, shards: settings.index.number_of_shards, analysis: settings.index.analysis, hits };
  };
  const before = await contents();
  const [index, types] = [`${urlWithPassword()}/dumped`, ["settings", "mapping", "data", "alias"]];
  const dump = (type: string, input: string, output: string): Promise<string> =>
    run("elasticdump", `--type=${type}`, `--input=${input}`, `--output=${output}`);
  await Promise.all(types.map((type) => dump(type, index, scratchPath(`${type}.json`))));
  await call("DELETE", "/dumped");
  for (const type of types) await dump(type, scratchPath(`${type}.json`), index);
  await call("POST", "/dumped/_refresh");
  expect(await contents()).toEqual(before);
});

test("rsyslog ships lines, singly by default and in bulks if asked", async () => {
  const server = `server="${secured.node.url}" uid="admin" pwd="${ADMIN_PASSWORD}"`;
  const configuration = `
    module(load="imtcp")
    module(load="omelasticsearch")
    input(type="imtcp" address="127.0.0.1" port="${ports.first}")
    action(type="omelasticsearch" ${server})
    action(type="omelasticsearch" ${server} searchIndex="system-bulk" bulkmode="on")`;
  const args = ["-n", "-i", scratchPath("rsyslog.pid"), "-f", scratchFile("rsyslog.conf", configuration)];
  await whileRunning("rsyslog", args, async () => {
    const socket = await eventually(async () => {
      const attempt = connect(ports.first, "127.0.0.1");
      await once(attempt, "connect");
      return attempt;
    });
    socket.end(DOCUMENTS.map(({ n, fish }) => `<14>Jan 31 12:00:00 boat net: caught "${fish}" ${n}\n`).join(""));
    const counts = async (index: string): Promise<number[]> => {
      const words = ["cod", "herring"].map((message) =>
        call("POST", `/${index}/_count`, { query: { match: { message } } }),
      );
      return (await Promise.all(words)).map(({ count }) => count);
    };
    for (const index of ["system", "system-bulk"])
      await eventually(async () => expect(await counts(index)).toEqual([50, 200]));
  });
});

test("the Prometheus exporter scrapes with every collector", async () => {
  await fill("scraped");
  await call("PUT", "/scraped/_alias/watched");
  await call("POST", "/logs-scraped-default/_doc?refresh", { message: "a line" });
  await call("PUT", "/_snapshot/backups/scraped?wait_for_completion=true", { indices: "scraped" });
  const collectors =
    "all indices indices_settings indices_mappings aliases shards cluster_settings snapshots slm data_stream";
  const args = [`--es.uri=${urlWithPassword()}`, `--web.listen-address=${loopback(1)}`, "--es.timeout=60s"];
  await whileRunning("exporter", [...args, ...collectors.split(" ").map((name) => `--es.${name}`)], async (log) => {
    const lines = (await eventually(() => callProgram(1, "/metrics"))).text.split("\n");
    const values = (pattern: RegExp): number[] => [
      ...new Set(lines.filter((line) => pattern.test(line)).map((line) => Number(line.split(" ").at(-1)))),
    ];
    expect(log()).not.toMatch(/level=(warn|error)/);
    expect(values(/^elasticsearch_\w+_(up|success)\b/)).toEqual([1]);
    expect(values(/^elasticsearch_\w+_json_parse_failures\b/)).toEqual([0]);
    expect(values(/^elasticsearch_cluster_health_number_of_nodes\b/)).toEqual([1]);
    expect(values(/^elasticsearch_indices_docs_primary\b.*"scraped"/)).toEqual([250]);
    expect(values(/^elasticsearch_data_stream_backing_indices_total\b/)).toEqual([1]);
    expect(values(/^elasticsearch_snapshot_stats_number_of_snapshots\b/)).toEqual([1]);
  });
});

test("Jaeger stores traces and finds them", async () => {
  const servers = [
    ...["query.http-server.", "collector.zipkin.", "query.grpc-server.", "admin.http.", "http-server."],
    ...["collector.grpc-server.", "collector.http-server."],
    ...["jaeger-binary", "jaeger-compact", "zipkin-compact"].map((format) => `processor.${format}.server-`),
  ];
  const [QUERY, COLLECTOR] = [10, 11];
  const args = [
    ...servers.map((name, i) => `--${name}host-port=${loopback(QUERY + i)}`),
    ...[`--es.server-urls=${secured.node.url}`, "--es.username=admin", `--es.password=${ADMIN_PASSWORD}`],
    "--es.version=7",
  ];
  const start = (Date.now() - 60_000) * 1000;
  const span = (trace: number, id: number, serviceName: string, name: string): object => ({
    traceId: `${trace}`.padStart(16, "a"),
    id: `${id}`.padStart(16, "b"),
    parentId: id > 1 ? "1".padStart(16, "b") : undefined,
    name,
    timestamp: start + 1000 * trace + id,
    duration: 1000 * trace,
    localEndpoint: { serviceName },
    tags: { "http.status_code": trace === 2 ? "500" : "200", app: "web", "app.kubernetes.io/name": "shop" },
  });
  const spans = [1, 2, 3].flatMap((trace) => [span(trace, 1, "shop", "checkout"), span(trace, 2, "bank", "pay")]);
  const ask = async (path: string): Promise<Reply["body"]> => (await ok(callProgram(QUERY, `/api/${path}`))).data;
  const find = async (search: string): Promise<string[]> =>
    (await ask(`traces?service=shop&${search}`))
      .map((trace: Reply["body"]) => `trace ${trace.traceID.at(-1)} of ${trace.spans.length}`)
      .sort();
  await whileRunning("jaeger", args, async () => {
    await eventually(() => ok(callProgram(COLLECTOR, "/api/v2/spans", JSON.stringify(spans))));
    await eventually(async () => {
      expect(await find("")).toEqual(["trace 1 of 2", "trace 2 of 2", "trace 3 of 2"]);
      expect((await ask("services")).sort()).toEqual(["bank", "shop"]);
    });
    expect(await ask("services/bank/operations")).toEqual(["pay"]);
    expect(await find(`tags=${encodeURIComponent('{"http.status_code":"500"}')}`)).toEqual(["trace 2 of 2"]);
    expect(await find("operation=checkout&minDuration=3ms")).toEqual(["trace 3 of 2"]);
    expect(await find("limit=1")).toEqual(["trace 3 of 2"]);
  });
});

// It comes last, since it restarts the node with the version that Curator insists on.
test("Curator rolls over, merges, saves, closes and deletes indices", async () => {
  for (const day of ["2001.01.01", "2001.01.02", "2999.01.01"]) await fill(`daily-${day}`);
  // A second segment, to merge.
  await fill("daily-2999.01.01");
  await call("PUT", "/rolling-000001", { aliases: { rolling: {} } });
  await fill("rolling");
  await secured.node.stop();
  secured = await startSecuredNode({ ...SETTINGS, "compatibility.version": "7.17.0" }, secured.node.data);
  await call("GET", "/_cluster/health?wait_for_status=yellow");

  const named = (value: string): object => ({ filtertype: "pattern", kind: "prefix", value });
  const daily = [named("daily-")];
  const old = {
    filtertype: "age",
    source: "name",
    direction: "older",
    timestring: "%Y.%m.%d",
    unit: "days",
    unit_count: 30,
  };
  const waiting = { wait_for_completion: true, wait_interval: 1 };
  const steps = [
    { action: "rollover", options: { name: "rolling", conditions: { max_docs: 100 } } },
    { action: "replicas", options: { count: 0, ...waiting }, filters: daily },
    { action: "forcemerge", options: { max_num_segments: 1 }, filters: daily },
    { action: "alias", options: { name: "recent" }, add: { filters: [...daily, { ...old, exclude: true }] } },
    { action: "snapshot", options: { repository: "backups", name: "old", ...waiting }, filters: [...daily, old] },
    { action: "close", filters: [named("rolling-000001")] },
    { action: "delete_indices", filters: [...daily, old] },
  ];
  const client = { hosts: [secured.node.url], http_auth: `admin:${ADMIN_PASSWORD}` };
  const actions = Object.fromEntries(steps.map((step, i) => [i + 1, step]));
  await run("curator", "--config", scratchFile("curator.yml", { client }), scratchFile("actions.yml", { actions }));

  expect(await call("GET", "/_cat/indices/daily-*,rolling-*?format=json&h=index,status,rep&s=index")).toEqual([
    { index: "daily-2999.01.01", status: "open", rep: "0" },
    { index: "rolling-000001", status: "close", rep: "1" },
    { index: "rolling-000002", status: "open", rep: "1" },
  ]);
  expect((await call("GET", "/recent/_stats"))._all.primaries).toMatchObject({
    docs: { count: 500 },
    segments: { count: 1 },
  });
  const [snapshot] = (await call("GET", "/_snapshot/backups/old")).snapshots;
  expect([snapshot.state, snapshot.indices.sort()]).toEqual(["SUCCESS", ["daily-2001.01.01", "daily-2001.01.02"]]);
});
