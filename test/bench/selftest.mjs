#!/usr/bin/env node
// Shows that the checks can fail. Runs a quick race between two sound servers with a lying proxy in
// front of the first, and expects exactly the rows it lied about to be WRONG or MISSING.
//
//   selftest.mjs URL URL
import { spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import http from "node:http";
import os from "node:os";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { fileURLToPath } from "node:url";

const aggregation = (reply) => Object.values(reply.aggregations)[0];
const firstHit = (reply) => reply.hits.hits[0] ?? {};

/** [row, expected status, what is done, pattern of "METHOD path body", change to the reply] */
const LIES = [
  ["logs-filter/term-host", "WRONG", "drops a hit", /"term":\{"host.name"/, (r) => r.hits.hits.pop()],
  [
    "logs-filter/count-filtered",
    "WRONG",
    "adds one to the total",
    /"term":\{"level":"\w+"\}\},\{"range":\{"http.bytes":\{"gte":\d+\}\}\}\]\}\}\}$/,
    (r) => r.hits.total.value++,
  ],
  [
    "logs-filter/terms-list",
    "WRONG",
    "alters a source",
    /"terms":\{"http.url"/,
    (r) => firstHit(r)._source.http.bytes++,
  ],
  [
    "logs-filter/range-number",
    "WRONG",
    "passes off a stranger as a tie",
    /\{"query":\{"range":\{"http.bytes"/,
    (r) => {
      firstHit(r)._id = "stranger";
    },
  ],
  ["logs-filter/range-ip", "OK", "reorders ties", /"client.ip"/, (r) => r.hits.hits.reverse()],
  ["logs-sort/keyword", "WRONG", "reverses the order", /"sort":\[\{"http.url"/, (r) => r.hits.hits.reverse()],
  ["logs-sort/scroll", "WRONG", "loses a document", /^POST \/_search\/scroll/, (r) => r.hits.hits.pop()],
  [
    "logs-aggs/terms-high",
    "WRONG",
    "changes a bucket",
    /"field":"http.url"/,
    (r) => aggregation(r).buckets.at(-1).doc_count++,
  ],
  [
    "logs-aggs/hourly-all",
    "WRONG",
    "drops the last bucket",
    /"calendar_interval":"hour"/,
    (r) => aggregation(r).buckets.pop(),
  ],
  [
    "logs-aggs/terms-of-terms",
    "WRONG",
    "changes a nested mean by 0.01%",
    /"avg"/,
    (r) => {
      aggregation(r).buckets[0].services.buckets[0].mean.value *= 1.0001;
    },
  ],
  [
    "logs-aggs/cardinality-high",
    "WRONG",
    "is 10% high",
    /"client.user"/,
    (r) => {
      aggregation(r).value *= 1.1;
    },
  ],
  [
    "logs-aggs/percentiles",
    "WRONG",
    "puts the median 10% high",
    /"percentiles"/,
    (r) => {
      aggregation(r).values["50.0"] *= 1.1;
    },
  ],
  [
    "text-top10/phrase-slop",
    "WRONG",
    "leaves k1 + 1 out of a score",
    /"slop":2/,
    (r) => {
      firstHit(r)._score /= 2.2;
    },
  ],
  [
    "text-top10/highlight-snippets",
    "WRONG",
    "invents a snippet",
    /"fragment_size"/,
    (r) => {
      firstHit(r).highlight.body = ["<em>made</em> up"];
    },
  ],
  ["single-document/get", "WRONG", "returns another document", /^GET \/race-logs\/_doc/, (r) => r._source.seq++],
];
/** The same, for requests that never reach the server. */
const REFUSALS = [
  ["text-top10/fuzzy", "MISSING", "answers 400", /"fuzzy"/, (response) => response.writeHead(400).end("{}")],
  ["text-top10/prefix", "MISSING", "hangs up", /"prefix"/, (response) => response.destroy()],
  [
    "ingest/updates",
    "WRONG",
    "acknowledges updates and forgets them",
    /race-ingest\/_bulk \{"update"/,
    (response) => response.end('{"errors":false}'),
  ],
];

const [ours, peer] = process.argv.slice(2);
if (!peer) {
  console.error("usage: selftest.mjs URL URL");
  process.exit(2);
}

async function relay(request, response) {
  const body = await buffer(request);
  const matching = (list) =>
    list.find(([, , , pattern]) => pattern.test(`${request.method} ${request.url} ${body.subarray(0, 2000)}`))?.[4];
  if (matching(REFUSALS)) return matching(REFUSALS)(response);
  const [upstream] = await once(
    http.request(ours + request.url, { method: request.method, headers: request.headers }).end(body),
    "response",
  );
  const reply = JSON.parse(await buffer(upstream));
  matching(LIES)?.(reply);
  return response.writeHead(upstream.statusCode).end(JSON.stringify(reply));
}

const proxy = http.createServer((request, response) =>
  relay(request, response).catch((error) => response.writeHead(502).end(error.message)),
);
await once(proxy.listen(Number(process.env.PORT ?? 9219), "127.0.0.1"), "listening");
const dir = fs.mkdtempSync(path.join(os.tmpdir(), "race-selftest-"));
const out = path.join(dir, "result.json");
const race = fileURLToPath(new URL("race.mjs", import.meta.url));
const args = [race, "--quick", "--ours", `http://127.0.0.1:${proxy.address().port}`, "--peer", peer, "--out", out];
const [exitCode] = await once(spawn(process.execPath, args, { stdio: ["ignore", "ignore", "inherit"] }), "exit");
proxy.close();
const rows = exitCode === 1 ? JSON.parse(fs.readFileSync(out)).rows : [];
fs.rmSync(dir, { recursive: true });

const expectations = new Map([...LIES, ...REFUSALS].map(([name, status, deed]) => [name, { status, deed }]));
expectations.set("ingest-cpu/updates", expectations.get("ingest/updates"));
let failures = 0;
for (const row of rows) {
  const name = `${row.group}/${row.name}`;
  const { status = "OK", deed } = expectations.get(name) ?? {};
  expectations.delete(name);
  const good = row.status === status && (row.ratio !== null) === (status === "OK");
  if (!good) failures++;
  if (deed || !good)
    console.log(
      `${good ? "ok  " : "FAIL"} ${name}: ${deed ?? "is honest"} -> ${row.status}  ${row.notes.at(-1)?.slice(0, 90) ?? ""}`,
    );
}
for (const name of expectations.keys()) console.log(`FAIL ${name}: no such row`);
failures += expectations.size;
console.log(failures ? `${failures} failures` : `all ${rows.length} rows as expected`);
process.exitCode = failures ? 1 : 0;
