const POWERS_OF_TEN = Array.from({ length: 12 }, (_, exponent) => Number(`1e${exponent}`));

/** The number with the fewest digits that stands for the same float32, which is how Elasticsearch prints one. */
export function shortestFloat(value: number): number {
  if (!(value >= 1e-3 && value < 1e6) || Math.fround(value) !== value) return shortestByPrinting(value);
  // Here a float32 times any of these powers is exact in a double, so plain arithmetic rounds as printing does.
  let exponent = 0;
  while (value * POWERS_OF_TEN[exponent] < 1e5) exponent++;
  for (; ; exponent++) {
    const scaled = value * POWERS_OF_TEN[exponent];
    const rounded = Math.round(scaled);
    if (rounded - scaled === 0.5) return shortestByPrinting(value);
    const short = rounded / POWERS_OF_TEN[exponent];
    if (Math.fround(short) === value) return short;
  }
}

/** The slow twin of `shortestFloat`. */
export function shortestByPrinting(value: number): number {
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
