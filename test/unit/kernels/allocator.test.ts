import { Allocator } from "../../../node/kernels/allocator.js";
import { ByteVector } from "../../../node/kernels/byte-vector.js";
import { allocatedBytes, currentScope, scratch, withScratch } from "../../../node/kernels/heap.js";
import { Random } from "../../support/random.js";

test("allocations never overlap, and freed neighbours join again", () => {
  const r = new Random(1);
  const allocator = new Allocator(16, 1_000_016);
  const live = [];
  for (let step = 0; step < 3000; step++) {
    if (live.length > 0 && r.chance(0.48)) {
      allocator.release(live.splice(r.int(0, live.length - 1), 1)[0].start);
      continue;
    }
    const size = r.int(0, 2000);
    const start = allocator.allocate(size);
    expect(live.filter((other) => start < other.end && other.start < start + size + 16)).toEqual([]);
    live.push({ start, end: start + size + 16 });
  }
  for (const { start } of live) allocator.release(start);
  expect(allocator.allocate(999_984)).toBe(16);
  expect(() => allocator.allocate(1)).toThrow(expect.objectContaining({ status: 429 }));
});

test("a kernel that asks for 2 GiB or more is refused", () => {
  withScratch(() =>
    expect(() => ByteVector.scratch().append(2 ** 31)).toThrow(expect.objectContaining({ status: 429 })),
  );
});

test("scratch memory comes back after a throw, and an outer scope's outlives an inner one", () => {
  const before = allocatedBytes();
  const job = () => {
    const outer = currentScope();
    const [lasting, brief] = withScratch(() => [outer.take(64), scratch(64)]);
    expect([scratch(64), lasting === brief]).toEqual([brief, false]);
    scratch(5_000_000);
    throw new Error("stop");
  };
  expect(() => withScratch(job)).toThrow("stop");
  expect(allocatedBytes()).toBe(before);
});

test("trimming hands over every whole block that has been freed, once, and nothing that is in use", () => {
  const r = new Random(2);
  const allocator = new Allocator(16, 2 ** 28);
  const live = [];
  const trim = (): number => {
    let total = 0;
    allocator.trim((start, end) => {
      expect(live.filter((other) => start < other.end && other.start < end)).toEqual([]);
      total += end - start;
    });
    return total;
  };
  for (let step = 0; step < 2000; step++) {
    if (live.length > 0 && r.chance(0.5)) {
      allocator.release(live.splice(r.int(0, live.length - 1), 1)[0].start);
    } else {
      const size = r.int(0, r.pick([2000, 300_000]));
      const start = allocator.allocate(size);
      live.push({ start, end: start + size + 16 });
    }
    if (r.chance(0.05)) expect([allocator.spareBytes, 0]).toEqual([trim(), trim()]);
  }
  for (const { start } of live.splice(0)) allocator.release(start);
  trim();
  allocator.release(allocator.allocate(10 * 65_536));
  expect(trim()).toBe(10 * 65_536);
});
