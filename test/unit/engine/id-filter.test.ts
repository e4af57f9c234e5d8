import { corruption } from "../../../node/base/errors.js";
import { MemoryLedger } from "../../../node/base/memory-ledger.js";
import { MIB } from "../../../node/base/units.js";
import { IdFilter } from "../../../node/engine/id-filter.js";
import { hashId } from "../../../node/engine/segment/id-index.js";
import { request, SimulatedShard } from "../../support/simulated-shard.js";

/** Adds new ids as a shard does, and counts those that the filter let through. */
function load(memory: MemoryLedger, count: number, read = (): void => {}) {
  const hashes: number[] = [];
  const filter = new IdFilter(memory, {
    idCount: () => hashes.length,
    forEachIdHash(visit) {
      read();
      hashes.forEach((hash) => visit(hash | 0));
    },
  });
  let passed = 0;
  for (let i = 0; i < count; i++) {
    const hash = hashId(String(i));
    if (filter.mayHave(hash)) {
      passed++;
      filter.noteMiss();
    }
    filter.add(hash);
    hashes.push(hash);
  }
  return { filter, passed, hasAll: hashes.every((hash) => filter.mayHave(hash)) };
}

test("as it grows, the filter keeps every id and stops nearly all new ones", () => {
  const memory = MemoryLedger.ofCapacity(100 * MIB);
  const { filter, passed, hasAll } = load(memory, 300_000);
  expect(hasAll).toBe(true);
  expect(passed).toBeLessThan(5000);
  expect(memory.usedBytes()).toBeGreaterThan(0.8 * MIB);
  filter.clear();
  expect(memory.usedBytes()).toBe(0);
});

test("it stays within its share of the memory", () => {
  const memory = MemoryLedger.ofCapacity(MIB / 4);
  expect(load(memory, 40_000).hasAll).toBe(true);
  expect(memory.usedBytes()).toBeLessThan(MIB / 30);
});

test("a damaged segment leaves the shard without a filter", () => {
  const { passed } = load(MemoryLedger.ofCapacity(100 * MIB), 10_000, () => {
    throw corruption("a.seg", "a flipped bit");
  });
  expect(passed).toBe(10_000);
});

test("a shard finds the ids from before and after its filter was built, in segments and in the buffer", async () => {
  const shard = new SimulatedShard().open();
  const write = async (from: number, to: number): Promise<Set<string>> => {
    const requests = Array.from({ length: to - from }, (_, i) => request("index", `é${from + i}`, {}));
    return new Set((await shard.write(requests)).map(({ result }) => result));
  };
  await write(0, 2000);
  shard.writer.refresh();
  expect(await write(2000, 5000)).toEqual(new Set(["created"]));
  expect(shard.writer.storage.contents.idFilter.mayHave(hashId("new"))).toBe(false);
  expect(await write(0, 5000)).toEqual(new Set(["updated"]));
});
