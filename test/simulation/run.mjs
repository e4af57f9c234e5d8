// Runs whole clusters under faults. See docs/simulation.md.
//
//   run.mjs                          the quick set, replays and the planted bugs
//   run.mjs --seeds N [--from K]     N seeds, from K or 1
//   run.mjs --seed S [--messages]    one seed, with its trace
//   run.mjs --bug TEXT [--seed S]    the planted bugs whose names contain TEXT
//   run.mjs ... --only PATTERN       only the faults and plots whose names match
//   run.mjs --lifecycle ...          with --seeds or --seed: a lifecycle policy under crashes
//   run.mjs --rollup ...             likewise: a policy that rolls a time series up
import { register } from "node:module";
import { parseArgs } from "node:util";
import { PLANTED_BUGS } from "./planted-bugs.mjs";

const QUICK_SEEDS = 150;
const QUICK_LIFECYCLE_SEEDS = 15;
const QUICK_ROLLUP_SEEDS = 5;
const REPLAYED_SEEDS = 10;
/** For reaching a situation or catching a bug. Any change to the code deals the seeds anew, so there is room to spare. */
const MOST_SEEDS_TO_SEARCH = 1000;
const PROGRESS_SEEDS = 250;
/** A scratch vector of the engine grows once, and stays. */
const MAX_HEAP_GROWTH_BYTES = 2 ** 20;

const text = { type: "string" };
const { values: options } = parseArgs({
  options: {
    seeds: text,
    from: text,
    seed: text,
    bug: text,
    only: text,
    messages: { type: "boolean" },
    lifecycle: { type: "boolean" },
    rollup: { type: "boolean" },
  },
});
for (const name of ["seeds", "from", "seed"]) {
  if (/^[1-9]\d*$/.test(options[name] ?? "1")) continue;
  console.error(`--${name} takes a whole number from 1`);
  process.exit(2);
}
const isQuickSet = Object.keys(options).length === 0;
const bugs = Object.keys(PLANTED_BUGS).filter(
  (name) => isQuickSet || (options.bug !== undefined && name.includes(options.bug)),
);

register("./hooks.mjs", import.meta.url, { data: { plantsBugs: bugs.length > 0 } });
const { runSeed: runWith, TROUBLES } = await import("./run-seed.js");
const { runLifecycleSeed } = await import("./run-lifecycle.js");
const { runRollupSeed } = await import("./run-rollup.js");
const { SITUATIONS } = await import("./checks/situations.js");
const { allocatedBytes } = await import("../../node/kernels/heap.js");

const troubleNames = TROUBLES.filter((name) => new RegExp(options.only ?? "").test(name));

function runSeed(seed, traceOptions) {
  return runWith(seed, { troubleNames, ...traceOptions });
}

function fail(message) {
  console.log(`FAILED ${message}`);
  process.exitCode = 1;
}

function describe({ rule, details }) {
  return `"${rule}": ${details}`;
}

async function replay(seed) {
  globalThis.plantedBug = bugs[0];
  const { violation, hash, steps } = await runSeed(seed, { print: console.log, showsMessages: options.messages });
  console.log(`seed ${seed}: ${steps} steps, trace hash ${hash.toString(16)}`);
  if (violation) fail(describe(violation));
}

