import { withScratch } from "../../node/kernels/heap.js";
import { QueryBudget, withBudget } from "../../node/search/query-budget.js";

/** Runs a job as a worker runs a search task, on a node with room to spare. */
export function asTask<Result>(job: () => Result, limitBytes = 2 ** 28): Result {
  const budget = new QueryBudget({ limitBytes, cover: () => true });
  return withBudget(budget, () => withScratch(job, budget));
}
