function print(name, value, unit, target, isMet) {
  const figure = value?.toFixed(Number.isInteger(value) || value >= 100 ? 0 : 2) ?? "none";
  const verdict = target ? `${target}: ${isMet ? "met" : "MISSED"}` : "";
  console.log(`${name.padEnd(68)}${figure.padStart(9)} ${unit.padEnd(7)}${verdict}`.trimEnd());
  if (target && !isMet) process.exitCode ||= 1;
}

/**
 * Prints a figure. With a target, which it must not exceed, a miss fails the run.
 * @param {number} [most]
 */
export function report(name, value, unit, most) {
  print(name, value, unit, most !== undefined && `at most ${most}`, value <= most);
}

export function reportAtLeast(name, value, unit, least) {
  print(name, value, unit, `at least ${least}`, value >= least);
}
