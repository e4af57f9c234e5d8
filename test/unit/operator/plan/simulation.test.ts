import { simulate } from "./simulate.js";

/** run-seeds.ts runs more. */
const SEEDS = 35;

test(`in ${SEEDS} random histories the operator does no harm, and ends with the cluster that the spec asks for`, async () => {
  for (let seed = 1; seed <= SEEDS; seed++) {
    await simulate(seed).catch((cause: unknown) => {
      throw new Error(`seed ${seed}: ${String(cause)}`, { cause });
    });
  }
});
