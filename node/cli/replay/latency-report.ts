import { sum, sumBy } from "../../base/sum.js";

/** What came of sending the searches of one shape. */
export class Tally {
  /** Of those that were answered in full. */
  readonly millis: number[] = [];
  failed = 0;
  firstFailure: string | undefined;
}

const PERCENTILES = { p50: 0.5, p90: 0.9, p99: 0.99, max: 1 };
const MAX_SHAPE_LENGTH = 240;

/** A log's text must not steer the terminal. */
function printable(text: string): string {
  const safe = text.replace(/[\p{Cc}\p{Cf}]/gu, "?");
  return safe.length > MAX_SHAPE_LENGTH ? `${safe.slice(0, MAX_SHAPE_LENGTH)}...` : safe;
}

/** Percentiles are by nearest rank, so each is a latency that was measured. */
function cells(millis: readonly number[], failed: number): string[] {
  const sorted = Float64Array.from(millis).sort();
  const ranks = Object.values(PERCENTILES).map((share) => Math.ceil(share * sorted.length) - 1);
  return [String(sorted.length + failed), String(failed), ...ranks.map((i) => (i < 0 ? "-" : sorted[i].toFixed(1)))];
}

/** A table with the shape that took the most time first, and then the first failure of each shape. */
export function latencyReport(tallies: ReadonlyMap<string, Tally>): string {
  const shapes = Array.from(tallies, ([shape, tally]) => ({
    shape: printable(shape),
    total: sum(tally.millis),
    ...tally,
  })).sort((a, b) => b.total - a.total);
  const allFailed = sumBy(shapes, ({ failed }) => failed);
  const allMillis = shapes.flatMap(({ millis }) => millis);
  const rows = [
    ["sent", "failed", ...Object.keys(PERCENTILES).map((name) => `${name} ms`), "shape"],
    ...shapes.map(({ millis, failed, shape }) => [...cells(millis, failed), shape]),
    [...cells(allMillis, allFailed), "(all)"],
  ];
  return [
    ...rows.map((row) => row.map((cell, i) => (i < row.length - 1 ? cell.padStart(8) : ` ${cell}`)).join(" ")),
    ...shapes.flatMap(({ shape, firstFailure }) => (firstFailure ? `${shape} failed: ${printable(firstFailure)}` : [])),
  ].join("\n");
}
