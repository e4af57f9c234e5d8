import { setImmediate as turn } from "node:timers/promises";
import type { Channel } from "../../../../node/base/channel.js";
import { systemClock } from "../../../../node/base/clock.js";
import { MemoryLedger } from "../../../../node/base/memory-ledger.js";
import { MIB } from "../../../../node/base/units.js";
import { WorkerPool } from "../../../../node/base/worker-pool.js";
import { scratch } from "../../../../node/kernels/heap.js";
import { currentBudget } from "../../../../node/search/query-budget.js";
import { SearchRunner } from "../../../../node/shards/search/search-runner.js";
import { TaskGuard } from "../../../../node/shards/search/task-guard.js";
import { MAX_TASKS } from "../../../../node/shards/search/task-table.js";

const memory = MemoryLedger.ofCapacity(120 * MIB);
let shareTable: (words: Int32Array) => void;
const channel = { handle: (_, handler) => (shareTable = handler), notify: (_, words) => shareTable(words) } as Channel;
const guard = new TaskGuard(channel, systemClock, memory);
const runner = new SearchRunner(new WorkerPool([channel, channel]), memory.capacityBytes);

const check = async (flag: number) => guard.run(flag, (deadline) => deadline.check());

/** A task that needs `bytes`, and then keeps its worker until `gate` opens. */
function needing(bytes: number, options = {}, gate?: Promise<void>, done = () => {}) {
  return runner.run(options, async (_, flag) => {
    guard.run(flag, () => currentBudget().build(bytes));
    done();
    await gate;
  });
}

function closedGate(): [Promise<void>, () => void] {
  let open!: () => void;
  return [new Promise<void>((resolve) => (open = resolve)), () => open()];
}

afterEach(() => expect(memory.usedBytes()).toBe(0));

test("an abort stops its own task, and neither another nor the next to borrow its flag", async () => {
  const client = new AbortController();
  const cancelled = runner.lend(client.signal, async (flag) => {
    await check(flag);
    await runner.lend(undefined, (other) => (client.abort(), check(other)));
    await check(flag);
  });
  await expect(cancelled).rejects.toMatchObject({ type: "task_cancelled_exception" });
  await expect(runner.lend(client.signal, check)).rejects.toMatchObject({ type: "task_cancelled_exception" });
  await expect(runner.lend(new AbortController().signal, check)).resolves.toBeUndefined();
});

test("tasks beyond the table's size are refused until some end", async () => {
  const [gate, open] = closedGate();
  const running = Array.from({ length: MAX_TASKS }, () => runner.lend(undefined, () => gate));
  await expect(runner.lend(undefined, check)).rejects.toMatchObject({ status: 429 });
  open();
  await Promise.all(running);
  await expect(runner.lend(undefined, check)).resolves.toBeUndefined();
});

test("large tasks take turns, oldest search first, while small ones pass and a waiting one can be cancelled", async () => {
  const [gate, open] = closedGate();
  const order: string[] = [];
  const large = (name: string, options: object) => needing(80 * MIB, options, gate, () => order.push(name));
  const client = new AbortController();
  const all = [large("first", {}), large("young", { startedAt: 9 }), large("old", { startedAt: 1 })];
  const abandoned = large("abandoned", { startedAt: 0, signal: client.signal });
  await turn();
  await needing(2 * MIB, {}, undefined, () => order.push("small"));
  client.abort();
  await expect(abandoned).rejects.toMatchObject({ type: "task_cancelled_exception" });
  open();
  await Promise.all(all);
  expect(order).toEqual(["first", "small", "old", "young"]);
});

test("scratch memory and objects are charged while a task runs, however it ends", async () => {
  const failing = runner.run({}, async (_, flag) =>
    guard.run(flag, () => {
      scratch(20 * MIB);
      currentBudget().build(30 * MIB);
      throw new Error(`holds ${memory.usedBytes("aggregations") / MIB}`);
    }),
  );
  await expect(failing).rejects.toThrow("holds 51");
});

test("a refusal tells whether the search could ever fit", async () => {
  await expect(needing(100 * MIB)).rejects.toMatchObject({ status: 429, details: { durability: "PERMANENT" } });
  const other = memory.charge("write_buffers", 60 * MIB);
  await expect(needing(80 * MIB)).rejects.toMatchObject({ status: 429, details: { durability: "TRANSIENT" } });
  other.release();
  await needing(80 * MIB);
});
