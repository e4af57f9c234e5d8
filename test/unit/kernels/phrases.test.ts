import { f32, f64, i32, scratch, u8 } from "../../../node/kernels/heap.js";
import * as kernels from "../../../node/kernels/phrases.js";
import type { Random } from "../../support/random.js";
import { forSeeds, fromBitset, OFFSETS, read, store, toBitset } from "./window-fixtures.js";

const startOf = (offset: number, position: number): number => (offset + 0.5) * kernels.STARTS_PER_DOC + position;
const somePositions = (random: Random): number[] => [
  ...OFFSETS.slice(0, 9).filter(() => random.chance(0.3)),
  2 ** 31 - 1,
];

test("the selected documents of a block give their frequencies and starts", () => {
  forSeeds((random) => {
    const offsets = OFFSETS.filter(() => random.chance(0.05)).slice(0, 128);
    const positions = offsets.map(() => somePositions(random));
    const indexes = offsets.flatMap((_, index) => (random.chance(0.5) ? index : []));
    const selected = [store(u8, indexes), indexes.length] as const;
    const docs = store(
      i32,
      offsets.map((offset) => 3 * 4096 + offset),
    );
    const frequencies = store(
      i32,
      positions.map((list) => list.length),
    );
    const expected = indexes.flatMap((index) =>
      positions[index].map((position) => startOf(offsets[index], position - 3)),
    );
    expect(kernels.countOccurrences(...selected, frequencies)).toBe(expected.length);

    const starts = scratch(8 * expected.length);
    kernels.listStarts(
      ...selected,
      docs,
      frequencies,
      store(
        i32,
        indexes.flatMap((index) => positions[index]),
      ),
      3,
      starts,
    );
    expect(read(f64, starts, OFFSETS.slice(0, expected.length))).toEqual(expected);

    const totals = store(
      f32,
      OFFSETS.map(() => -1),
    );
    kernels.addOccurrences(...selected, docs, frequencies, totals);
    expect(read(f32, totals, offsets)).toEqual(
      positions.map((list, index) => (indexes.includes(index) ? list.length - 1 : -1)),
    );
  });
});

test("starts are intersected, and counted by document", () => {
  forSeeds((random) => {
    const list = (): number[] =>
      OFFSETS.filter(() => random.chance(0.1)).flatMap((offset) =>
        somePositions(random).map((at) => startOf(offset, at - 2)),
      );
    const [a, b] = [list(), new Set(list())];
    const common = a.filter((start) => b.has(start));
    const starts = store(f64, a);
    expect(kernels.intersectStarts(starts, a.length, store(f64, [...b]), b.size)).toBe(common.length);
    expect(read(f64, starts, OFFSETS.slice(0, common.length))).toEqual(common);

    const owners = common.map((start) => Math.floor(start / kernels.STARTS_PER_DOC));
    const docs = [...new Set(owners)];
    const [bitset, frequencies] = [toBitset([]), scratch(4 * 4096)];
    expect(kernels.tallyStarts(starts, common.length, bitset, frequencies)).toBe(docs.length);
    expect(fromBitset(bitset)).toEqual(docs);
    expect(read(f32, frequencies, docs)).toEqual(docs.map((doc) => owners.filter((owner) => owner === doc).length));
  });
});
