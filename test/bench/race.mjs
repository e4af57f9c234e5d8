#!/usr/bin/env node
// Races two Elasticsearch-compatible servers on the same data and checks that they agree. See README.md.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { Results, formatTable } from "./lib/results.mjs";
import { Server } from "./lib/server.mjs";
import { TRACKS, recordMemory, warmUpWrites } from "./lib/tracks.mjs";

const USAGE = `usage: race.mjs --ours URL --peer URL [options]     (either URL may be left out)

  For a cluster, each URL and PID is a list with commas.
  --ours-pid, --peer-pid PID     measure those process trees' CPU and memory
  --ours-data, --peer-data DIR   measure disk use there rather than ask _stats
  --quick                        small and short: checks the answers; the timings mean little
  --cluster                      for clusters: three shards with a replica each; one load of logs, and throughput
  --large                        ten million logs, after a million into ours alone; shorter searches
  --seed N                       seeds documents and queries (1)
  --docs N                       log documents (1000000)
  --ingest-docs N                documents per ingest round (a fifth of --docs, at most 1000000)
  --text-docs N                  at most this many dictionary entries (all)
  --shards N                     primary shards (1)
  --tracks LIST                  some of logs,text,ingest,cluster (the first three)
  --only REGEX                   only the searches whose group/name matches
  --samples N                    most timed requests per search (300)
  --warmup-ms N, --measure-ms N  time per search and server (2400, 2000)
  --force-merge ours|peer|both   merge to one segment after loading
  --keep                         leave the race-* indices behind
  --out FILE                     the JSON result (race-result.json in the temporary directory)

Exit status: 0 if no row is WRONG or MISSING, 1 if one is, 2 if the race could not be run.`;

const FULL = {
  seed: 1,
  shards: 1,
  replicas: 0,
  tracks: "logs,text,ingest",
  docs: 1_000_000,
  textDocs: 1e9,
  warmupDocs: 40_000,
  rounds: 6,
  samples: 300,
  minPerRound: 5,
  measureMs: 2000,
  warmupMs: 2400,
  warmupRequests: 3000,
  loadRounds: 2,
  throughputRequests: 3000,
  mixWarmupMs: 0,
  mixWarmupRequests: 0,
  singles: 1200,
  liveMs: 8000,
  quietMs: 500,
  settleMs: 600_000,
};
const CLUSTER = {
  shards: 3,
  replicas: 1,
  tracks: "cluster",
  docs: 400_000,
  warmupDocs: 60_000,
  loadRounds: 3,
  throughputRequests: 2000,
  mixWarmupMs: 60_000,
  mixWarmupRequests: 40_000,
};
const LARGE = {
  tracks: "logs",
  docs: 10_000_000,
  baselineDocs: 1_000_000,
  rounds: 4,
  minPerRound: 3,
  measureMs: 400,
  warmupMs: 750,
  throughputRequests: 1000,
  singles: 400,
  liveMs: 4000,
};
const QUICK = {
  docs: 12_000,
  ingestDocs: 2000,
  textDocs: 6000,
  warmupDocs: 1000,
  rounds: 2,
  samples: 6,
  minPerRound: 1,
  measureMs: 60,
  warmupMs: 15,
  loadRounds: 1,
  throughputRequests: 70,
  mixWarmupMs: 50,
  singles: 20,
  liveMs: 800,
  quietMs: 50,
  settleMs: 200,
};
const NUMBERS = ["seed", "docs", "ingest-docs", "text-docs", "shards", "samples", "warmup-ms", "measure-ms"];
const PIDS = ["ours-pid", "peer-pid"];
const STRINGS = ["ours", "peer", "ours-data", "peer-data", "tracks", "only", "force-merge", "out"];
const FLAGS = ["quick", "cluster", "large", "keep", "help"];

