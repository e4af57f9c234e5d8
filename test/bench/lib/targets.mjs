/**
 * Prints a figure. With a target, which it must not exceed, a miss fails the run.
 * @param {number} [target]
 */
export function report(name, value, unit, target) {
  const isMet = target === undefined || value <= target;
  const figure = value.toFixed(Number.isInteger(value) || value >= 100 ? 0 : 2);
  const verdict = target === undefined ? "" : `at most ${target}: ${isMet ? "met" : "MISSED"}`;
  console.log(`${name.padEnd(68)}${figure.padStart(9)} ${unit.padEnd(7)}${verdict}`.trimEnd());
  if (!isMet) process.exitCode = 1;
}
