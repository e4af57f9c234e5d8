import { get } from "node:http";
import { callTree } from "../../node/http/profiles/call-tree.js";
import { flameGraph } from "../../node/http/profiles/flame-graph.js";
import { eventually } from "../support/eventually.js";
import { ok } from "../support/secured-node.js";
import { startNode, type Reply, type TestNode } from "../support/start-node.js";

const PROFILE = "/_nodes/_local/cpu_profile";

let node: TestNode;

beforeAll(async () => {
  node = await startNode({ settings: { "node.processors": "1" } });
  const documents = Array.from({ length: 20_000 }, (_, n) => [{ index: {} }, { n }]).flat();
  await ok(node.request("POST", "/numbers/_bulk?refresh", documents));
});

test("a worker is sampled in the middle of a search", async () => {
  const script = "long sum = 0; for (int i = 0; i < 50000; i++) sum += i * doc['n'].value; return sum < 0";
  let search: Promise<Reply> | undefined = node.request("POST", "/numbers/_search", { query: { script: { script } } });
  const ended = search.finally(() => (search = undefined));
  await eventually(async () => {
    const { text } = await node.request("GET", "/_nodes/hot_threads?interval=100ms&threads=9");
    expect(text).toMatch(/^::: \{trawl-0\}.*\n {3}Hot threads at /);
    expect(text).toMatch(/busy in thread 'search#\d+'\n +\d+\/\d+ snapshots.*(\n {5}.*)*\n {7}queryPhase \(/);
  });

  const { nodes, samples, timeDeltas } = await ok(node.request("GET", `${PROFILE}?duration=100ms`));
  const names = nodes[0].children.map((id: number) => nodes[id - 1].callFrame.functionName.replace(/#.*/, ""));
  expect(names.sort()).toEqual(["thread main", "thread search", "thread write"]);
  expect(timeDeltas).toHaveLength(samples.length);
  expect(samples.some((id: number) => nodes[id - 1].callFrame.url.endsWith(".js"))).toBe(true);

  const svg = await node.request("GET", `${PROFILE}?duration=100ms&format=svg`);
  expect(svg.headers["content-type"]).toContain("image/svg+xml");
  expect(svg.text).toContain("<title>thread search#");
  expect(search).toBeDefined();
  await node.request("POST", "/_tasks/_cancel?actions=*search*");
  await ended;
});

test("a node takes one profile at a time, and ends it when its client hangs up", async () => {
  const brief = async (): Promise<number> => (await node.request("GET", `${PROFILE}?duration=1ms`)).status;
  const long = await eventually(async () => {
    const request = get(`${node.url}${PROFILE}?duration=60s`).on("error", () => undefined);
    await node.request("GET", "/");
    expect(await brief()).toBe(409);
    return request;
  });
  long.destroy();
  await eventually(async () => expect(await brief()).toBe(200));
});

test.each([
  [`${PROFILE}?duration=61s`, "[duration] must be from 1ms to 60s"],
  ["/_nodes/absent/cpu_profile", "[absent] selects [0]"],
  ["/_nodes/hot_threads?type=block", "[block]"],
  ["/_nodes/hot_threads?interval=-1", "[interval]"],
])("%s is refused", async (path, reason) => {
  expect(await node.request("GET", path)).toMatchObject({ status: 400, text: expect.stringContaining(reason) });
});

test("names stay text in a flame graph", () => {
  const calls = [{ parent: -1, name: "<script>&\0", file: '"</title>', line: 1, ownSamples: 1 }];
  const svg = flameGraph(callTree([{ name: "main", millis: 10, idleSamples: 1, calls }]), "<b>");
  expect(svg).toContain("<title>&#60;script&#62;&#38;? (&#34;&#60;/title&#62;:1): 5.0 ms, 100.0%</title>");
  expect(svg).not.toMatch(/<script|<b>/);
});
