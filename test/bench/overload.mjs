// Finds a node's best ingest, then offers it five times that. See docs/overload.md.  npm run bench:overload -- --help
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { availableParallelism, cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { run, serve } from "../support/serve.mjs";
import { bulkBody } from "./lib/bulk-body.mjs";
import { LOG_MAPPINGS } from "./lib/logs.mjs";
import { Generator } from "./overload/generator.mjs";
import { plot } from "./overload/plot.mjs";

const HELP = `usage: npm run bench:overload -- [--seconds 120] [--only trawl|opensearch] [--memory 512] [--port 9230] [--plot FILE]
  --memory MB   Trawl's memory.limit, and OpenSearch's heap
  --port N      for the OpenSearch that it starts, which also takes N + 100
  --plot FILE   docs/overload.svg unless --only is given`;
const INDEX = "overload";
const OVERLOAD = 5;
const TARGET_SHARE = 0.8;
const CONNECTIONS = [2, 4, 8, 16];
const BULK_BYTES = 1_000_000;
const here = (path) => fileURLToPath(new URL(path, import.meta.url));

const { values: options } = parseArgs({
  options: {
    seconds: { type: "string", default: "120" },
    only: { type: "string" },
    memory: { type: "string", default: "512" },
    port: { type: "string", default: "9230" },
    plot: { type: "string" },
    help: { type: "boolean" },
  },
});
const seconds = Number(options.seconds);
const periodSeconds = Math.ceil(seconds / 24);

const SERVERS = {
  async Trawl() {
    const data = mkdtempSync(join(tmpdir(), "trawl-overload-"));
    const settings = {
      "memory.limit": `${options.memory}mb`,
      "cluster.routing.allocation.disk.threshold_enabled": false,
    };
    const { url, end } = await serve({ data, settings });
    return { url, stop: () => end("SIGKILL").then(() => rmSync(data, { recursive: true, force: true })) };
  },
  async OpenSearch() {
    const control = (...args) => run(here("opensearch"), [...args, "--port", options.port]);
    if ((await control("start", "--heap", `${options.memory}m`)) !== 0) throw new Error("OpenSearch did not start");
    return { url: `http://127.0.0.1:${options.port}`, stop: () => control("stop") };
  },
};
const names = Object.keys(SERVERS).filter((name) => !options.only || options.only === name.toLowerCase());
if (options.help || !Number.isInteger(seconds) || seconds < 1 || names.length === 0) {
  console.log(HELP);
  process.exit(options.help ? 0 : 2);
}

const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const percent = (share) => `${Math.round(100 * share)}%`;
const whole = (value) => Math.round(value).toLocaleString("en");

function periods(perSecond) {
  const length = Math.floor(perSecond.length / periodSeconds);
  return Array.from({ length }, (_, i) => mean(perSecond.slice(i * periodSeconds, (i + 1) * periodSeconds)));
}

/** The standard deviation of the periods, as a share of their mean. */
function swing(perSecond) {
  const average = mean(perSecond);
  return Math.sqrt(mean(periods(perSecond).map((value) => (value - average) ** 2))) / average;
}

async function emptyIndex(url) {
  const call = (method, body) =>
    fetch(`${url}/${INDEX}`, { method, body, headers: { "content-type": "application/json" } });
  const body = JSON.stringify({ settings: { number_of_shards: 1, number_of_replicas: 0 }, mappings: LOG_MAPPINGS });
  // A bulk left over from the run before may create the index again.
  for (let attempt = 0; attempt < 20; attempt++) {
    await (await call("DELETE")).arrayBuffer();
    if ((await (await call("PUT", body)).json()).acknowledged) return;
  }
  throw new Error("the index could not be created");
}

/** The best is taken over as long a run as the overload, so that both pay for the same merges. */
async function measure(name, url) {
  const generator = new Generator(Number(new URL(url).port), INDEX, bulkBody(BULK_BYTES));
  const afresh = (load) => emptyIndex(url).then(load);
  await afresh(() => generator.closedLoop(4, Math.ceil(seconds / 4)));
  const rates = [];
  for (const count of CONNECTIONS) {
    rates.push(mean((await afresh(() => generator.closedLoop(count, Math.ceil(seconds / 12)))).perSecond));
  }
  const connections = CONNECTIONS[rates.indexOf(Math.max(...rates))];
  const calm = await afresh(() => generator.closedLoop(connections, seconds));
  const best = mean(calm.perSecond);
  if (best === 0) throw new Error(`${name} answered no bulk within ${seconds} s`);
  const cpuBefore = process.cpuUsage();
  const { perSecond, outcomes, latencies } = await afresh(() => generator.openLoop(OVERLOAD * best, seconds));
  const { user, system } = process.cpuUsage(cpuBefore);
  const share = mean(perSecond) / best;
  const shares = periods(perSecond).map((value) => value / best);
  const latency = (quantile) => whole(latencies.toSorted((a, b) => a - b)[Math.floor(quantile * latencies.length)]);
  const answers = Object.entries(outcomes).map(([outcome, count]) => `${count} x ${outcome}`);
  console.log(`${name}
  best          ${whole(best)} documents/s, with ${connections} connections
  offered       ${whole(OVERLOAD * best)} documents/s; the generator took ${percent((user + system) / 1e6 / seconds)} of a core
  sustained     ${whole(mean(perSecond))} documents/s: ${percent(share)} of the best
  oscillation   ${percent(swing(perSecond))} between periods of ${periodSeconds} s (${percent(swing(calm.perSecond))} without overload); the worst was ${percent(Math.min(...shares))} of the best
  answers       ${answers.join(", ")}
  latency       median ${latency(0.5)} ms, 99th percentile ${latency(0.99)} ms, of the bulks that were applied`);
  if (name === "Trawl" && !(share >= TARGET_SHARE)) process.exitCode = 1;
  return { label: `${name}: ${percent(share)} of its best of ${whole(best)} documents/s`, shares };
}

console.log(`Bulks of 1 MB into one shard, on ${availableParallelism()} cores of ${cpus()[0].model}`);
const series = [];
for (const name of names) {
  const { url, stop } = await SERVERS[name]();
  try {
    series.push(await measure(name, url));
  } finally {
    await stop();
  }
}
const path = options.plot ?? (options.only ? undefined : here("../../docs/overload.svg"));
if (path)
  writeFileSync(path, plot("Documents indexed while offered five times the best throughput", series, periodSeconds));
