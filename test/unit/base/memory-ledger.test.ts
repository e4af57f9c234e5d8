import { MemoryLedger } from "../../../node/base/memory-ledger.js";

const MIB = 2 ** 20;
const refusal = expect.objectContaining({ status: 429, type: "circuit_breaking_exception" });

test("views share their accounts, and a refusal changes nothing but its count", () => {
  const ledger = MemoryLedger.ofCapacity(10 * MIB);
  const other = new MemoryLedger(ledger.shared);
  const body = ledger.reserve("request_bodies", 6 * MIB, "a body");
  expect(() => other.reserve("aggregations", 5 * MIB, "terms")).toThrow("data for [terms]");
  expect(() => body.grow(5 * MIB)).toThrow(refusal);
  expect([body.bytes, other.usedBytes("request_bodies"), ledger.refusals("aggregations")]).toEqual([
    6 * MIB,
    6 * MIB,
    1,
  ]);
  const admitted = other.charge("queues", 9 * MIB);
  expect([ledger.pressure(), ledger.availableBytes()]).toEqual([1.5, 0]);
  admitted.release();
  body.shrink(MIB);
  expect(ledger.pressure()).toBe(0.5);
});

test("a reservation is released once, whatever its sizes were, and stays empty", () => {
  const ledger = MemoryLedger.ofCapacity(MIB);
  const kept = ledger.charge("replies", 1024);
  const reservation = ledger.charge("replies", 1);
  for (const bytes of [1, 1023, 5000]) reservation.grow(bytes);
  reservation.release();
  reservation.release();
  reservation.growAnyway(5000);
  expect(ledger.usedBytes()).toBe(kept.bytes);
});

test("the process's real size counts too, after the thread has had a chance to shrink it", () => {
  let resident = 85 * MIB;
  const sizes = { limitBytes: 100 * MIB, ceilingBytes: 90 * MIB, capacityBytes: 50 * MIB };
  const ledger = MemoryLedger.create(sizes, () => resident);
  ledger.sample();
  expect(ledger.pressure()).toBe(0.9);
  expect(() => ledger.reserve("aggregations", 10 * MIB, "terms")).toThrow(refusal);
  ledger.onShortage = () => (resident = 60 * MIB);
  ledger.reserve("aggregations", 10 * MIB, "terms");
  expect(ledger.availableBytes()).toBe(20 * MIB);
});
