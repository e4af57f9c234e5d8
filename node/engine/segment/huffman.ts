/** Huffman's code lengths. Rare symbols count as more frequent than they are, until no code is too long. */
export function codeLengths(uses: readonly number[], maxBits: number): number[] {
  const order = [...uses.keys()].sort((a, b) => uses[a] - uses[b]);
  for (let least = uses.reduce((a, b) => a + b, 1) / 2 ** maxBits; ; least *= 1.25) {
    const depths = leafDepths(order.map((symbol) => Math.max(least, uses[symbol])));
    if (depths.some((depth) => depth > maxBits)) continue;
    const lengths = new Array<number>(uses.length);
    order.forEach((symbol, rank) => (lengths[symbol] = depths[rank]));
    return lengths;
  }
}

/** Joined nodes come into being in ascending order too, so two queues do the work of a heap. */
function leafDepths(ascending: readonly number[]): Uint8Array {
  const leaves = ascending.length;
  const weights = new Float64Array(2 * leaves - 1);
  weights.set(ascending);
  const parents = new Int32Array(weights.length);
  for (let node = leaves, leaf = 0, joined = leaves; node < weights.length; node++) {
    for (let child = 0; child < 2; child++) {
      const lightest = leaf < leaves && (joined === node || weights[leaf] <= weights[joined]) ? leaf++ : joined++;
      weights[node] += weights[lightest];
      parents[lightest] = node;
    }
  }
  const depths = new Uint8Array(weights.length);
  for (let node = weights.length - 2; node >= 0; node--) depths[node] = depths[parents[node]] + 1;
  return depths.subarray(0, leaves);
}
