function scramble(block: number): number {
  const product = Math.imul(block, 0xcc9e2d51);
  return Math.imul((product << 15) | (product >>> 17), 0x1b873593);
}

/** MurmurHash3 (x86, 32 bits, seed 0) of the text's UTF-16 code units, low byte first, as a signed number. */
export function routingHash(text: string): number {
  const { length } = text;
  let hash = 0;
  for (let i = 1; i < length; i += 2) {
    hash ^= scramble(text.charCodeAt(i - 1) | (text.charCodeAt(i) << 16));
    hash = (Math.imul((hash << 13) | (hash >>> 19), 5) + 0xe6546b64) | 0;
  }
  if (length & 1) hash ^= scramble(text.charCodeAt(length - 1));
  hash ^= length * 2;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
