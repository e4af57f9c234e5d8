/** A long, modest mix of good and bad requests. It fails unless memory and open files stay flat. Linux only. */
import { readdirSync, readFileSync, readlinkSync, rmSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { parseArgs } from "node:util";
import { eventually } from "../support/eventually.js";
import { createIndex, heldAccounts, MISHAPS, ORDINARY, readLedger } from "../support/mixed-load.js";
import { Random } from "../support/random.js";
import { startNode } from "../support/start-node.js";

const { values: options } = parseArgs({
  options: {
    minutes: { type: "string", default: "30" },
    rate: { type: "string", default: "20" },
    "limit-mb": { type: "string", default: "512" },
    seed: { type: "string", default: "1" },
  },
});
const [minutes, rate, limitMib, seed] = [options.minutes, options.rate, options["limit-mb"], options.seed].map(Number);
if (!(minutes >= 2 && minutes <= 24 * 60 && rate > 0 && rate <= 1000 && limitMib > 0)) {
  throw new Error("--minutes must be from 2 to 1440, and --rate from 1 to 1000 requests a second");
}

const MISHAP_SHARE = 0.1;
const MAX_IN_FLIGHT = 8;
/** A new index starts this often and the oldest goes, so that the data itself stays level. */
const [ROLL_MILLIS, LIVE_INDICES] = [10_000, 3];
const SAMPLE_MILLIS = 1000;
/** How much the last quarter's median may exceed the second's. The first is for warming up. */
const TOLERANCE = { residentMib: 20, ledgerMib: 5, openFiles: 15 };

type Sample = Record<keyof typeof TOLERANCE, number>;

const random = new Random(seed);
const node = await startNode({ settings: { "memory.limit": `${limitMib}mb` } });
const problems: string[] = [];
const samples: Sample[] = [];
const indices: { name: string; running: Set<Promise<unknown>> }[] = [];
const counts = { sent: 0, skipped: 0, indices: 0 };

const readProc = (file: string): string => readFileSync(`/proc/${node.pid}/${file}`, "utf8");
const statusMib = (key: string): number => Number(new RegExp(`${key}:\\s+(\\d+)`).exec(readProc("status"))![1]) / 1024;
const median = (values: number[]): number => values.sort((a, b) => a - b)[values.length >> 1];
const show = (sample: Sample): string =>
  `resident ${sample.residentMib.toFixed(0)} MiB, ledger ${sample.ledgerMib.toFixed(2)} MiB, ${sample.openFiles} files`;

async function measure(): Promise<Sample> {
  return {
    residentMib: statusMib("VmRSS"),
    ledgerMib: (await readLedger(node)).used_in_bytes / 2 ** 20,
    openFiles: readdirSync(`/proc/${node.pid}/fd`).length,
  };
}

async function repeat(millis: number, until: number, job: () => unknown): Promise<void> {
  for (let due = performance.now() + millis; due < until; due = Math.max(due + millis, performance.now())) {
    await sleep(due - performance.now());
    await job();
  }
}

async function deleteOldest(): Promise<void> {
  const { name, running } = indices.shift()!;
  await Promise.all(running);
  await node.request("DELETE", `/${name}`);
}

async function roll(): Promise<void> {
  const name = `soak-${counts.indices++}`;
  await createIndex(node, name, random, 1000);
  indices.push({ name, running: new Set() });
  if (indices.length > LIVE_INDICES) await deleteOldest();
}

function sendOne(): void {
  if (indices.reduce((sum, { running }) => sum + running.size, 0) >= MAX_IN_FLIGHT) return void counts.skipped++;
  const [what, step] = random.pick(Object.entries(random.chance(MISHAP_SHARE) ? MISHAPS : ORDINARY));
  // Not the oldest: an abandoned bulk that arrived after its deletion would create it again.
  const { name, running } = random.pick(indices.slice(1 - LIVE_INDICES));
  const sending = step(node, name, random)
    .catch((error: Error) => problems.push(`${what}: ${error.message}`))
    .finally(() => running.delete(sending));
  running.add(sending);
  counts.sent++;
}

function checkFlat(): void {
  const quarter = (number: number): Sample => {
    const part = samples.slice(((number - 1) * samples.length) / 4, (number * samples.length) / 4);
    const of = (key: keyof Sample): number => median(part.map((sample) => sample[key]));
    return { residentMib: of("residentMib"), ledgerMib: of("ledgerMib"), openFiles: of("openFiles") };
  };
  for (const number of [1, 2, 3, 4]) console.log(`quarter ${number}, medians: ${show(quarter(number))}`);
  for (const key of Object.keys(TOLERANCE) as (keyof Sample)[]) {
    const growth = quarter(4)[key] - quarter(2)[key];
    if (growth > TOLERANCE[key]) problems.push(`${key} grew by ${growth.toFixed(1)}`);
  }
}

/** Scrolls and tombstones must expire unaided. Only the caches may wait for the indices to go. */
async function checkIdle(idle: Sample): Promise<void> {
  const expectEmpty = (held: object): void => {
    if (Object.keys(held).length > 0) throw new Error(`the ledger still holds ${JSON.stringify(held)}`);
  };
  await eventually(async () => expectEmpty(heldAccounts(await readLedger(node))), SAMPLE_MILLIS);
  while (indices.length > 0) await deleteOldest();
  await eventually(async () => {
    const { ledgerMib } = await measure();
    if (ledgerMib > idle.ledgerMib) expectEmpty({ ledgerMib });
    const open = readdirSync(`/proc/${node.pid}/fd`).filter(isIndexFile);
    if (open.length > 0) throw new Error(`${open.length} files of deleted indices are still open`);
  }, 5 * SAMPLE_MILLIS);
}

function isIndexFile(descriptor: string): boolean {
  try {
    return readlinkSync(`/proc/${node.pid}/fd/${descriptor}`).includes("/indices/");
  } catch {
    return false;
  }
}

try {
  const idle = await measure();
  console.log(`idle: ${show(idle)}`);
  await roll();
  const until = performance.now() + minutes * 60_000;
  await Promise.all([
    repeat(1000 / rate, until, sendOne),
    repeat(ROLL_MILLIS, until, roll),
    repeat(SAMPLE_MILLIS, until, async () => {
      if (samples.push(await measure()) % 60 === 0) console.log(`${counts.sent} sent: ${show(samples.at(-1)!)}`);
    }),
  ]);
  await Promise.all(indices.flatMap(({ running }) => [...running]));
  const [userTicks, systemTicks] = readProc("stat").split(" ").slice(13, 15).map(Number);
  checkFlat();
  await checkIdle(idle).catch((error: Error) => problems.push(error.message));
  console.log(`idle again: ${show(await measure())}`);
  const cores = ((userTicks + systemTicks) / 100 / 60 / minutes).toFixed(2);
  console.log(`${JSON.stringify(counts)}, ${cores} cores, peak ${statusMib("VmHWM").toFixed(0)} MiB`);
  if (statusMib("VmHWM") >= limitMib) problems.push("the peak was over the limit");
  problems.push(...node.log.filter((line) => line.includes('"level":"error"')));
} finally {
  await node.stop();
  rmSync(node.data, { recursive: true });
}
for (const problem of problems.slice(0, 20)) console.log(`FAIL ${problem}`);
console.log(problems.length > 0 ? `${problems.length} problems` : "PASS");
process.exitCode = problems.length > 0 ? 1 : 0;
