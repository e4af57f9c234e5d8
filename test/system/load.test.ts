import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { runTrawl } from "../support/run-trawl.js";
import { scratchDirectory, startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;

beforeAll(async () => {
  node = await startNode();
});

function file(name: string, contents: string): string {
  const path = join(scratchDirectory(), name);
  writeFileSync(path, contents);
  return path;
}

test("the sample loads with fitting types and can be searched at once", async () => {
  const run = await runTrawl("load", "examples/catches.csv", "--index", "catches", "--id", "trip", "--url", node.url);
  expect(run).toEqual({ code: 0, stdout: "Loaded 40 documents into [catches].\n", stderr: "" });
  expect((await node.request("GET", "/catches/_mapping")).body.catches.mappings.properties).toMatchObject({
    landed: { type: "date" },
    weight_kg: { type: "long" },
    price_per_kg: { type: "float" },
    sold: { type: "boolean" },
  });
  expect((await node.request("GET", "/catches/_search?q=trip:103")).body.hits.hits[0]._id).toBe("103");
});

test("rejected rows are reported by line and the rest are loaded", async () => {
  const lines = Array.from({ length: 5000 }, (_, n) => JSON.stringify({ n }));
  lines[1] = '{"n":';
  lines[4499] = '{"n":"many"}';
  const path = file("counts.ndjson", lines.join("\n"));
  const { code, stdout, stderr } = await runTrawl("load", path, "--index", "counts", "--url", node.url);
  expect([code, stdout]).toEqual([1, "Loaded 4,998 documents into [counts]; rejected 2 rows.\n"]);
  expect(stderr).toMatch(/counts.ndjson:2: not valid JSON.*\n.*counts.ndjson:4500: .*\[n\]/);
  expect((await node.request("GET", "/counts/_count")).body.count).toBe(4998);
});

test("an ambiguous file stops the load before any file is sent", async () => {
  const files = [file("clear.csv", "a,b\nx,1\n"), file("unclear.csv", "a,b\nx,01/02/2024\n")];
  const { code, stderr } = await runTrawl("load", ...files, "--index", "unclear", "--url", node.url);
  expect([code, stderr]).toEqual([1, expect.stringMatching(/unclear.csv:2: .*--date-order/)]);
  expect((await node.request("HEAD", "/unclear")).status).toBe(404);
});

test("what a busy server turns away is sent again, and only that", async () => {
  const item = (status: number) => ({ index: { status } });
  const answers = [{ error: "busy" }, { items: [item(201), item(429)] }, { items: [item(201)] }, {}];
  const bodies: string[] = [];
  const server = createServer(async (request, response) => {
    const answer = answers[bodies.push(await text(request)) - 1];
    response
      .writeHead("error" in answer ? 429 : 200, { "content-type": "application/json" })
      .end(JSON.stringify(answer));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const run = await runTrawl("load", file("two.json", '[{"n":1},{"n":2}]'), "--index", "busy", "--url", url);
  server.close();
  expect([run.code, run.stdout]).toEqual([0, "Loaded 2 documents into [busy].\n"]);
  const [one, two] = [1, 2].map((n) => `{"index":{}}\n{"n":${n}}\n`);
  expect(bodies).toEqual([one + two, one + two, two, ""]);
});
