import { memoryLimit, planMemory } from "../../../../node/cli/settings/memory-plan.js";

const [MIB, GIB] = [2 ** 20, 2 ** 30];

test.each([
  [undefined, Infinity, 8 * GIB],
  [undefined, 2 ** 64, 8 * GIB],
  [undefined, 512 * MIB, 512 * MIB],
  ["1gb", Infinity, GIB],
  ["1gb", 512 * MIB, 512 * MIB],
  ["64gb", Infinity, 16 * GIB],
])("with the setting %s and a cgroup of %d, a machine of 16 GiB gives %d", (setting, cgroup, limit) => {
  expect(memoryLimit(setting ? { "memory.limit": setting } : {}, cgroup, 16 * GIB)).toBe(limit);
});

test("too small a limit is refused, with where it came from", () => {
  expect(() => memoryLimit({ "memory.limit": "200mb" }, Infinity, GIB)).toThrow("setting [memory.limit] is [200mb]");
  expect(() => memoryLimit({}, 128 * MIB, GIB)).toThrow("the memory of this container is [128mb]");
});

test.each([256, 384, 512, 1024, 4096, 65_536])("at %i MiB, full caches and buffers leave most of the room", (mib) => {
  for (const processors of [1, 2, 16, 64]) {
    const plan = planMemory({ "node.processors": String(processors) }, mib * MIB);
    const standing =
      plan.searchThreads * (plan.pageCacheBytes + plan.derivedCacheBytes) +
      plan.writeThreads * plan.writerPageCacheBytes +
      plan.writeBufferBytes;
    expect(standing).toBeLessThan(0.4 * plan.capacityBytes);
    expect(plan.capacityBytes).toBeGreaterThan(plan.limitBytes / 3);
    expect(plan.oldSpaceBytes).toBeGreaterThan(plan.capacityBytes);
    if (mib === 65_536) expect(plan.searchThreads).toBe(processors);
  }
});