function readOptions() {
  const typed = (names, type) => names.map((name) => [name, { type }]);
  const { values } = parseArgs({
    options: Object.fromEntries([...typed([...NUMBERS, ...PIDS, ...STRINGS], "string"), ...typed(FLAGS, "boolean")]),
  });
  const presets = { ...FULL, ...(values.cluster && CLUSTER), ...(values.large && LARGE), ...(values.quick && QUICK) };
  const options = { ...presets, out: path.join(os.tmpdir(), "race-result.json") };
  const number = (name, text) => {
    if (!/^[1-9]\d*$/.test(text)) throw new Error(`--${name} takes a positive whole number`);
    return Number(text);
  };
  for (const [name, value] of Object.entries(values)) {
    const key = name.replace(/-(.)/g, (_, letter) => letter.toUpperCase());
    if (PIDS.includes(name)) options[key] = value.split(",").map((pid) => number(name, pid));
    else options[key] = NUMBERS.includes(name) ? number(name, value) : value;
  }
  if (options.help) return options;
  options.ingestDocs ??= Math.min(1_000_000, Math.ceil(options.docs / 5));
  options.baselineDocs &&= Math.min(options.baselineDocs, Math.ceil(options.docs / 10));
  options.tracks = options.tracks.split(",");
  options.only = new RegExp(options.only ?? "");
  const urls = [options.ours, options.peer].filter(Boolean);
  if (!urls.length) throw new Error(`no server given\n\n${USAGE}`);
  if (!urls.every((url) => url.startsWith("http://"))) throw new Error("URLs must begin with http://");
  if (options.ours === options.peer) throw new Error("--ours and --peer must be different servers");
  if (urls.length === 2 && !options.oursPid !== !options.peerPid)
    throw new Error("give both pids or neither: a pid makes the load timing stricter");
  if (!options.tracks.every((track) => Object.hasOwn(TRACKS, track)))
    throw new Error(`--tracks takes some of ${Object.keys(TRACKS)}`);
  if (![undefined, "ours", "peer", "both"].includes(options.forceMerge))
    throw new Error("--force-merge takes ours, peer or both");
  fs.accessSync(path.dirname(options.out), fs.constants.W_OK);
  return options;
}

async function run(options) {
  const started = new Date();
  const seconds = () => Math.round((Date.now() - started) / 1000);
  const servers = ["ours", "peer"].filter((side) => options[side]).map((side) => new Server(side, options));
  const race = {
    options,
    servers,
    results: new Results(),
    progress: (text) => console.error(`[${seconds()} s] ${text}`),
  };
  const machine = {
    cpu: os.cpus()[0]?.model,
    cores: os.availableParallelism(),
    memoryGiB: os.totalmem() / 2 ** 30,
    loadAtStart: os.loadavg()[0],
    node: process.version,
  };
  const described = {};
  const sampler = setInterval(() => servers.forEach((server) => server.process?.memory()), 250);
  try {
    await recordMemory(race, "idle");
    for (const server of servers) {
      const { version } = await server.json("GET", "/");
      described[server.side] = { url: server.url, version, similarity: await server.alignScoring() };
      race.progress(
        `${server.side}: ${version?.distribution ?? "version"} ${version?.number}, similarity ${described[server.side].similarity}`,
      );
    }
    await warmUpWrites(race);
    for (const track of options.tracks) {
      await TRACKS[track](race).catch((error) => race.results.row(track, "track", "").fail({ side: "race" }, error));
    }
    await recordMemory(race, "peak");
  } finally {
    clearInterval(sampler);
    for (const server of servers) await server.close();
  }
  return {
    format: 1,
    started,
    seconds: seconds(),
    options: { ...options, only: options.only.source },
    machine,
    servers: described,
    ...race.results.summarize(),
  };
}

try {
  const options = readOptions();
  if (options.help) {
    console.log(USAGE);
  } else {
    const result = await run(options);
    console.log(`${formatTable(result)}\nTook ${result.seconds} s. The full result is in ${options.out}`);
    fs.writeFileSync(options.out, `${JSON.stringify(result, null, 1)}\n`);
    process.exitCode = result.wrong || result.missing ? 1 : 0;
  }
} catch (error) {
  console.error(`race: ${error.message}`);
  process.exitCode = 2;
}
