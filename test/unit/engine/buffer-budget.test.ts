import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import { BufferBudget } from "../../../node/engine/buffer-budget.js";

const MIB = 2 ** 20;

function holding(budget: BufferBudget, bufferMib: number, tombstoneMib = 0) {
  const holder = {
    bufferBytes: bufferMib * MIB,
    tombstoneBytes: tombstoneMib * MIB,
    get versionMapBytes() {
      return holder.tombstoneBytes;
    },
    spill: () => void (holder.bufferBytes = 0),
    forgetOldestTombstones: () => void (holder.tombstoneBytes /= 2),
  };
  budget.update(holder);
  budget.enforce();
  return holder;
}

test("a thread borrows what others leave unused, and spills its largest buffers when they need it", () => {
  const memory = MemoryLedger.ofCapacity(100 * MIB);
  const [first, second] = [0, 1].map(() => new BufferBudget(memory, 20 * MIB, 2));
  const [small, large] = [holding(first, 4), holding(first, 14)];
  expect(memory.usedBytes("write_buffers")).toBe(18 * MIB);
  holding(second, 9);
  first.enforce();
  expect([small.bufferBytes, large.bufferBytes]).toEqual([4 * MIB, 0]);
  memory.charge("request_bodies", 70 * MIB);
  first.enforce();
  expect(small.bufferBytes).toBe(0);
});

test("tombstones are forgotten early only when they take much of the ledger", () => {
  const memory = MemoryLedger.ofCapacity(100 * MIB);
  const budget = new BufferBudget(memory, 20 * MIB);
  expect(holding(budget, 0, 30).tombstoneBytes).toBe(30 * MIB);
  holding(budget, 0, 20);
  expect(memory.usedBytes("version_maps")).toBe(35 * MIB);
});
