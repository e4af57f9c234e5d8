import { jest } from "@jest/globals";
import { derivedCache } from "../../../../node/engine/segment/derived-cache.js";
import { ordinalMap } from "../../../../node/engine/segment/ordinal-map.js";
import type { Segment } from "../../../../node/engine/segment/segment.js";
import { i32, withScratch } from "../../../../node/kernels/heap.js";
import { buildShard } from "../../../support/build-shard.js";
import { Random } from "../../../support/random.js";

const mapping = { properties: { k: { type: "keyword" }, f: { type: "flattened" } } };
const termsBySegment = new Map<Segment, string[]>();

function segmentOf(terms: string[]): Segment {
  const [{ segment }] = buildShard({ mapping, segments: [[{ k: terms, f: { a: "x", k: terms, z: "x" } }]] }).segments;
  termsBySegment.set(segment, [...new Set(terms)].sort());
  return segment;
}

function check(segments: readonly Segment[], field: string): void {
  const terms = segments.map((segment) => termsBySegment.get(segment)!);
  const all = [...new Set(terms.flat())].sort();
  withScratch(() => {
    const { size, toGlobal } = ordinalMap(segments, field);
    expect(size).toBe(all.length);
    expect(terms.map((own, i) => own.map((_, ordinal) => all[i32[(toGlobal[i] >> 2) + ordinal]]))).toEqual(terms);
  });
}

test.each(["k", "f.k"])("the map of %s follows refreshes and merges, and older snapshots keep theirs", (field) => {
  const random = new Random(3);
  const someTerms = (): string[] => {
    const range = random.pick([5, 300, 100_000]);
    return Array.from({ length: random.pick([0, 1, 10, 150]) }, () => `t${random.int(0, range)}`);
  };
  const snapshots: Segment[][] = [[]];
  for (let step = 0; step < 80; step++) {
    const segments = [...snapshots.at(-1)!];
    if (segments.length > 3 && random.chance(0.4)) {
      const start = random.int(0, segments.length - 2);
      const merged = segments.splice(start, random.int(1, 4)).flatMap((segment) => termsBySegment.get(segment)!);
      if (random.chance(0.8)) segments.splice(start, 0, segmentOf(merged.filter(() => random.chance(0.8))));
    } else segments.push(segmentOf(someTerms()));
    snapshots.push(segments);
    if (random.chance(0.8)) check(segments, field);
    if (random.chance(0.3)) check(random.pick(snapshots), field);
    if (random.chance(0.05)) derivedCache.clear();
  }
});

test("after a refresh it reads only the new segment's terms, and the earlier table goes", () => {
  derivedCache.clear();
  const large = [0, 1].map((half) => segmentOf(Array.from({ length: 500 }, (_, i) => `t${2 * i + half}`)));
  check(large, "k");
  const before = derivedCache.usedBytes;
  const segments = [...large, segmentOf(["t5", "u"])];
  const steps = withScratch(() => jest.spyOn(Object.getPrototypeOf(large[0].terms("k")!.cursor()), "next"));
  check(segments, "k");
  expect(steps.mock.calls.length).toBeLessThan(10);
  steps.mockRestore();
  expect(derivedCache.usedBytes).toBe(before + 2 * 4);
});
