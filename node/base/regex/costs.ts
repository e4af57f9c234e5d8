/** What patterns may cost, and who is told of it. */
import { checkpoint } from "../checkpoint.js";
import { illegalArgument } from "../errors.js";

/** Each may refuse by throwing. */
export interface Costs {
  /** Of a search. */
  spend(steps: number): void;
  /** For what is kept: a compiled pattern, or a text that it has made. */
  allocate(bytes: number): void;
  /** For the tables of a search, until it ends. */
  borrow(bytes: number): void;
}

/** For work that has no meter of its own. Its task can still stop it. */
export const UNMETERED: Costs = { spend: checkpoint, allocate: () => undefined, borrow: () => undefined };

const BYTES_PER_INSTRUCTION = 300;
const MAX_INSTRUCTIONS_TOGETHER = 50_000;

let together: { instructions: number } | undefined;

/** Runs a job that compiles any number of a user's patterns, and bounds their size together. Calls may nest. */
export function compilingTogether<Result>(job: () => Result): { readonly result: Result; readonly bytes: number } {
  const outer = together;
  const shared = (together = outer ?? { instructions: 0 });
  const before = shared.instructions;
  try {
    const result = job();
    return { result, bytes: BYTES_PER_INSTRUCTION * (shared.instructions - before) };
  } finally {
    together = outer;
  }
}

export function chargeInstructions(count: number, costs: Costs): void {
  if (together && (together.instructions += count) > MAX_INSTRUCTIONS_TOGETHER) {
    throw illegalArgument("together with the patterns before it, it is too complex");
  }
  costs.allocate(BYTES_PER_INSTRUCTION * count);
}
