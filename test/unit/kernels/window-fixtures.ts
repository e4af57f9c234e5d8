import { f32, f64, i32, scratch, u8, withScratch, zeroedScratch, type Address } from "../../../node/kernels/heap.js";
import { Random } from "../../support/random.js";

export const OFFSETS = Array.from({ length: 4096 }, (_, offset) => offset);

export function forSeeds(check: (random: Random) => void): void {
  for (let seed = 1; seed <= 12; seed++) withScratch(() => check(new Random(seed)));
}

/** Ascending offsets in a window: none, a few, many or all. */
export function randomOffsets(random: Random): number[] {
  const density = random.pick([0, 0.002, 0.05, 0.5, 0.99, 1]);
  return OFFSETS.filter(() => random.chance(density));
}

export function toBitset(offsets: readonly number[]): Address {
  const bitset = zeroedScratch(512);
  for (const offset of offsets) u8[bitset + (offset >> 3)] |= 1 << (offset & 7);
  return bitset;
}

export function fromBitset(bitset: Address): number[] {
  return OFFSETS.filter((offset) => (u8[bitset + (offset >> 3)] >> (offset & 7)) & 1);
}

type View = typeof u8 | typeof i32 | typeof f32 | typeof f64;

export function store(view: View, values: readonly number[]): Address {
  const address = scratch(values.length * view.BYTES_PER_ELEMENT);
  view.set(values, address / view.BYTES_PER_ELEMENT);
  return address;
}

export function read(view: View, address: Address, indexes: readonly number[]): number[] {
  return indexes.map((index) => view[address / view.BYTES_PER_ELEMENT + index]);
}
