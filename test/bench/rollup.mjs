// How many times smaller a day of per-second metrics is as hourly rows. Sizes do not depend on the machine's load.
//   npm run bench:rollup [-- --series N]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "../support/serve.mjs";
import { bulkBody } from "./lib/loading.mjs";

const SECONDS = 86_400;
const BULK_DOCS = 5000;
const START = Date.parse("2030-01-01T00:00:00Z");
const series = Number(parseArgs({ options: { series: { type: "string", default: "4" } } }).values.series);
const metric = (type, kind) => ({ type, time_series_metric: kind });
const INDEX = {
  settings: { mode: "time_series", routing_path: "host", number_of_replicas: 0, refresh_interval: -1 },
  mappings: {
    properties: {
      host: { type: "keyword", time_series_dimension: true },
      cpu: metric("double", "gauge"),
      memory: metric("long", "gauge"),
      sent: metric("long", "counter"),
      version: { type: "keyword" },
    },
  },
};

let seed = 1;
const random = () => (seed = (seed * 48_271) % 2_147_483_647) / 2_147_483_647;
const hosts = Array.from({ length: series }, (_, i) => ({ host: `web-${i}`, cpu: 50, memory: 2 ** 32, sent: 0 }));

/** The gauges wander, and the counter grows. */
function sample(i) {
  const host = hosts[i % series];
  host.cpu = Math.min(100, Math.max(0, Math.round(100 * (host.cpu + 2 * random() - 1)) / 100));
  host.memory += 4096 * Math.round(200 * random() - 100);
  host.sent += Math.round(50_000 * random());
  return { "@timestamp": new Date(START + 1000 * Math.floor(i / series)).toISOString(), ...host, version: "1.4.2" };
}

const data = mkdtempSync(join(tmpdir(), "trawl-rollup-"));
const node = await serve({ data });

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

async function measure(name) {
  await call("POST", `/${name}/_forcemerge?max_num_segments=1`);
  await call("POST", `/${name}/_refresh`);
  const segments = Object.values((await call("GET", `/${name}/_segments`)).indices[name].shards[0][0].segments);
  const total = (key) => segments.reduce((sum, segment) => sum + segment[key], 0);
  return { documents: total("num_docs"), bytes: total("size_in_bytes") };
}

async function hourlyAnswers(name) {
  const metrics = {
    memory: { stats: { field: "memory" } },
    cpu: { max: { field: "cpu" } },
    sent: { max: { field: "sent" } },
  };
  const hours = { date_histogram: { field: "@timestamp", fixed_interval: "1h" }, aggs: metrics };
  const aggs = { hosts: { terms: { field: "host", size: series }, aggs: { hours } } };
  return (await call("POST", `/${name}/_search`, { size: 0, aggs })).aggregations;
}

try {
  await call("PUT", "/raw", INDEX);
  const docs = series * SECONDS;
  for (let from = 0; from < docs; from += BULK_DOCS) {
    const body = bulkBody(from, Math.min(docs, from + BULK_DOCS), (i) => [{ create: {} }, sample(i)]);
    await call("POST", "/raw/_bulk?filter_path=errors", body);
  }
  await call("POST", "/raw/_refresh");
  const raw = await measure("raw");
  await call("PUT", "/raw/_block/write");
  await call("POST", "/raw/_downsample/hourly", { fixed_interval: "1h" });
  const hourly = await measure("hourly");
  assert.deepEqual(await hourlyAnswers("hourly"), await hourlyAnswers("raw"));
  console.table({ raw, hourly });
  console.log(
    `The hourly index is ${Math.floor(raw.bytes / hourly.bytes)} times smaller, and gives the same hourly answers.`,
  );
} finally {
  await node.end();
  rmSync(data, { recursive: true, force: true });
}
