import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { sendSecurely } from "../cluster/harness/managed-cluster.js";
import { createAuthority } from "../support/certificates.js";
import { eventually } from "../support/eventually.js";
import { scratchDirectory, startNode, type TestNode } from "../support/start-node.js";

let node: TestNode;
let ca: Buffer;
let management: string;
const request = (method: string, path: string, body?: unknown): ReturnType<typeof sendSecurely> =>
  sendSecurely(
    node.url + path,
    { method, ca, headers: { "content-type": "application/json", connection: "keep-alive" } },
    body,
  );

beforeAll(async () => {
  const home = scratchDirectory();
  const files = await (await createAuthority()).writeSettings(home);
  ca = readFileSync(files["transport.ssl.certificate_authorities"]);
  writeFileSync(join(home, "zone"), "north\r\n");
  const settings = {
    "http.ssl.certificate": files["transport.ssl.certificate"],
    "http.ssl.key": files["transport.ssl.key"],
    "management.port": "0",
    "node.attr_file.zone": join(home, "zone"),
    "node.processors": "1",
    "shutdown.delay": "1h",
  };
  node = await startNode({ settings });
  management = `http://127.0.0.1:${node.log.map((line) => JSON.parse(line)).find((entry) => entry.management).management}`;
});

test("serves HTTPS alone, with the attribute from its file", async () => {
  const { nodes } = (await request("GET", "/_nodes")).body;
  expect(Object.values(nodes)).toMatchObject([{ attributes: { zone: "north" } }]);
  await expect(fetch(node.url.replace("https", "http"))).rejects.toThrow();
});

test("labels requests by their route, never by what a client chose", async () => {
  await request("PUT", "/private/_doc/private", { private: 1 });
  await request("GET", "/private/_search");
  await request("GET", "/_private/_private/_private/_private");
  const text = await (await fetch(`${management}/metrics`)).text();
  expect(text).not.toContain("private");
  expect(text.split("\n")).toEqual(
    expect.arrayContaining([
      'trawl_http_requests_total{api="_doc",method="PUT",status="201"} 1',
      'trawl_http_requests_total{api="unknown",method="unknown",status="400"} 1',
      'trawl_search_phase_duration_seconds_count{phase="query_and_fetch"} 1',
      "trawl_cluster_indices 1",
    ]),
  );
});

test("the management port takes nothing else", async () => {
  const replies = [fetch(`${management}/private/_search`), fetch(`${management}/status`, { method: "POST" })];
  expect((await Promise.all(replies)).map(({ status }) => status)).toEqual([404, 405]);
});

test("during shutdown.delay the node is alive but not ready, and ends each connection after serving it", async () => {
  expect((await fetch(`${management}/readyz`)).status).toBe(200);
  expect((await request("GET", "/")).response.headers.connection).toBe("keep-alive");
  process.kill(node.pid, "SIGTERM");
  await eventually(async () => expect((await fetch(`${management}/readyz`)).status).toBe(503));
  expect((await fetch(`${management}/livez`)).status).toBe(200);
  const { status, response } = await request("PUT", "/private/_doc/2", {});
  expect([status, response.headers.connection]).toEqual([201, "close"]);
});
