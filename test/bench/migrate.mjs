// Loads the race's logs and dictionaries into a fresh OpenSearch, migrates them to a fresh Trawl with one kill on the
// way, and puts the race's searches to both. Exit status: 0 if every answer agrees.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { serve, TRAWL } from "../support/serve.mjs";
import { compare, expectEqual } from "./lib/check.mjs";
import { Spool } from "./lib/loading.mjs";
import { logOperations } from "./lib/logs-operations.mjs";
import { LOG_MAPPINGS, Logs } from "./lib/logs.mjs";
import { Random } from "./lib/random.mjs";
import { send } from "./lib/requests.mjs";
import { Server } from "./lib/server.mjs";
import { loadText, TEXT_MAPPINGS, textOperations } from "./lib/text.mjs";

const DEFAULTS = { docs: 1_000_000, "text-docs": 1e9, shards: 1, seed: 1, samples: 10, port: 9220, heap: "2g" };
/** The command is killed once the target has this share of the logs. */
const KILL_AT = 1 / 3;

const { values } = parseArgs({
  options: Object.fromEntries(
    Object.entries(DEFAULTS).map(([name, value]) => [name, { type: "string", default: `${value}` }]),
  ),
});
const [docs, textDocs, shards, seed, samples] = ["docs", "text-docs", "shards", "seed", "samples"].map((name) =>
  Number(values[name]),
);
const opensearch = (...args) =>
  execFileSync(join(import.meta.dirname, "opensearch"), [...args, "--port", values.port], {
    stdio: ["ignore", "ignore", "inherit"],
  });

async function load(peer, index, mappings, count, doc) {
  console.log(`Loading ${count} documents into ${index} of OpenSearch`);
  const spool = Spool.of(count, (i) => [{ index: { _id: String(i) } }, doc(i)]);
  await peer.create(index, mappings);
  await spool.sendTo(peer, index);
  await peer.commit(index);
  spool.close();
}

async function migrate(peer, ours, state) {
  const args = [TRAWL, "migrate", "--from", peer.url, "--to", ours.url, "--index", "race-*", "--state", state];
  const start = () => spawn(process.execPath, args, { stdio: "inherit" });
  const indexed = async () => (await ours.stats("race-logs"))?.indexing?.index_total ?? 0;
  const began = performance.now();
  const first = start();
  const ended = once(first, "close");
  while (first.exitCode === null && (await indexed()) < docs * KILL_AT) await sleep(20);
  first.kill("SIGKILL");
  expectEqual("the end of the first run", await ended, [null, "SIGKILL"]);
  console.log(`\nKilled with ${await indexed()} of ${docs} logs written`);
  expectEqual("the end of the second run", await once(start(), "close"), [0, null]);
  const seconds = (performance.now() - began) / 1000;
  console.log(`Both runs took ${seconds.toFixed(1)} s; ${(await indexed()) - docs} logs were written twice`);
}

/** Returns how many kinds of search got another answer. */
async function compareSearches(peer, ours, index, operations) {
  const ask = (body) => peer.json("POST", `/${index}/_search`, body);
  let wrong = 0;
  for (const { group, name, kind, draw } of operations) {
    const random = new Random(seed, group, name, "migrate");
    try {
      for (let i = 0; i < samples; i++) {
        const body = draw(random);
        const [a, b] = await Promise.all([ours, peer].map(({ connection }) => send[kind](connection, index, body)));
        for (const doubt of compare(kind, body, a.pages, b.pages)) await doubt(ask);
      }
    } catch (error) {
      wrong++;
      console.log(`WRONG ${group}/${name}: ${error.message}`);
    }
  }
  console.log(
    `${index}: ${operations.length - wrong} of ${operations.length} kinds of search agree, ${samples} requests each`,
  );
  return wrong;
}

// The children get the interrupt too; this process stays to clean up.
process.on("SIGINT", () => {});
opensearch("start", "--heap", values.heap);
const work = mkdtempSync(join(tmpdir(), "trawl-migrate-"));
let node;
let servers = [];
try {
  node = await serve({ data: join(work, "data") });
  const options = { ours: node.url, peer: `http://127.0.0.1:${values.port}`, shards, replicas: 0, keep: true };
  const [ours, peer] = (servers = ["ours", "peer"].map((side) => new Server(side, options)));
  await peer.alignScoring();
  const logs = new Logs(seed, docs);
  const text = loadText(seed, textDocs);
  await load(peer, "race-logs", LOG_MAPPINGS, logs.count, (i) => logs.doc(i));
  await load(peer, "race-text", TEXT_MAPPINGS, text.length, (i) => text[i]);
  await migrate(peer, ours, join(work, "state.json"));
  const wrongOnLogs = await compareSearches(peer, ours, "race-logs", logOperations(logs));
  const wrongOnText = await compareSearches(peer, ours, "race-text", textOperations(text));
  process.exitCode = wrongOnLogs + wrongOnText > 0 ? 1 : 0;
} finally {
  for (const server of servers) await server.close();
  await node?.end();
  opensearch("stop");
  rmSync(work, { recursive: true });
}
