/** The number with the fewest digits that stands for the same float32, which is how Elasticsearch prints one. */
export function shortestFloat(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const short = Number(value.toPrecision(digits));
    if (Math.fround(short) === value) return short === value ? short : (evenOnTie(value, digits) ?? short);
  }
  return evenOnTie(value, 9) ?? Number(value.toPrecision(9));
}

/** Halfway between two candidates, Java takes the even one, where `toPrecision` takes the one further from zero. */
function evenOnTie(value: number, digits: number): number | undefined {
  // A tie has at most ten digits, which leaves no room for a finer fraction than this.
  if (!Number.isInteger(value * 2 ** 14)) return undefined;
  const longer = value.toExponential(digits);
  if (Number(longer) !== value || !/[02468]5e/.test(longer)) return undefined;
  const even = Number(longer.replace("5e", "e"));
  return Math.fround(even) === value ? even : undefined;
}
