import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventually } from "../support/eventually.js";
import { runTrawl } from "../support/run-trawl.js";
import { ok } from "../support/secured-node.js";
import { scratchDirectory, startNode, type Reply, type TestNode } from "../support/start-node.js";

let node: TestNode;

const call = (method: string, path: string, body?: unknown): Promise<Reply["body"]> =>
  ok(node.request(method, path, body));
const rawLines = (index: string): string[] =>
  node.log.filter((line) => line.includes('"msg":"slow ') && line.includes(`"index":"${index}"`));

/** Waits for that many. */
async function lines(index: string, count: number): Promise<Reply["body"][]> {
  await eventually(() => expect(rawLines(index).length).toBeGreaterThanOrEqual(count));
  return rawLines(index).map((line) => JSON.parse(line));
}

beforeAll(async () => {
  node = await startNode({ settings: { "node.processors": "1" } });
});

test("a search is logged whole at the most severe threshold that it reaches, once that is set", async () => {
  await call("PUT", "/phases/_doc/1?refresh", { n: 1 });
  await call("GET", "/phases/_search");
  await call("PUT", "/phases/_settings", {
    "search.slowlog.threshold": { "query.warn": "1h", "query.debug": "0ms", "query.trace": "0ms", "fetch.warn": "0ms" },
  });
  const source = '{"query":{"range":{"n":{"lt":9007199254740993}}}}';
  await ok(node.request("POST", "/phases/_search?size=3", source, { "x-opaque-id": "report" }));
  const common = { shard: 0, api: "search", source, parameters: '{"size":3}', opaque_id: "report" };
  expect(await lines("phases", 2)).toMatchObject([
    { ...common, phase: "query", level: "info", threshold: "debug" },
    { ...common, phase: "fetch", level: "warn", threshold: "warn" },
  ]);
  await call("POST", "/phases/_search", { query: { term: { other: "x".repeat(70_000) } } });
  const long = (await lines("phases", 3))[2];
  expect([long.truncated, long.source.length]).toEqual([true, 65_536]);
});

test("a slow write shows as much of its source as it may, and a flood of them is counted instead", async () => {
  const settings = { "indexing.slowlog": { "threshold.index.info": "0ms", source: 7 } };
  await call("PUT", "/writes", { settings });
  await call("PUT", "/writes/_doc/a?routing=r", { t: "éé" });
  expect(await lines("writes", 1)).toMatchObject([{ id: "a", routing: "r", source: '{"t":"', truncated: true }]);
  await call("PUT", "/writes/_settings", { "indexing.slowlog.source": false });
  await call("POST", "/writes/_bulk", Array.from({ length: 1000 }, () => [{ index: {} }, { t: "x" }]).flat());
  await eventually(async () => {
    await call("POST", "/writes/_doc", { t: "x" });
    expect(rawLines("writes").join()).toContain('"dropped":');
  });
  expect((await lines("writes", 2))[1]).not.toHaveProperty("source");
});

test.each([
  ["search.slowlog.threshold.query.warn", "soon"],
  ["search.slowlog.threshold.qeury.warn", "1s"],
  ["indexing.slowlog.source", "some"],
])("%s: %s is refused", async (name, value) => {
  const { status, text } = await node.request("PUT", "/refused", { settings: { [name]: value } });
  expect([status, text]).toEqual([400, expect.stringContaining(name)]);
});

test("replay sends each search of a saved log once, and nothing else", async () => {
  await call("PUT", "/shop", {
    settings: { number_of_shards: 2, "search.slowlog.threshold.query.info": "0ms" },
    aliases: { cheap: { filter: { range: { price: { lt: 5 } } } } },
  });
  await call("PUT", "/shop/_doc/1?refresh", { price: 1, name: "hat" });
  for (const name of ["hat", "cap"]) await call("POST", "/shop/_search?typed_keys", { query: { match: { name } } });
  await call("GET", "/cheap/_count?q=name:hat");
  await lines("shop", 6);
  const saved = rawLines("shop");
  const forged = JSON.stringify({ ...JSON.parse(saved[0]), index: "shop/_doc/2?" });
  const text = [
    ...saved.slice(0, 4).map((line) => `[pod/hot-0/trawl] 2026-01-01T00:00:00Z ${line}`),
    ...saved.slice(4).map((line) => JSON.stringify({ log: `${line}\n`, stream: "stdout" })),
    ...[node.log[0], "plain { text", forged, saved[0].slice(0, -30)],
  ];
  const file = join(scratchDirectory(), "saved.log");
  writeFileSync(file, `\uFEFF${text.join("\r\n")}`);

  const { code, stdout, stderr } = await runTrawl("replay", file, "--url", node.url, "--repeat", "2");
  expect(stderr).toMatch(/saved.log:9: not the name of an index\n.*saved.log:10: cut short/);
  expect(stdout).toMatch(/ 4 +0( +[\d.]+){4} +query\{match\{name\}\}\n/);
  expect(stdout).toMatch(/ 2 +0( +[\d.]+){4} +count query\{query_string/);
  expect(code).toBe(0);
  expect((await lines("shop", 18)).at(-1).source).toContain('"filter":{"range":{"price":{"lt":5}}}');

  const elsewhere = await runTrawl("replay", file, "--url", node.url, "--index", "absent");
  expect(elsewhere).toMatchObject({ code: 1, stdout: expect.stringContaining("no such index [absent]") });
});
