import { spawn } from "node:child_process";
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { runTrawl } from "../support/run-trawl.js";
import { ok } from "../support/secured-node.js";
import { scratchDirectory, send, startNode, TRAWL, type TestNode } from "../support/start-node.js";

const EXACT = '{"z":1.0,"a":9007199254740993,"text":"caf\\u00e9 é"}';
const INDENTED = '{\n  "a": 1\n}';
const directory = scratchDirectory();
let source: TestNode;
let target: TestNode;

const argumentsFor = (index: string, to = target.url): string[] => [
  ...["migrate", "--from", source.url, "--to", to],
  ...["--index", index, "--state", join(directory, `${index.replace(/\W/g, "")}.json`)],
];
const migrate = (index: string, ...more: string[]): ReturnType<typeof runTrawl> =>
  runTrawl(...argumentsFor(index), ...more);
const count = async (index: string): Promise<number> => (await ok(target.request("GET", `/${index}/_count`))).count;

beforeAll(async () => {
  [source, target] = await Promise.all([startNode(), startNode()]);
});

test("definitions, streams, aliases, settings and exact documents arrive", async () => {
  const put = (path: string, body?: unknown): Promise<unknown> => ok(source.request("PUT", path, body));
  await put("/_scripts/shop", { script: { lang: "painless", source: "params.a" } });
  await put("/_ilm/policy/shop", { policy: { phases: { delete: { min_age: "30d", actions: { delete: {} } } } } });
  await put("/_component_template/shop", { template: { settings: { "index.lifecycle.name": "shop" } } });
  await put("/_index_template/shop", { index_patterns: ["shop-events"], data_stream: {}, composed_of: ["shop"] });
  await put("/shop-items", {
    settings: { number_of_shards: 3, refresh_interval: "7s" },
    mappings: { properties: { a: { type: "long" } } },
    aliases: { cheap: { filter: { term: { a: 1 } } } },
  });
  await put("/_template/shop", { index_patterns: ["shop-i*"], mappings: { properties: { later: { type: "ip" } } } });
  await put("/shop-items/_doc/a%2Fb?routing=r&version=41&version_type=external", EXACT);
  await put("/shop-items/_doc/2", INDENTED);
  await put("/_ingest/pipeline/shop", { processors: [{ set: { field: "piped", value: true } }] });
  await put("/shop-items/_settings", { "index.blocks.write": true, "index.final_pipeline": "shop" });
  await put("/shop-events/_create/1", { "@timestamp": 1 });
  await ok(source.request("POST", "/shop-events/_rollover"));
  await put("/shop-events/_create/2", { "@timestamp": 2 });
  await put("/shop-events/_alias/happenings");

  expect(await migrate("shop-*")).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringContaining("Migrated 3 indices"),
  });
  const same = [
    ...[
      "/_scripts/shop",
      "/_ingest/pipeline/shop",
      "/_ilm/policy/shop?filter_path=*.policy,*.in_use_by",
      "/_component_template/shop",
    ],
    ...["/_index_template/shop", "/_template/shop", "/shop-items?filter_path=-**.uuid", "/_alias/happenings"],
    "/_data_stream/shop-events?filter_path=**.index_name,**.ilm_policy",
  ];
  for (const path of same) expect(await ok(target.request("GET", path))).toEqual(await ok(source.request("GET", path)));
  const exact = await target.request("GET", "/shop-items/_doc/a%2Fb?routing=r");
  expect(exact.text).toContain(EXACT);
  expect(exact.body).toMatchObject({ _version: 41, _routing: "r" });
  expect((await target.request("GET", "/shop-items/_source/2")).text).toBe(INDENTED);

  await ok(target.request("POST", "/shop-events/_doc?refresh", { "@timestamp": 3 }));
  expect(await migrate("shop-*")).toMatchObject({ code: 0, stdout: expect.stringContaining("left as it is") });
  expect(await count("shop-events")).toBe(3);
});

