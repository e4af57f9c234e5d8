import { spawnSync } from "node:child_process";
import { once } from "node:events";
import { request as httpRequest } from "node:http";
import { connect } from "node:net";
import { join } from "node:path";
import { runTrawl } from "../support/run-trawl.js";
import { scratchDirectory, startNode, TRAWL } from "../support/start-node.js";

test("a data directory takes one node at a time, and is free again however that one ends", async () => {
  // Longer than the path of a socket may be.
  const data = join(scratchDirectory(), "deep".repeat(40));
  const first = await startNode({ data });
  await first.request("PUT", "/fish/_doc/1", { name: "cod" });
  const second = await runTrawl("serve", "--data", data, "--port", "0");
  expect([second.code, second.stderr]).toEqual([1, expect.stringContaining(`is in use by process ${first.pid}`)]);
  await first.kill();

  const third = await startNode({ data });
  expect((await third.request("GET", "/fish/_source/1")).body).toEqual({ name: "cod" });
  const clash = await runTrawl("serve", "--data", scratchDirectory(), "--port", new URL(third.url).port);
  expect([clash.code, clash.stderr]).toEqual([1, expect.stringMatching(/^trawl: port \d+ is in use/)]);
  expect(await third.stop()).toBe(0);
  const entries = third.log.map((line) => JSON.parse(line));
  expect(entries.at(-1)).toMatchObject({ level: "info", msg: "stopped" });
  expect(entries.filter((entry) => entry.level === "error")).toEqual([]);
});

test("a bad setting stops the node with one line that names it", async () => {
  const { code, stderr } = await runTrawl("serve", "--data", scratchDirectory(), "-E", "http.prot=1");
  expect([code, stderr]).toEqual([1, "trawl: unknown setting [http.prot] did you mean [http.port]?\n"]);
});

test("a node refuses an address off loopback before it listens there, and says what it lacks", async () => {
  const serve = (...settings: string[]): ReturnType<typeof runTrawl> =>
    runTrawl("serve", "--data", scratchDirectory(), "--port", "0", ...settings.flatMap((each) => ["-E", each]));
  const address = "network.host=192.0.2.1";
  expect(await serve(address)).toMatchObject({ code: 1, stderr: expect.stringContaining("needs the admin password") });
  const clustered = await serve(address, "node.roles=data", "discovery.seed_hosts=127.0.0.1:1");
  expect(clustered).toMatchObject({ code: 1, stderr: expect.stringContaining("need mutual TLS") });
});

test("a request that is under way at SIGTERM is answered, and a connection that was never used is closed", async () => {
  const node = await startNode();
  const unused = connect(Number(new URL(node.url).port), "127.0.0.1").resume();
  await once(unused, "connect");
  const headers = { "content-type": "application/json", expect: "100-continue" };
  const request = httpRequest(`${node.url}/fish/_doc/1`, { method: "PUT", headers });
  await once(request, "continue");
  const stopped = node.stop();
  await once(unused, "close");
  const [response] = await once(request.end('{"name":"cod"}'), "response");
  expect([response.resume().statusCode, await stopped]).toEqual([201, 0]);
});

test("without etcd, trawl cluster says how to get it", () => {
  const args = [TRAWL, "cluster", "--dir", scratchDirectory(), "--port", "21000"];
  const { status, stderr } = spawnSync(process.execPath, args, { env: { PATH: scratchDirectory() }, encoding: "utf8" });
  expect([status, stderr]).toEqual([1, expect.stringContaining("apt-get install etcd-server")]);
});
