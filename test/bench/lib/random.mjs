// Seeded randomness: the same seed gives the same documents and the same queries everywhere.

/** A bijective scramble of 32 bits. */
export function mix(x) {
  x = Math.imul(x ^ (x >>> 16), 0x85ebca6b);
  x = Math.imul(x ^ (x >>> 13), 0xc2b2ae35);
  return (x ^ (x >>> 16)) >>> 0;
}

export class Random {
  /** Each list of integers and strings names an independent stream. */
  constructor(...parts) {
    this.key = 0;
    this.counter = 0;
    for (const part of parts) {
      const codes = typeof part === "string" ? Buffer.from(part) : [part];
      for (const code of codes) this.key = mix(mix(this.key + 1) ^ code);
    }
  }

  bits() {
    return mix(mix(++this.counter) ^ this.key);
  }
  float() {
    return this.bits() / 2 ** 32;
  }
  chance(p) {
    return this.float() < p;
  }
  between(low, high) {
    return low + this.float() * (high - low);
  }
  /** Both ends are included. */
  int(low, high) {
    return Math.floor(this.between(low, high + 1));
  }
  pick(list) {
    return list[this.int(0, list.length - 1)];
  }
  /** A rank below n, with probability close to 1/rank. */
  zipf(n) {
    return Math.floor((n + 1) ** this.float()) - 1;
  }
  skewed(list) {
    return list[this.zipf(list.length)];
  }
  hex() {
    return this.bits().toString(16).padStart(8, "0");
  }

  logNormal(median, sigma) {
    const normal = Math.sqrt(-2 * Math.log(1 - this.float())) * Math.cos(2 * Math.PI * this.float());
    return median * Math.exp(sigma * normal);
  }
}

/** Expands [value, weight] pairs into a list to pick from. */
export const weighted = (pairs) => pairs.flatMap(([value, weight]) => Array(weight).fill(value));
