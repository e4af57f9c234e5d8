// Floods and giant queries against nodes with `memory.limit=512mb`. See docs/overload.md.  npm run bench:stress -- --help
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { parseArgs } from "node:util";
import { Worker } from "node:worker_threads";
import { Client } from "./stress/client.js";
import { LARGE, LARGE_TRIALS } from "./stress/large-trials.js";
import { QUERY_TRIALS, SEARCHED } from "./stress/query-trials.js";
import { LIMIT_MIB, localCluster, runningCluster, singleNode, type Target } from "./stress/target.js";
import { TrialRecord, type Trial } from "./stress/trial.js";
import { CRASH_TRIAL, FLOODED, WRITE_TRIALS } from "./stress/write-trials.js";

const HELP = `usage: npm run bench:stress -- [--cluster | --url URL...] [--seconds 5] [--only TEXT...]
  --cluster       a master, two data nodes and two coordinators, in place of one node
  --url URL       a cluster of yours that is running; indices named stress-* are overwritten
  --user NAME     with --url; the password is read from TRAWL_PASSWORD
  --ca FILE       with --url; --servername NAME if the certificate does not name the URL's host
  --seconds N     how long each flood goes on sending
  --only TEXT     the trials whose names hold this
  --health-seconds N   what a health check may take, 1 unless the machine is busy with other work`;

const { values: options } = parseArgs({
  options: {
    cluster: { type: "boolean" },
    url: { type: "string", multiple: true },
    user: { type: "string" },
    ca: { type: "string" },
    servername: { type: "string" },
    seconds: { type: "string", default: "5" },
    only: { type: "string", multiple: true, default: [""] },
    "health-seconds": { type: "string", default: "1" },
    help: { type: "boolean" },
  },
});
const seconds = Number(options.seconds);
const healthSeconds = Number(options["health-seconds"]);
if (options.help || !(seconds > 0 && healthSeconds > 0) || (options.url && options.cluster)) {
  console.log(HELP);
  process.exit(options.help ? 0 : 2);
}

async function startTarget(): Promise<Target> {
  const { url, user, ca, servername, cluster } = options;
  if (!url) return cluster ? localCluster() : singleNode();
  const auth = user && `${user}:${process.env.TRAWL_PASSWORD ?? ""}`;
  const urls = url.map((each) => new URL(each).origin);
  return runningCluster({ urls, auth, ca: ca && readFileSync(ca, "utf8"), servername });
}

async function run(trial: Trial, target: Target, slowestCheck: () => Promise<number>): Promise<boolean> {
  const client = new Client(target.access);
  const record = new TrialRecord(client, target, seconds);
  await trial.prepare?.(client);
  await slowestCheck();
  const startedAt = performance.now();
  await trial.run(record).catch((error: unknown) => record.check(false, String(error).slice(0, 500)));
  const took = (performance.now() - startedAt) / 1000;
  const healthMillis = await slowestCheck();
  client.close();
  const peaks = [...(await target.peaks())];
  record.check(record.resets === 0, "some requests got no answer");
  const wasHealthy = trial.crashes === true || healthMillis < 1000 * healthSeconds;
  record.check(wasHealthy, `a health check failed or took ${healthSeconds} s`);
  for (const [name, mib] of peaks) record.check(mib < LIMIT_MIB, `${name} went over the limit`);

  const answers = [...record.answers].map(([status, count]) => `${count} x ${status}`).join(", ");
  const health = trial.crashes ? "" : `; slowest health check ${Math.round(healthMillis)} ms`;
  const lines = [
    `answers: ${answers || "not counted"}; ${record.resets} resets${health}`,
    `peak RSS in MiB: ${peaks.map(([name, mib]) => `${name} ${Math.round(mib)}`).join(", ")}`,
    ...record.notes,
    ...record.faults.map((fault) => `FAULT: ${fault}`),
  ];
  console.log(`${record.faults.length > 0 ? "FAILED" : "ok    "} ${trial.name} (${took.toFixed(1)} s)`);
  for (const line of lines) console.log(`         ${line}`);
  return record.faults.length === 0;
}

const target = await startTarget();
const probe = new Worker(new URL("stress/health-probe.mjs", import.meta.url), {
  workerData: target.access,
  execArgv: [],
});
try {
  const slowestCheck = async (): Promise<number> => {
    probe.postMessage(undefined);
    return (await once(probe, "message"))[0];
  };
  const all = [...WRITE_TRIALS, ...QUERY_TRIALS, ...LARGE_TRIALS, ...(target.crash ? [CRASH_TRIAL] : [])];
  const trials = all.filter(({ name }) => options.only.some((text) => name.includes(text)));
  await target.peaks();
  let passed = 0;
  for (const trial of trials) passed += Number(await run(trial, target, slowestCheck));
  const client = new Client(target.access);
  await client.ok("DELETE", `/${FLOODED},${SEARCHED},${LARGE}?ignore_unavailable=true`);
  client.close();
  console.log(`\n${passed} of ${trials.length} trials passed.`);
  console.log("`npm run bench:failover` kills and pauses the nodes of a cluster, and audits the writes.");
  process.exitCode = passed === trials.length && passed > 0 ? 0 : 1;
} finally {
  await probe.terminate();
  await target.close();
}
