import { shortestFloat } from "../execution/shortest-float.js";

/** A score with a decimal point even if it is whole, so that clients read every score as the same type. */
export function scoreJson(score: number): string {
  if (!Number.isFinite(score)) return "null";
  return Number.isInteger(score) && score < 1e7 ? `${score}.0` : String(shortestFloat(score));
}
