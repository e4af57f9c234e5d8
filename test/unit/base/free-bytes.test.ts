import { expect, test } from "@jest/globals";
import { freeBytes } from "../../../node/base/free-bytes.js";
import { MIB } from "../../../node/base/units.js";

test("a large buffer is freed at once, and may be freed again", () => {
  const bytes = Buffer.allocUnsafeSlow(64 * MIB);
  const before = process.memoryUsage().arrayBuffers;
  freeBytes(bytes);
  expect(before - process.memoryUsage().arrayBuffers).toBeGreaterThan(60 * MIB);
  expect(bytes.length).toBe(0);
  freeBytes(bytes);
});

test("what others may still use is left alone", () => {
  const kept = [Buffer.alloc(MIB).subarray(1), Buffer.from("pooled"), new Uint8Array(new SharedArrayBuffer(MIB))];
  kept.forEach(freeBytes);
  expect(kept.map(({ length }) => length)).toEqual([MIB - 1, 6, MIB]);
});
