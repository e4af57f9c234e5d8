import * as kernels from "../../../node/kernels/bitsets.js";
import { i32, scratch, zeroedScratch } from "../../../node/kernels/heap.js";
import { forSeeds, fromBitset, OFFSETS, randomOffsets, read, toBitset } from "./window-fixtures.js";

test("windows combine as sets do", () => {
  forSeeds((random) => {
    const [a, b] = [randomOffsets(random), new Set(randomOffsets(random))];
    const [both, only, either] = [toBitset(a), toBitset(a), toBitset([])];
    const other = toBitset([...b]);
    expect(kernels.andWindow(both, other)).toBe(fromBitset(both).length);
    expect(fromBitset(both)).toEqual(a.filter((offset) => b.has(offset)));
    expect(kernels.andNotWindow(only, other)).toBe(fromBitset(only).length);
    expect(fromBitset(only)).toEqual(a.filter((offset) => !b.has(offset)));
    kernels.copyWindow(either, only);
    kernels.orWindow(either, other);
    expect(fromBitset(either)).toEqual([...new Set([...a, ...b])].sort((x, y) => x - y));
  });
});

test("windows are filled and cleared up to any bit", () => {
  forSeeds((random) => {
    const offsets = randomOffsets(random);
    const end = random.pick([0, 64, 4096, random.int(1, 4095)]);
    const bitset = toBitset(offsets);
    kernels.clearWindowFrom(bitset, end);
    expect(fromBitset(bitset)).toEqual(offsets.filter((offset) => offset < end));
    kernels.fillWindow(bitset, end);
    expect(fromBitset(bitset)).toEqual(OFFSETS.slice(0, end));
    kernels.clearWindow(bitset);
    expect(fromBitset(bitset)).toEqual([]);
  });
});

test("set bits are counted, listed and found", () => {
  forSeeds((random) => {
    const offsets = randomOffsets(random);
    const bitset = toBitset(offsets);
    const listed = scratch(4 * 4096);
    expect(kernels.countWindow(bitset)).toBe(offsets.length);
    expect(read(i32, listed, OFFSETS.slice(0, kernels.windowOffsets(bitset, listed)))).toEqual(offsets);
    for (let i = 0; i < 20; i++) {
      const [from, end] = [random.int(0, 4095), random.int(0, 4096)];
      expect(kernels.nextSetBit(bitset, from, end)).toBe(offsets.find((bit) => bit >= from && bit < end) ?? end);
      expect(kernels.previousSetBit(bitset, from)).toBe(offsets.findLast((bit) => bit <= from) ?? -1);
    }
  });
});

test("tallies keep the documents that enough windows hold", () => {
  forSeeds((random) => {
    const sets = Array.from({ length: 4 }, () => new Set(randomOffsets(random)));
    const tallies = zeroedScratch(2 * 4096);
    for (const set of sets) kernels.tallyWindow(toBitset([...set]), tallies);
    const candidates = randomOffsets(random);
    const expected = candidates.filter((offset) => sets.filter((set) => set.has(offset)).length >= 2);
    const mask = toBitset(candidates);
    expect(kernels.keepTallied(mask, tallies, 2)).toBe(expected.length);
    expect(fromBitset(mask)).toEqual(expected);
  });
});
