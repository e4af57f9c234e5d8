import { ShardWorkload } from "../../support/shard-workload.js";
import { request, SimulatedShard } from "../../support/simulated-shard.js";

const BLOCKED = { status: 429, type: "cluster_block_exception" };

const idsOf = (shard: SimulatedShard): string[] => shard.visible().flatMap((segment) => segment.map(({ id }) => id));

function fill(shard: SimulatedShard, isFull = true): void {
  shard.disk.fault = (operation) => (isFull && operation === "write" ? "full" : undefined);
}

/** With "a" and "b" committed, and then "b" replaced and "c" added in the log. */
async function shardWithLog(): Promise<SimulatedShard> {
  const shard = new SimulatedShard({ settings: { "index.refresh_interval": "-1" } }).open();
  await shard.write([request("index", "a", {}), request("index", "b", {})]);
  shard.writer.flush();
  await shard.write([request("index", "b", {}), request("index", "c", {})]);
  return shard;
}

async function expectToResume(shard: SimulatedShard): Promise<void> {
  expect(idsOf(shard)).toEqual(["a", "b", "c"]);
  await expect(shard.write([request("index", "refused", {})])).rejects.toMatchObject(BLOCKED);
  expect(() => shard.writer.flush()).toThrow("no space is left");
  await expect(shard.clock.until(shard.writer.forceMerge({ maxSegments: 1 }))).rejects.toMatchObject({ status: 429 });
  fill(shard, false);
  await shard.clock.advance(1000);
  await shard.write([request("index", "d", {})]);
  expect(shard.failure).toBeUndefined();
  await shard.crash("power");
  expect(idsOf(shard.open())).toEqual(["a", "b", "c", "d"]);
  expect(shard.memory.usedBytes("write_buffers")).toBe(0);
}

test("a write is refused before it can fill the disk", async () => {
  const shard = await shardWithLog();
  await shard.clock.advance(100);
  shard.disk.freeBytes = 2 ** 20;
  await expect(shard.write([request("index", "d", {})])).rejects.toMatchObject(BLOCKED);
  shard.disk.freeBytes = 2 ** 23;
  await shard.write([request("index", "e", {})], "true");
  expect(idsOf(shard)).toEqual(["a", "b", "c", "e"]);
});

test("a refresh that finds no room shows its documents from memory", async () => {
  const shard = await shardWithLog();
  fill(shard);
  shard.writer.refresh();
  expect(shard.memory.usedBytes("write_buffers")).toBeGreaterThan(0);
  await expectToResume(shard);
});

test("a shard that fails on a full log opens again for reads", async () => {
  const shard = await shardWithLog();
  fill(shard);
  await expect(shard.write([request("index", "torn", { text: "x".repeat(100) })])).rejects.toThrow("no space");
  await shard.crash("process");
  fill(shard);
  await expectToResume(shard.open());
});

test("a full disk at any write of a run loses nothing that was acknowledged", async () => {
  for (let nth = 1, reached = true; reached; nth += 7) {
    const workload = new ShardWorkload(2);
    workload.open();
    const { disk } = workload.shard;
    const from = disk.operations + nth;
    // Logs are spared, for the model cannot know which writes a shard refuses.
    disk.fault = (operation, path) =>
      operation === "write" && disk.operations >= from && disk.operations < from + 6 && !/translog|seg$/.test(path)
        ? "full"
        : undefined;
    for (let step = 0; step < 30; step++) await workload.step().catch((error) => expect(error.status).toBe(429));
    await workload.settle();
    expect(workload.shard.failure).toBeUndefined();
    reached = disk.operations >= from;
    await workload.shard.crash("power");
    workload.open();
    workload.checkGets();
    await workload.shard.crash("process");
  }
});
