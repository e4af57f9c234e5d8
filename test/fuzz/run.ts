/** Feeds mutated inputs to the parsers. See docs/fuzzing.md. */
import { rmSync } from "node:fs";
import { inspect, parseArgs } from "node:util";
import { Random } from "../support/random.js";
import { startNode, type TestNode } from "../support/start-node.js";
import { createIndex } from "./samples/index.js";
import type { Target } from "./target.js";
import { TARGETS } from "./targets.js";

const { values: options, positionals } = parseArgs({
  allowPositionals: true,
  options: { seed: { type: "string", default: "1" }, seconds: { type: "string" }, case: { type: "string" } },
});
const names = positionals.length > 0 ? positionals : Object.keys(TARGETS);
const unknown = names.find((name) => !Object.hasOwn(TARGETS, name));
if (unknown) throw new Error(`no target is called [${unknown}]; there are ${Object.keys(TARGETS).join(", ")}`);
const [seed, seconds, onlyCase] = [options.seed, options.seconds, options.case].map((text) => {
  if (text !== undefined && !/^\d+$/.test(text)) throw new Error(`[${text}] is not a whole number`);
  return text === undefined ? undefined : Number(text);
});

const MAX_FAULTS_PER_TARGET = 5;

let running: TestNode | undefined;

async function node(): Promise<TestNode> {
  if (!running) await createIndex((running = await startNode({ settings: { "memory.limit": "512mb" } })));
  return running;
}

async function endNode(): Promise<void> {
  if (!running) return;
  await running.kill();
  rmSync(running.data, { recursive: true, force: true });
  running = undefined;
}

function show(input: unknown): string {
  const text = (_: string, value: { type?: string; data?: number[] }): unknown =>
    value?.type === "Buffer" ? Buffer.from(value.data).toString("latin1") : value;
  const whole = typeof input === "string" ? input : JSON.stringify(input, text);
  return onlyCase !== undefined || whole.length < 2000
    ? whole
    : `${whole.slice(0, 2000)}... (${whole.length} characters)`;
}

async function fuzz(name: string, target: Target): Promise<void> {
  const end = seconds === undefined ? undefined : performance.now() + (1000 * seconds) / names.length;
  const goesOn = (tried: number): boolean =>
    onlyCase !== undefined ? tried === 0 : end === undefined ? tried < target.cases : performance.now() < end;
  const faults = new Set<string>();
  let [tried, accepted] = [0, 0];
  for (; goesOn(tried) && faults.size < MAX_FAULTS_PER_TARGET; tried++) {
    const number = onlyCase ?? tried;
    const input = target.generate(new Random(Math.imul(seed, 1_000_003) + number));
    try {
      accepted += Number(await target.check(input, node));
    } catch (error) {
      process.exitCode = 1;
      const kind = String(error).replace(/\d+/g, "").slice(0, 120);
      if (!faults.has(kind)) {
        console.log(`\nFAULT: npm run test:fuzz -- ${name} --seed ${seed} --case ${number}\n${show(input)}`);
        console.log(inspect(error).slice(0, 2000), ...(running?.log.slice(-3) ?? []));
      }
      faults.add(kind);
      await endNode();
    }
  }
  console.log(`${name}: ${tried} inputs, ${accepted} accepted, ${faults.size} kinds of fault`);
  // A target whose samples have gone stale would pass without reaching anything.
  if (accepted === 0 && tried >= target.cases) throw new Error(`[${name}] had every input refused`);
}

try {
  for (const name of names) {
    await fuzz(name, TARGETS[name]);
    await endNode();
  }
} finally {
  await endNode();
}
