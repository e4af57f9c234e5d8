import { join } from "node:path";
import { runTrawl } from "../support/run-trawl.js";
import { scratchDirectory, startNode } from "../support/start-node.js";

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
