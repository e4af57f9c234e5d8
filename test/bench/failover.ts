// How long writes wait when a node is lost, and how long a restarted node takes to catch up. Every trial runs the
// workload and the checks of test/cluster. Run it on a quiet machine:  npm run bench:failover [-- --trials N]
import { randomInt } from "node:crypto";
import { availableParallelism, cpus } from "node:os";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { rollingRestart } from "../cluster/harness/rolling-restart.js";
import { Workload } from "../cluster/harness/workload.js";
import { putEtcdOnPath } from "../support/install-etcd.mjs";
import { startCluster, type TestCluster } from "../support/start-cluster.js";

interface Fault {
  readonly name: string;
  readonly trials: number;
  readonly how: "kill" | "freeze";
  readonly of: readonly ("primary" | "master")[];
  readonly target?: Target;
}

/** In seconds. */
interface Target {
  readonly each: number;
  readonly median?: number;
}

const FAULTS: readonly Fault[] = [
  { name: "kill -9 of a primary's node", trials: 7, how: "kill", of: ["primary"], target: { each: 1, median: 0.3 } },
  { name: "SIGSTOP of a primary's node", trials: 3, how: "freeze", of: ["primary"], target: { each: 8 } },
  { name: "kill -9 of the master and its etcd", trials: 2, how: "kill", of: ["master"] },
  { name: "SIGSTOP of the master and its etcd", trials: 2, how: "freeze", of: ["master"] },
  { name: "kill -9 of both master and primary", trials: 2, how: "kill", of: ["master", "primary"] },
];

/** Runs `action` under load on a new index. A failed request, a loss or a difference between copies ends the run. */
async function underLoad<T>(cluster: TestCluster, action: (workload: Workload) => Promise<T>): Promise<T> {
  const workload = await Workload.start(cluster, "failover", { settings: { number_of_shards: 3 } });
  try {
    const result = await action(workload);
    await workload.verify();
    if (workload.failures.length > 0) throw new Error(`requests failed:\n${workload.failures.slice(0, 10).join("\n")}`);
    await cluster.ok("DELETE", "/failover");
    return result;
  } finally {
    void workload.stop();
  }
}

async function writeGapMillis(cluster: TestCluster, workload: Workload, { how, of }: Fault): Promise<number> {
  const [master, primary] = [await cluster.master(), await cluster.primaryNode(workload.index)];
  const processes = { master: [cluster.node(master), cluster.etcd(master)], primary: [cluster.node(primary)] };
  const victims = of.flatMap((role) => processes[role]);
  await cluster.etcdHealthy();
  // So that faults do not fall in step with the heartbeats.
  await sleep(randomInt(1000));

  const since = performance.now();
  await Promise.all(victims.map((victim) => victim[how]()));
  for (const role of of) await cluster.left({ master, primary }[role]);
  await workload.progress();
  const gap = workload.longestWriteGapMillis(since);

  await Promise.all(victims.map((victim) => victim[how === "kill" ? "start" : "thaw"]()));
  await cluster.green();
  return gap;
}

function summarize(millis: readonly number[], target?: Target) {
  const seconds = millis.map((each) => each / 1000).toSorted((a, b) => a - b);
  const median = (seconds[(seconds.length - 1) >> 1] + seconds[seconds.length >> 1]) / 2;
  const worst = seconds.at(-1)!;
  const met = !target || (worst < target.each && median < (target.median ?? Infinity));
  const wanted = target ? `each < ${target.each}${target.median ? `, median < ${target.median}` : ""}` : "";
  return {
    met,
    cells: [seconds.length, median.toFixed(2), worst.toFixed(2), wanted, target ? (met ? "met" : "MISSED") : ""],
  };
}

function printRow(name: string, cells: readonly (string | number)[]): void {
  const widths = [8, 10, 9, 24, 0];
  console.log((name.padEnd(48) + cells.map((cell, i) => String(cell).padEnd(widths[i])).join("")).trimEnd());
}

function report(name: string, millis: readonly number[], target?: Target): void {
  const { met, cells } = summarize(millis, target);
  printRow(name, cells);
  if (!met) process.exitCode = 1;
}

const { values } = parseArgs({ options: { trials: { type: "string" } } });
if (values.trials !== undefined && !/^[1-9]\d*$/.test(values.trials)) throw new Error("--trials takes a number from 1");

putEtcdOnPath();
const cluster = await startCluster({ masters: 3, hot: 3, coordinators: 2 });
try {
  console.log(`3 masters, 3 data nodes and 2 coordinators on ${availableParallelism()} cores of ${cpus()[0].model}\n`);
  printRow("", ["trials", "median s", "worst s", "target", ""]);
  for (const fault of FAULTS) {
    const gaps: number[] = [];
    while (gaps.length < Number(values.trials ?? fault.trials)) {
      gaps.push(await underLoad(cluster, (workload) => writeGapMillis(cluster, workload, fault)));
    }
    report(`write gap: ${fault.name}`, gaps, fault.target);
  }
  const { millisToSync, moves } = await underLoad(cluster, (workload) => rollingRestart(cluster, workload));
  if (moves.length > 0) throw new Error(`the rolling restart moved shards: ${moves.join(", ")}`);
  for (const [name, millis] of millisToSync) report(`rolling restart: ${name} back in sync`, [millis], { each: 10 });
  console.log("\nNo request failed, no acknowledged write was lost or doubled, and all copies were identical.");
} catch (error) {
  console.error(cluster.recentLogs());
  throw error;
} finally {
  await cluster.close();
}
