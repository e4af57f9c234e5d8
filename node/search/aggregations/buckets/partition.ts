/** Which partition a term is in. The hashes are Elasticsearch's, so that a client's partitions stay what they were. */
import type { BucketKey, KeyFormat } from "../values/key-format.js";

const TERM_SEED = 31;
const word = new DataView(new ArrayBuffer(8));

export function partitionOf(key: BucketKey, { family }: KeyFormat, partitions: number): number {
  const hash = typeof key === "string" ? BigInt(murmur3(key)) : mix64(asLong(key, family));
  const count = BigInt(partitions);
  return Number(((hash % count) + count) % count);
}

/** A fraction is hashed by its bits, arranged to order as it does. */
function asLong(value: number | bigint, family: KeyFormat["family"]): bigint {
  if (family !== "float" && (typeof value === "bigint" || Number.isInteger(value))) return BigInt(value);
  word.setFloat64(0, Number(value));
  const bits = word.getBigInt64(0);
  return bits < 0n ? bits ^ 0x7fff_ffff_ffff_ffffn : bits;
}

/** Stafford's ninth variant of MurmurHash3's finaliser. */
function mix64(value: bigint): bigint {
  let mixed = BigInt.asUintN(64, value);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 32n)) * 0x4cd6944c5cc20b6dn);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 29n)) * 0xfc12c5b19d3259e9n);
  return BigInt.asIntN(64, mixed ^ (mixed >> 32n));
}

/** MurmurHash3 (x86, 32 bits) of bytes that are spelt as Latin-1. */
function murmur3(bytes: string): number {
  const rotate = (value: number, bits: number): number => (value << bits) | (value >>> (32 - bits));
  let hash = TERM_SEED;
  for (let start = 0; start < bytes.length; start += 4) {
    const end = Math.min(start + 4, bytes.length);
    let block = 0;
    for (let i = end - 1; i >= start; i--) block = (block << 8) | bytes.charCodeAt(i);
    hash ^= Math.imul(rotate(Math.imul(block, 0xcc9e2d51), 15), 0x1b873593);
    if (end - start === 4) hash = (Math.imul(rotate(hash, 13), 5) + 0xe6546b64) | 0;
  }
  hash ^= bytes.length;
  hash = Math.imul(hash ^ (hash >>> 16), 0x85ebca6b);
  hash = Math.imul(hash ^ (hash >>> 13), 0xc2b2ae35);
  return hash ^ (hash >>> 16);
}
