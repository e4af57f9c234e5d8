/** node --import ./test/support/typescript.mjs test/unit/operator/plan/run-seeds.ts FIRST [LAST]. One seed is traced. */
import { simulate } from "./simulate.js";

const [first = 1, last = first] = process.argv.slice(2).map(Number);
let failures = 0;
for (let seed = first; seed <= last; seed++) {
  try {
    await simulate(seed, first === last ? console.log : undefined);
  } catch (error) {
    failures++;
    console.log(`seed ${seed}: ${String(error).replace(/\s+/g, " ").slice(0, 400)}`);
  }
  if (seed % 100 === 0) console.log(`at seed ${seed}`);
}
console.log(`${last - first + 1} seeds, ${failures} failed`);
process.exitCode = failures > 0 ? 1 : 0;