test("what is unsupported or already there stops it before any change", async () => {
  await ok(source.request("PUT", "/mixed-bare", { mappings: { _source: { enabled: false } } }));
  await ok(source.request("PUT", "/mixed-taken/_doc/theirs", {}));
  await ok(source.request("PUT", "/mixed-free/_doc/1", {}));
  await ok(target.request("PUT", "/mixed-taken/_doc/ours", {}));
  const has = async (path: string): Promise<boolean> => (await target.request("GET", path)).status === 200;

  const refused = await migrate("mixed-*");
  expect(refused).toMatchObject({ code: 1, stdout: expect.stringContaining("Nothing was changed") });
  expect(refused.stderr).toMatch(
    /Not supported: index \[mixed-bare\].*\nAlready there on the target: index \[mixed-taken\]/,
  );
  expect(await has("/mixed-free")).toBe(false);

  expect((await migrate("mixed-*", "--skip-unsupported", "--keep-existing")).code).toBe(0);
  expect([await has("/mixed-free/_doc/1"), await has("/mixed-taken/_doc/ours")]).toEqual([true, true]);
  expect((await migrate("mixed-*", "--skip-unsupported", "--overwrite")).code).toBe(0);
  expect([await has("/mixed-taken/_doc/theirs"), await has("/mixed-taken/_doc/ours")]).toEqual([true, false]);
});

test("it outlasts a 429, resumes after a kill, and fails until a refused document is in", async () => {
  const lines = Array.from({ length: 200 }, (_, n) => [{ index: { _id: `${n}` } }, { n }]).flat();
  await ok(source.request("PUT", "/long", { settings: { max_result_window: 20 }, aliases: { "long-alias": {} } }));
  await ok(source.request("POST", "/long/_bulk", lines));

  const bulks: string[] = [];
  let spoils = true;
  const proxy = createServer((request, response) => {
    void buffer(request).then(async (bytes) => {
      let body = bytes.toString();
      const nth = request.url!.includes("_bulk") ? bulks.push(body) : 0;
      if (nth === 2) return void response.writeHead(429).end("busy");
      if (spoils) body = body.replace('{"n":150}', '{"n":"many"}');
      const reply = await send(target.url, request.method!, request.url!, body || undefined);
      if (nth === 5) child.kill("SIGKILL");
      else response.writeHead(reply.status, { "content-type": "application/json" }).end(reply.text);
    });
  }).listen(0, "127.0.0.1");
  await once(proxy, "listening");
  const command = argumentsFor("long", `http://127.0.0.1:${(proxy.address() as AddressInfo).port}`);
  const child = spawn(process.execPath, [TRAWL, ...command], { stdio: "ignore" });
  try {
    expect(await once(child, "close")).toEqual([null, "SIGKILL"]);
    const spoilt = await runTrawl(...command);
    expect(bulks[5]).toBe(bulks[4]);
    expect(spoilt).toMatchObject({ code: 1, stderr: expect.stringContaining("index [long], document [150]") });
    expect([await count("long"), (await target.request("GET", "/long-alias")).status]).toEqual([199, 404]);

    spoils = false;
    await ok(source.request("PUT", "/long/_doc/3", { n: -3 }));
    expect((await runTrawl(...command)).code).toBe(0);
    expect(await count("long-alias")).toBe(200);
    expect(await ok(target.request("GET", "/long/_source/3"))).toEqual({ n: -3 });
  } finally {
    proxy.close().closeAllConnections();
  }
});

test("a live source is caught up with, and a change after the end is not passed over", async () => {
  await ok(source.request("PUT", "/busy/_doc/1", {}));
  expect((await migrate("busy", "--live")).code).toBe(0);
  await ok(source.request("PUT", "/busy/_doc/2", {}));
  expect((await migrate("busy")).code).toBe(0);
  expect(await count("busy")).toBe(2);
  await ok(source.request("PUT", "/busy/_doc/2", { late: true }));
  expect(await migrate("busy")).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("has changed on the source"),
  });
});

test("a cluster is not migrated onto itself", async () => {
  expect(await runTrawl(...argumentsFor("long", source.url), "--overwrite")).toMatchObject({
    code: 1,
    stderr: "trawl: --from and --to are the same cluster\n",
  });
});