/** Returns the results' hashes, and how many seeds have reached each situation. */
async function runSeeds(from, count) {
  const [startedAt, heapBytes] = [process.cpuUsage(), allocatedBytes()];
  let passed = 0;
  const totals = { steps: 0, simulatedMillis: 0, acknowledgedWrites: 0 };
  const hashes = new Map();
  const reached = new Map(SITUATIONS.map((situation) => [situation, 0]));
  const isSearching = () => isQuickSet && hashes.size < MOST_SEEDS_TO_SEARCH && [...reached.values()].includes(0);
  for (let seed = from; seed < from + count || isSearching(); seed++) {
    const result = await runSeed(seed);
    if (result.violation) fail(`seed ${seed} ${describe(result.violation)}`);
    else passed++;
    for (const key of Object.keys(totals)) totals[key] += result[key];
    for (const situation of result.reached.keys()) reached.set(situation, (reached.get(situation) ?? 0) + 1);
    if (hashes.set(seed, result.hash).size % PROGRESS_SEEDS === 0)
      console.log(`${passed} of ${hashes.size} seeds passed so far`);
  }
  const { user, system } = process.cpuUsage(startedAt);
  console.log("seeds that reached each situation:");
  for (const [situation, seeds] of reached) console.log(`${String(seeds).padStart(7)}  ${situation}`);
  console.log(
    `${passed} of ${hashes.size} seeds passed: ${totals.steps} steps, ${Math.round(totals.simulatedMillis / 1000)} simulated seconds, ` +
      `${totals.acknowledgedWrites} acknowledged writes, ${Math.round((user + system) / 1000 / hashes.size)} ms of CPU a seed`,
  );
  const growth = allocatedBytes() - heapBytes;
  if (growth > MAX_HEAP_GROWTH_BYTES) fail(`the wasm heap has grown by ${growth} bytes`);
  return { hashes, reached };
}

const STORIES = {
  lifecycle: { run: runLifecycleSeed, quickSeeds: QUICK_LIFECYCLE_SEEDS },
  rollup: { run: runRollupSeed, quickSeeds: QUICK_ROLLUP_SEEDS },
};
const story = Object.keys(STORIES).find((name) => options[name]);

async function runStory(name, from, count, traceOptions) {
  let passed = 0;
  for (let seed = from; seed < from + count; seed++) {
    const violation = await STORIES[name].run(seed, traceOptions);
    if (violation) fail(`${name} seed ${seed} ${describe(violation)}`);
    else passed++;
  }
  console.log(`${passed} of ${count} ${name} seeds passed`);
}

async function catchBug(name) {
  for (let seed = 1; seed <= MOST_SEEDS_TO_SEARCH; seed++) {
    globalThis.plantedBug = name;
    const { violation } = await runSeed(seed);
    globalThis.plantedBug = undefined;
    // A bug that merely makes the code throw would show nothing about the checks.
    if (violation && violation.rule !== "no internal error" && !(await runSeed(seed)).violation)
      return console.log(`caught by seed ${seed} as "${violation.rule}": ${name}`);
  }
  fail(`no seed catches it when ${name}`);
}

if (options.bug !== undefined && bugs.length === 0) {
  fail(`no planted bug has "${options.bug}" in its name`);
} else if (troubleNames.length === 0) {
  fail(`no fault matches "${options.only}": there are ${TROUBLES.join("; ")}`);
} else if (story && options.seed) {
  await runStory(story, Number(options.seed), 1, { print: console.log, showsMessages: options.messages });
} else if (story) {
  await runStory(story, Number(options.from ?? 1), Number(options.seeds ?? STORIES[story].quickSeeds));
} else if (options.seed) {
  await replay(Number(options.seed));
} else {
  // Stack traces are a good part of the cost of a run, and a replay has them.
  Error.stackTraceLimit = 0;
  if (options.bug === undefined) {
    const { hashes, reached } = await runSeeds(Number(options.from ?? 1), Number(options.seeds ?? QUICK_SEEDS));
    for (const [situation, seeds] of reached) if (isQuickSet && seeds === 0) fail(`no seed reached this: ${situation}`);
    for (const [seed, hash] of [...hashes].slice(-REPLAYED_SEEDS)) {
      if ((await runSeed(seed)).hash !== hash) fail(`seed ${seed} does not replay exactly`);
    }
  }
  if (isQuickSet) for (const [name, { quickSeeds }] of Object.entries(STORIES)) await runStory(name, 1, quickSeeds);
  for (const name of bugs) await catchBug(name);
}
