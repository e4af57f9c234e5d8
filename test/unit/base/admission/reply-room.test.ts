import { expectOrFree, expectReply, growReply, reserveReply } from "../../../../node/base/admission/reply-room.js";
import { MemoryLedger } from "../../../../node/base/memory-ledger.js";
import { KIB, MIB } from "../../../../node/base/units.js";

const refusal = expect.objectContaining({ status: 429 });

function ledgerWith(repliesMib: number, otherMib: number): MemoryLedger {
  const memory = MemoryLedger.ofCapacity(100 * MIB);
  memory.charge("replies", repliesMib * MIB);
  memory.charge("write_buffers", otherMib * MIB);
  return memory;
}

test.each([
  ["while memory is plentiful", 50, 0, MIB],
  ["that is small, whatever the others hold", 100, 0, 10 * KIB],
  ["of an ordinary size in a flood of writes", 1, 99, 100 * KIB],
])("a reply is let through %s", (_, replies, other, bytes) => {
  const memory = ledgerWith(replies, other);
  expectReply(memory, bytes);
  expect(memory.usedBytes("replies")).toBe(replies * MIB);
});

test.each([
  ["when memory is short and unread ones hold their part", 20, 60, 100 * KIB],
  ["if its copies do not fit", 0, 90, 5 * MIB],
])("a reply is refused %s", (_, replies, other, bytes) => {
  expect(() => expectReply(ledgerWith(replies, other), bytes)).toThrow(refusal);
});

test("a reply of many parts fails before the memory is full", () => {
  const memory = ledgerWith(0, 0);
  const held = memory.charge("replies", 0);
  growReply(memory, held, 65 * MIB, "msearch");
  expect(() => growReply(memory, held, 10 * MIB, "msearch")).toThrow(refusal);
});

test("room for replies from other nodes is promised only to a few at a time", () => {
  const memory = ledgerWith(0, 0);
  const [first] = [reserveReply(memory, 5 * MIB), reserveReply(memory, 5 * MIB)];
  expect(() => reserveReply(memory, 5 * MIB)).toThrow(refusal);
  first.release();
  expect(reserveReply(memory, 5 * MIB).bytes).toBe(20 * MIB);
});

test("the parts of a refused reply are freed, and those of an accepted one are not", () => {
  const parts = [new Uint8Array(MIB), undefined];
  const memory = MemoryLedger.ofCapacity(10 * MIB);
  expectOrFree(memory, parts);
  expect(parts[0]!.length).toBe(MIB);
  memory.charge("replies", 9 * MIB);
  expect(() => expectOrFree(memory, parts)).toThrow(refusal);
  expect(parts[0]!.length).toBe(0);
});
