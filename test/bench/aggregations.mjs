// Whether aggregations cost what they return and what has changed, rather than the size of the index:
//   npm run bench:aggregations [-- --docs N]
import assert from "node:assert/strict";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { serve } from "../support/serve.mjs";
import { Spool, bulkBody, sendBulk } from "./lib/loading.mjs";
import { Random } from "./lib/random.mjs";
import { quantile } from "./lib/results.mjs";
import { Server } from "./lib/server.mjs";
import { report } from "./lib/targets.mjs";

const PAGE_SIZE = 500;
const PAGE_SAMPLES = 200;
const REFRESHES = 30;
const keyword = { type: "keyword" };
const MAPPINGS = { properties: { shop: keyword, product: keyword, customer: keyword, price: { type: "long" } } };
const SORT = ["shop", "product"];

const { values } = parseArgs({ options: { docs: { type: "string", default: "1000000" } } });
const docCount = Number(values.docs);

function sale(i) {
  const r = new Random(1, i);
  const doc = {
    shop: `shop-${r.int(0, 199)}`,
    product: `product-${r.int(0, 1999)}`,
    customer: r.hex(),
    price: r.int(1, 999),
  };
  return [{ index: {} }, doc];
}

const search = (body) => server.connection.send("POST", "/sales/_search?request_cache=false", { size: 0, ...body });

function page(after) {
  const composite = { size: PAGE_SIZE, after, sources: SORT.map((field) => ({ [field]: { terms: { field } } })) };
  return search({
    track_total_hits: false,
    aggs: { page: { composite, aggs: { total: { sum: { field: "price" } } } } },
  });
}

async function measurePaging() {
  const starts = [];
  let counted = 0;
  for (let after, buckets; buckets?.length !== 0;) {
    const start = after;
    ({ after_key: after, buckets } = JSON.parse((await page(start)).body).aggregations.page);
    if (buckets.length === PAGE_SIZE) starts.push(start);
    for (const { doc_count } of buckets) counted += doc_count;
  }
  assert.equal(counted, docCount);
  const places = [0, starts.length >> 1, starts.length - 1];
  const times = places.map(() => []);
  for (let i = 0; i < PAGE_SAMPLES; i++) {
    for (const [place, number] of places.entries()) times[place].push((await page(starts[number])).ms);
  }
  const [first, middle, last] = times.map((each) => quantile(each, 0.5));
  report(`composite on a sorted index, ${starts.length} full pages: the first`, first, "ms");
  report("  the middle one", middle, "ms");
  report("  the last", last, "ms");
  report("  the slower of the two, as a multiple of the first", Math.max(middle, last) / first, "", 1.5);
}

/** Few documents match, so that what is timed is the numbering of the field's terms. */
async function measureRefreshes() {
  const customers = async () =>
    (await search({ query: { term: { product: "product-7" } }, aggs: { top: { terms: { field: "customer" } } } })).ms;
  const fromNothing = await customers();
  const times = { refreshed: [], unchanged: [] };
  for (let i = 0; i < REFRESHES; i++) {
    await sendBulk(server.connection, "sales", bulkBody(docCount + 1000 * i, docCount + 1000 * (i + 1), sale));
    await server.json("POST", "/sales/_refresh");
    times.refreshed.push(await customers());
    times.unchanged.push(await customers());
  }
  const refreshed = quantile(times.refreshed, 0.5);
  report("terms of a field with a value for each document: the first search", fromNothing, "ms");
  report("  with nothing changed", quantile(times.unchanged, 0.5), "ms");
  report("  after a refresh that adds 1,000", refreshed, "ms");
  report("  that, as a share of the first", refreshed / fromNothing, "", 0.25);
}

const data = mkdtempSync(join(tmpdir(), "trawl-aggregations-"));
const node = await serve({ data });
const server = new Server("ours", { ours: node.url, shards: 1, replicas: 0, quietMs: 200, settleMs: 60_000 });
try {
  await server.create("sales", MAPPINGS, { "sort.field": SORT });
  const spool = Spool.of(docCount, sale);
  await spool.sendTo(server, "sales");
  spool.close();
  await server.commit("sales");
  await server.settle("sales");
  report("segments", (await server.stats("sales")).segments.count, "");
  await measurePaging();
  await measureRefreshes();
} finally {
  server.connection.close();
  await node.end("SIGKILL");
  rmSync(data, { recursive: true });
}
