// What a log line takes on each tier, and what a search of the archive costs the first time and again.
// Run it on a quiet machine:  npm run bench:archive [-- --docs N]
import { mkdtempSync, readdirSync, rmSync, statSync } from "node:fs";
import { cpus, loadavg, tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "../support/serve.mjs";
import { bulkBody } from "./lib/loading.mjs";
import { DAY, HOUR, LOG_MAPPINGS, Logs, START } from "./lib/logs.mjs";
import { quantile } from "./lib/results.mjs";

const BULK_DOCS = 2000;
const ROUNDS = 5;
const docs = Number(parseArgs({ options: { docs: { type: "string", default: "1000000" } } }).values.docs);
const logs = new Logs(1, docs);
const during = (from, length) => ({ range: { "@timestamp": { gte: START + from, lt: START + from + length } } });
const SEARCHES = {
  "A time filter that misses": { query: { bool: { filter: [during(-2 * DAY, DAY), { term: { level: "ERROR" } }] } } },
  "One trace id": { query: { term: { trace: logs.doc(docs >> 1).trace } } },
  "The latest errors of an hour": {
    query: { bool: { filter: [during(3 * DAY, HOUR), { term: { level: "ERROR" } }] } },
    sort: { "@timestamp": "desc" },
  },
  "A word in a day": { query: { bool: { must: { match: { message: logs.words[200] } }, filter: during(DAY, DAY) } } },
  "Services per day, over all": {
    size: 0,
    aggs: {
      days: {
        date_histogram: { field: "@timestamp", fixed_interval: "1d" },
        aggs: { services: { terms: { field: "service" } } },
      },
    },
  },
};

const work = mkdtempSync(join(tmpdir(), "trawl-archive-"));
const node = await serve({ data: join(work, "data"), settings: { "path.repo": join(work, "repository") } });

async function call(method, path, body) {
  const payload = Buffer.isBuffer(body) ? body : JSON.stringify(body);
  const response = await fetch(node.url + path, {
    method,
    body: payload,
    headers: { "content-type": "application/json" },
  });
  const json = await response.json();
  if (!response.ok || json.errors) throw new Error(`${method} ${path}: ${JSON.stringify(json).slice(0, 500)}`);
  return json;
}

async function millisOf(...request) {
  const start = performance.now();
  await call(...request);
  return performance.now() - start;
}

function perDocument(...path) {
  const files = readdirSync(join(work, ...path), { recursive: true }).map((name) =>
    statSync(join(work, ...path, name)),
  );
  return Number((files.reduce((sum, file) => sum + (file.isFile() ? file.size : 0), 0) / docs).toFixed(2));
}

async function storedPerDocument() {
  const { segments } = (await call("GET", "/live/_segments")).indices.live.shards[0][0];
  return Number((Object.values(segments).reduce((sum, each) => sum + each.size_in_bytes, 0) / docs).toFixed(2));
}

async function fetchedMib() {
  const { nodes } = await call("GET", "/_searchable_snapshots/cache/stats");
  return Object.values(nodes)[0].shared_cache.bytes_written_in_bytes / 2 ** 20;
}

const mount = () => call("POST", "/_snapshot/r/s/_mount?wait_for_completion", { index: "live", renamed_index: "old" });

/** Each round mounts anew, so that no cache of the node holds anything of the index. */
async function measure(search) {
  const samples = { "first ms": [], "repeated ms": [], "local ms": [], "fetched MiB": [] };
  for (let round = 0; round < ROUNDS; round++) {
    await mount();
    const before = await fetchedMib();
    samples["local ms"].push(await millisOf("POST", "/live/_search", search));
    samples["first ms"].push(await millisOf("POST", "/old/_search", search));
    samples["repeated ms"].push(await millisOf("POST", "/old/_search", search));
    samples["fetched MiB"].push((await fetchedMib()) - before);
    await call("DELETE", "/old");
  }
  return Object.fromEntries(
    Object.entries(samples).map(([name, all]) => [name, Number(quantile(all, 0.5).toFixed(1))]),
  );
}

try {
  await call("PUT", "/live", { settings: { number_of_replicas: 0 }, mappings: LOG_MAPPINGS });
  for (let from = 0; from < docs; from += BULK_DOCS) {
    await call(
      "POST",
      "/live/_bulk",
      bulkBody(from, Math.min(docs, from + BULK_DOCS), (i) => [{ index: {} }, logs.doc(i)]),
    );
  }
  await call("POST", "/live/_refresh");
  const bytes = { hot: await storedPerDocument() };
  await call("PUT", "/live/_settings", { codec: "best_compression" });
  await call("POST", "/live/_forcemerge?max_num_segments=1");
  bytes.warm = await storedPerDocument();
  await call("PUT", "/_snapshot/r", { type: "fs", settings: { location: "r" } });
  await call("PUT", "/_snapshot/r/s?wait_for_completion", { indices: "live" });
  await mount();
  const { uuid } = (await call("GET", "/old/_settings")).old.settings.index;
  bytes["archive, in the repository"] = perDocument("repository");
  bytes["archive, on the node"] = perDocument("data", "indices", uuid);
  await call("DELETE", "/old");
  const times = {};
  for (const [name, search] of Object.entries(SEARCHES)) times[name] = await measure(search);
  console.log(
    `${docs} documents, ${cpus().length} x ${cpus()[0].model}, load ${loadavg()[0].toFixed(1)}. Bytes per document:`,
  );
  console.table(bytes);
  console.table(times);
} finally {
  await node.end();
  rmSync(work, { recursive: true, force: true });
}
