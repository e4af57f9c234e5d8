import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import { MIB } from "../../../node/base/units.js";
import { PrimaryRoom } from "../../../node/shards/primary-room.js";
import { ReplicaRoom } from "../../../node/shards/replication/replica-room.js";
import { SimulatedClock } from "../../support/simulated-clock.js";

const batch = new Uint8Array(MIB);
const done = async () => "done";

test("a full primary refuses a batch unapplied, and gives room to one that asks as soon as there is some", async () => {
  const [memory, clock] = [MemoryLedger.ofCapacity(60 * MIB), new SimulatedClock()];
  const room = new PrimaryRoom(memory, clock);
  const slowly = () => new Promise((resolve) => clock.after(60_000, () => resolve("done")));
  const running = [1, 2].map(() => room.during({ batch }, slowly));
  await expect(room.during({ batch }, done)).rejects.toMatchObject({ status: 429 });
  expect(await room.during({ batch, room: "local" }, done)).toBe("done");
  const id = await clock.until(room.reserve({ nodeId: "a", batchBytes: MIB }, undefined));
  expect([clock.elapsed(), await room.during({ batch, room: id }, done)]).toEqual([60_000, "done"]);
  await clock.until(Promise.all(running));
  expect(memory.usedBytes()).toBe(0);
});

test("room that a coordinator never uses, or stops waiting for, is given back", async () => {
  const [memory, clock] = [MemoryLedger.ofCapacity(60 * MIB), new SimulatedClock()];
  const room = new PrimaryRoom(memory, clock);
  const abort = new AbortController();
  const [, , third] = [1, 2, 3].map(() => room.reserve({ nodeId: "a", batchBytes: MIB }, abort.signal));
  await clock.advance(0);
  abort.abort();
  await expect(third).rejects.toMatchObject({ type: "task_cancelled_exception" });
  await clock.advance(10_000);
  expect(memory.usedBytes()).toBe(0);
});

test("a replica takes all that comes, and asks for less as more copies are busy and memory fills", async () => {
  const memory = MemoryLedger.ofCapacity(96 * MIB);
  const room = new ReplicaRoom(memory);
  const append = async (allocationId: string) =>
    (await room.during({ allocationId, records: batch }, async () => ({}))).windowBytes;
  expect(await append("a")).toBe(4 * MIB);
  expect((await Promise.all(["a", "b", "c", "d"].map(append)))[0]).toBe(MIB);
  memory.charge("aggregations", 96 * MIB);
  expect([await append("a"), memory.usedBytes("queues")]).toEqual([0, 0]);
});
