// Starts a fresh Trawl and a fresh OpenSearch, races them, and stops both. Other arguments go to race.mjs.
//
//   -E name=value   a setting for Trawl; may be repeated
//   --restart       afterwards, times a restart of Trawl with the race's indices; --large implies it
//   --alone         leaves OpenSearch out, as for a profile
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { run, serve } from "../support/serve.mjs";
import { Connection } from "./lib/http.mjs";
import { CLUSTER_NODES, serveCluster } from "./lib/our-cluster.mjs";
import { report, reportAtLeast } from "./lib/targets.mjs";

const PEER_PORT = Number(process.env.RACE_PORT ?? 9210);
const SEARCH_GROUPS = ["logs-filter", "logs-sort", "logs-aggs", "throughput", "under-ingest"];

const args = process.argv.slice(2);
/** Takes an argument, and so many values after it, out of those for the race. */
const take = (name, values = 0) =>
  args.includes(name) ? args.splice(args.indexOf(name), 1 + values).at(-1) : undefined;
const settings = {};
for (let setting; (setting = take("-E", 1));) settings[setting.split("=")[0]] = setting.slice(setting.indexOf("=") + 1);
const out = take("--out", 1) ?? join(tmpdir(), "race-result.json");
const [isCluster, isLarge, isAlone] = [args.includes("--cluster"), args.includes("--large"), take("--alone")];
const restarts = (take("--restart") || isLarge) && !isCluster;
const nodeCount = isCluster ? CLUSTER_NODES : 1;

const peer = (...command) =>
  execFileSync(join(import.meta.dirname, "opensearch"), [...command, "--port", String(PEER_PORT)], {
    encoding: "utf8",
    stdio: ["ignore", "pipe", "inherit"],
  }).trim();

function peerArguments() {
  const urls = Array.from({ length: nodeCount }, (_, i) => `http://127.0.0.1:${PEER_PORT + i}`);
  return ["--peer", urls.join(), "--peer-pid", peer("pid"), "--peer-data", peer("dir")];
}

async function countDocuments({ url }) {
  const connection = new Connection(url);
  try {
    await connection.json("GET", "/_cluster/health?wait_for_status=green&timeout=5m");
    await connection.json("POST", "/race-*/_refresh");
    return (await connection.json("GET", "/race-*/_count")).count;
  } finally {
    connection.close();
  }
}

async function timeRestart() {
  const before = await countDocuments(ours);
  const signalled = performance.now();
  await ours.end();
  const stopped = performance.now();
  ours = await serve({ data, settings });
  const after = await countDocuments(ours);
  const answered = performance.now();
  if (after !== before) throw new Error(`${before} documents before the restart, and ${after} after it`);
  report(`a restart with ${after} documents: stopping`, (stopped - signalled) / 1000, "s");
  report("  starting, until a search has counted them all", (answered - stopped) / 1000, "s");
  report("  both", (answered - signalled) / 1000, "s", 3);
}

function checkTargets({ rows, groups }) {
  const rateOf = (name) => rows.find((row) => row.group === "ingest" && row.name === name)?.ours?.median;
  if (isLarge)
    reportAtLeast(
      "ingest rate, as a share of that for the first tenth",
      rateOf("logs") / rateOf("logs-baseline"),
      "",
      0.8,
    );
  const wanted = isCluster ? ["ingest-cpu", "throughput"] : isLarge ? SEARCH_GROUPS : [];
  for (const name of isAlone ? [] : wanted)
    reportAtLeast(`${name}, against OpenSearch`, groups[name]?.ratio, "times", 1);
}

// The race gets the interrupt too; this process stays to clean up.
process.on("SIGINT", () => {});
if (!isAlone) peer("start", "--nodes", String(nodeCount));
const data = mkdtempSync(join(tmpdir(), "trawl-bench-"));
let ours;
try {
  ours = isCluster
    ? await serveCluster({ data, settings, firstPort: PEER_PORT + 10 })
    : await serve({ data, settings });
  rmSync(out, { force: true });
  const status = await run(process.execPath, [
    join(import.meta.dirname, "race.mjs"),
    ...["--ours", ours.url, "--ours-pid", String(ours.pid), "--ours-data", isCluster ? join(data, "nodes") : data],
    ...(isAlone ? [] : peerArguments()),
    ...(restarts ? ["--keep"] : []),
    ...["--out", out, ...args],
  ]);
  process.exitCode = status ?? 2;
  if ((status === 0 || status === 1) && !args.includes("--help")) {
    checkTargets(JSON.parse(readFileSync(out, "utf8")));
    if (restarts) await timeRestart();
  }
} finally {
  await ours?.end();
  if (!isAlone) peer("stop");
  rmSync(data, { recursive: true });
}
