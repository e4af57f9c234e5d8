import { execFile } from "node:child_process";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { promisify } from "node:util";
import { createAuthority } from "../support/certificates.js";
import { runTrawl } from "../support/run-trawl.js";
import { startCluster, type TestCluster } from "../support/start-cluster.js";
import { scratchDirectory } from "../support/start-node.js";

let cluster: TestCluster;

beforeAll(async () => {
  const settings = await (await createAuthority()).writeSettings(scratchDirectory());
  cluster = await startCluster({ masters: 1, hot: 1, warm: 1, settings });
});

test("each node has its roles, a host of its own, its pid in a file and only the threads that it needs", async () => {
  const nodes: Record<string, never>[] = Object.values((await cluster.ok("GET", "/_nodes")).nodes);
  const expected = {
    "master-0": { roles: ["master"], search: 0, write: 0 },
    "hot-0": { roles: ["data_content", "data_hot"], search: 1, write: 1, attributes: { box_type: "hot" } },
    "warm-0": { roles: ["data_warm"], search: 1, write: 1, attributes: { box_type: "warm" } },
    "coordinator-0": { roles: [], search: 1, write: 0 },
  };
  for (const [name, { search, write, ...rest }] of Object.entries(expected)) {
    expect(nodes.find((node) => node.name === name)).toMatchObject({
      ...rest,
      host: name,
      process: { id: Number(readFileSync(join(cluster.directory, name, "pid"), "utf8")) },
      thread_pool: { search: { size: search }, write: { size: write } },
    });
  }
  expect(nodes.filter((node) => node.http).map((node) => node.name)).toEqual(["coordinator-0"]);
});

test("the cases that a single node passes also pass across the wire", async () => {
  await promisify(execFile)(process.execPath, ["test/cases/run.mjs", "--url", cluster.url]);
});

test("a directory takes one cluster at a time, keeps its addresses, and comes back with its data", async () => {
  await cluster.ok("PUT", "/kept/_doc/1", '{"__proto__":{"n":9223372036854775807}}');
  const mapping = (await cluster.request("GET", "/kept/_mapping")).text;
  expect(mapping).toContain('"__proto__":{"properties":{"n":{"type":"long"}}}');
  const again = (...args: string[]): ReturnType<typeof runTrawl> =>
    runTrawl("cluster", "--dir", cluster.directory, "--port", new URL(cluster.url).port, ...args);
  expect(await again()).toMatchObject({ code: 1, stderr: expect.stringContaining("is in use by process") });

  expect(await cluster.stop()).toBe(0);
  for (const name of cluster.nodeNames) expect(JSON.parse(cluster.log(name).at(-1)!).msg).toBe("stopped");
  expect(await again("--masters", "3")).toMatchObject({ code: 1, stderr: expect.stringContaining("--masters 1") });
  expect(await again("-E", "node.name=a")).toMatchObject({ code: 1, stderr: expect.stringContaining("[node.name]") });

  await cluster.start();
  await cluster.ok("GET", "/_cluster/health/kept?wait_for_status=yellow");
  expect((await cluster.request("GET", "/kept/_source/1")).text).toBe('{"__proto__":{"n":9223372036854775807}}');
  expect((await cluster.request("GET", "/kept/_mapping")).text).toBe(mapping);
});

test("trawl etcd restarts a member from its master's file", async () => {
  await cluster.etcd("master-0").kill();
  cluster.etcd("master-0").start();
  await cluster.ok("PUT", "/afterwards");
});
