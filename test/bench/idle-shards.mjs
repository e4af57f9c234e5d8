// What idle shards cost one node, once written and searched, and after a restart:  npm run bench:idle-shards [-- --shards N]
import assert from "node:assert/strict";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { serve } from "../support/serve.mjs";
import { Connection, inParallel } from "./lib/http.mjs";
import { bulkBody, sendBulk } from "./lib/loading.mjs";
import { LOG_MAPPINGS, Logs } from "./lib/logs.mjs";
import { report } from "./lib/targets.mjs";
import { ProcessTree } from "./lib/usage.mjs";

const DOCS_PER_SHARD = 20;
/** Readers rest within 35 s, and a heap is compacted after a further 15 s without work. */
const REST_MILLIS = 65_000;
const CPU_SAMPLE_MILLIS = 3000;

const { values } = parseArgs({ options: { shards: { type: "string", default: "2000" } } });
const shardCount = Number(values.shards);
const data = fs.mkdtempSync(join(tmpdir(), "trawl-idle-"));
const start = () => serve({ data, settings: { "cluster.max_shards_per_node": shardCount } });

/** Each shard is an index of its own, with a mapping of its own: the costliest way to have them. */
async function fill({ url }, connection) {
  const logs = new Logs(1, shardCount * DOCS_PER_SHARD);
  await inParallel(url, 16, shardCount, async (each, i) => {
    await each.json("PUT", `/idle-${i}`, { settings: { number_of_replicas: 0 }, mappings: LOG_MAPPINGS });
    const bulk = bulkBody(i * DOCS_PER_SHARD, (i + 1) * DOCS_PER_SHARD, (doc) => [{ index: {} }, logs.doc(doc)]);
    await sendBulk(each, `idle-${i}`, bulk);
  });
  await connection.json("POST", "/_refresh");
  // A shard does this itself five minutes after its last write.
  await connection.json("POST", "/_flush");
}

async function searchAll(connection) {
  const body = { track_total_hits: true, aggs: { levels: { terms: { field: "level" } } } };
  const { hits, _shards } = await connection.json("POST", "/idle-*/_search", body);
  assert.deepEqual([hits.total.value, _shards.successful], [shardCount * DOCS_PER_SHARD, shardCount]);
}

function openShardFiles(pid) {
  return fs.readdirSync(`/proc/${pid}/fd`).filter((descriptor) => {
    try {
      return fs.readlinkSync(`/proc/${pid}/fd/${descriptor}`).startsWith(join(fs.realpathSync(data), "indices"));
    } catch {
      return false;
    }
  }).length;
}

async function measure({ pid }, connection, label) {
  await searchAll(connection);
  assert.ok(openShardFiles(pid) > 0, "the shards' files are not where they were looked for");
  await sleep(REST_MILLIS);
  const tree = new ProcessTree(pid);
  const cpu = tree.cpuSeconds();
  await sleep(CPU_SAMPLE_MILLIS);
  report(`${shardCount} idle shards, ${label}: resident memory`, tree.memory().rss, "MiB", 400);
  report("  open files of shards", openShardFiles(pid), "", 0);
  report("  CPU", (100_000 * (tree.cpuSeconds() - cpu)) / CPU_SAMPLE_MILLIS, "%");
  const { segments } = (await connection.json("GET", "/_stats/segments?filter_path=_all"))._all.total;
  report("  write buffers", segments.index_writer_memory_in_bytes + segments.version_map_memory_in_bytes, "bytes", 0);
  await searchAll(connection);
}

let node = await start();
let connection = new Connection(node.url);
try {
  await fill(node, connection);
  await measure(node, connection, "written and searched");
  connection.close();
  await node.end();
  const startedAt = performance.now();
  node = await start();
  connection = new Connection(node.url);
  await connection.json("GET", "/_cluster/health?wait_for_status=green&timeout=5m");
  report("starting until all are open", (performance.now() - startedAt) / 1000, "s");
  await measure(node, connection, "restarted and searched");
} finally {
  connection.close();
  await node.end("SIGKILL");
  fs.rmSync(data, { recursive: true });
}
