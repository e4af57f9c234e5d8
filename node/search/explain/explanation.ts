import type { JsonObject } from "../../base/json.js";
import { shortestFloat } from "../execution/shortest-float.js";
import { currentBudget } from "../query-budget.js";

/** One step of how a score came about, as a response shows it. */
export interface Explanation extends JsonObject {
  readonly value: number;
  readonly description: string;
  readonly details: readonly Explanation[];
}

const NODE_BYTES = 200;

export function step(value: number, description: string, details: readonly Explanation[] = []): Explanation {
  currentBudget().build(NODE_BYTES + 2 * description.length);
  return { value: Number.isSafeInteger(value) ? value : shortestFloat(Math.fround(value)), description, details };
}
