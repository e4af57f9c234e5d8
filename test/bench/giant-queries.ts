/**
 * Sends giant queries to a node with `memory.limit=512mb`, and prints each one's status, time and the peak resident
 * size. With `--cluster` it goes through a coordinator to two data nodes, and needs etcd on PATH. `--dir` keeps the data for the next run.
 */
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { scratchDirectory, send, TRAWL } from "../support/start-node.js";

const { values: options } = parseArgs({
  options: {
    cluster: { type: "boolean", default: false },
    port: { type: "string", default: "9400" },
    dir: { type: "string" },
    only: { type: "string", default: "" },
    trawl: { type: "string", default: TRAWL },
  },
});
const url = `http://127.0.0.1:${options.port}`;
const directory = options.dir ?? scratchDirectory();
const LIMIT_MIB = 512;

const terms = (field: string, size: number, aggs?: object) => ({ [field]: { terms: { field, size }, aggs } });
const aggregating = (aggs: object) => ({ size: 0, aggs });
const halfMillion = aggregating(terms("a", 1000, terms("b", 500)));
const underEach = (aggregation: object) => aggregating(terms("id", 250_000, { inner: aggregation }));

/** What is sent, how many times at once, and the statuses that are right. */
const TRIALS: [name: string, path: string, body: unknown, statuses: number[], copies?: number][] = [
  ["terms 1,000 x 500", "/wide/_search", halfMillion, [200]],
  ["terms 250,000 x 1", "/wide/_search", aggregating(terms("id", 250_000, terms("b", 1))), [200]],
  ["terms 500,000 x 1", "/wide/_search", aggregating(terms("id", 500_000, terms("b", 1))), [200]],
  ["terms 1,000 x 500, six at once", "/wide/_search", halfMillion, [200], 6],
  ["terms 1,000 x 500, pretty", "/wide/_search?pretty", halfMillion, [200]],
  ["terms 1,000 x 500, filter_path", "/wide/_search?filter_path=**.key", halfMillion, [200]],
  ["terms 500,000 x 10", "/wide/_search", aggregating(terms("id", 500_000, terms("tags", 10))), [429]],
  ["terms 1,000 x 500 x 10", "/wide/_search", aggregating(terms("a", 1000, terms("b", 500, terms("tags", 10)))), [429]],
  [
    "histogram of 50 million",
    "/wide/_search",
    aggregating({ h: { histogram: { field: "n", interval: 0.01 } } }),
    [429],
  ],
  ["cardinality under 250,000", "/wide/_search", underEach({ cardinality: { field: "tags" } }), [200, 429]],
  ["percentiles under 250,000", "/wide/_search", underEach({ percentiles: { field: "n" } }), [200, 429]],
  ["top_hits under 250,000", "/wide/_search", underEach({ top_hits: { size: 100 } }), [200, 429]],
  ["1,000 hits of 40 kB", "/large/_search", { size: 1000 }, [200]],
  ["10,000 hits of 40 kB", "/large/_search", { size: 10_000 }, [429]],
  ["_msearch of 5,000 x 400 kB", "/large/_msearch", Array.from({ length: 10_000 }, () => ({})), [200, 429]],
];

async function load(index: string, properties: object, count: number, batch: number, document: (n: number) => object) {
  const counted = await send(url, "GET", `/${index}/_count`, undefined);
  if (counted.body.count === count) return;
  await send(url, "DELETE", `/${index}`, undefined);
  const settings = { number_of_shards: options.cluster ? 4 : 1, number_of_replicas: 0 };
  await send(url, "PUT", `/${index}`, { settings, mappings: { dynamic: false, properties } });
  for (let first = 0; first < count;) {
    const lines = Array.from({ length: batch }, (_, i) => [{ index: {} }, document(first + i)]).flat();
    const { status, body, text } = await send(url, "POST", `/${index}/_bulk`, lines);
    if (status === 429) await sleep(200);
    else if (status !== 200 || body.errors) throw new Error(text.slice(0, 500));
    else first += batch;
  }
  await send(url, "POST", `/${index}/_refresh`, undefined);
}

/** Only the status is kept, so that this process stays out of the way. */
async function statusOf(path: string, body: unknown): Promise<number> {
  const text = Array.isArray(body) ? body.map((line) => `${JSON.stringify(line)}\n`).join("") : JSON.stringify(body);
  const response = await fetch(url + path, {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: text,
  });
  if (response.ok) await response.body!.pipeTo(new WritableStream());
  else console.log(`    ${(await response.json()).error.root_cause[0].reason}`);
  return response.status;
}

const layout = options.cluster
  ? ["cluster", "--dir", directory, ..."--masters 1 --hot 2 --warm 0 --coordinators 1".split(" ")]
  : ["serve", "--data", directory];
const command = [options.trawl, ...layout, "--port", options.port, "-E", `memory.limit=${LIMIT_MIB}mb`];
const server = spawn(process.execPath, command, { stdio: ["ignore", "ignore", "inherit"] });
try {
  const health = `/_cluster/health?wait_for_status=green&wait_for_nodes=${options.cluster ? 4 : 1}`;
  while ((await send(url, "GET", health, undefined).catch(() => undefined))?.status !== 200) {
    if (server.exitCode !== null) throw new Error("the server did not start");
    await sleep(200);
  }
  const pids = options.cluster
    ? ["coordinator-0", "hot-0", "hot-1"].map((name) => Number(readFileSync(`${directory}/${name}/pid`, "utf8")))
    : [server.pid];
  const keyword = { type: "keyword" };
  await load(
    "wide",
    { id: keyword, a: keyword, b: keyword, tags: keyword, n: { type: "long" } },
    500_000,
    10_000,
    (n) => ({
      id: `id-${n}`,
      a: `a-${n % 1000}`,
      b: `b-${Math.floor(n / 1000)}`,
      tags: Array.from({ length: 10 }, (_, i) => `t-${(n + i) % 50}`),
      n,
    }),
  );
  const trials = TRIALS.filter(([title]) => title.includes(options.only));
  if (trials.some(([, path]) => path.startsWith("/large")))
    await load("large", {}, 10_000, 100, (n) => ({ text: String(n).padEnd(40_000, " lorem ipsum") }));

  for (const [name, path, body, statuses, copies = 1] of trials) {
    // Linux then starts the peak again from the present size.
    for (const pid of pids) writeFileSync(`/proc/${pid}/clear_refs`, "5");
    const startedAt = performance.now();
    let slowestSmall = 0;
    let done = false;
    const answers = Promise.all(Array.from({ length: copies }, () => statusOf(path, body))).finally(
      () => (done = true),
    );
    for (; !done; await sleep(50)) {
      const sentAt = performance.now();
      await statusOf("/wide/_search", { size: 1 });
      slowestSmall = Math.max(slowestSmall, performance.now() - sentAt);
    }
    const got = await answers;
    const peaks = pids.map(
      (pid) => Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${pid}/status`, "utf8"))![1]) >> 10,
    );
    const passed = got.every((status) => statuses.includes(status)) && peaks.every((peak) => peak < LIMIT_MIB);
    if (!passed) process.exitCode = 1;
    const times = `${Math.round(performance.now() - startedAt)} ms, slowest small search ${Math.round(slowestSmall)} ms`;
    console.log(`${passed ? "ok  " : "FAIL"} ${name}: ${got.join(" ")} in ${times}, peak ${peaks.join(" ")} MiB`);
  }
} finally {
  if (server.kill()) await once(server, "exit");
  if (!options.dir) rmSync(directory, { recursive: true, force: true });
}
